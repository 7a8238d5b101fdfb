package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/reprise-engine/reprise/plugins/testdb"
)

// A site makes empty stores of one kind and hosts on them, and removes them all at the end.
type site struct {
	options
	kind, module string
	newStore     func() (url string, _ error)
	cleanups     cleanups
}

// onSite measures a workload on a site of its own, whose data goes in dir.
func (w storeWorkload) onSite(ctx context.Context, dir string, o options) (_ result, err error) {
	s := &site{options: o, kind: cmp.Or(o.store, w.defaultStore)}
	defer func() { err = errors.Join(err, s.cleanups.run()) }()
	if s.dir, err = os.MkdirTemp(dir, w.name); err != nil {
		return nil, err
	}
	s.cleanups.add(func() error { return os.RemoveAll(s.dir) })
	fmt.Fprintf(os.Stderr, "Starting %s on %s\n", w.name, s.kind)
	if err := s.startDatabase(); err != nil {
		return nil, err
	}
	if s.module, err = buildGuest(ctx, s.dir, o); err != nil {
		return nil, err
	}
	return w.measure(ctx, s)
}

// startDatabase starts a server of its own, since those that tests share do not sync to disk.
func (s *site) startDatabase() error {
	kind := stores[s.kind].server
	if kind == "" {
		s.newStore = func() (string, error) {
			dir, err := os.MkdirTemp(s.dir, "store")
			return "sqlite:" + filepath.Join(dir, "reprise.db"), err
		}
		return nil
	}
	t := &outsideTest{cleanups: &s.cleanups}
	var server *testdb.Server
	s.newStore = func() (url string, _ error) {
		err := t.call(func() { url = server.NewDatabase(t) })
		return url, err
	}
	return t.call(func() { server = testdb.Start(t, kind) })
}

// newHosts starts n hosts on one new store, each with its own data folder, and deploys the guest.
func (s *site) newHosts(ctx context.Context, n int) (hosts []*repriseEngine, storeURL string, err error) {
	if storeURL, err = s.newStore(); err != nil {
		return nil, "", err
	}
	for range n {
		dir, err := os.MkdirTemp(s.dir, "host")
		if err != nil {
			return nil, "", err
		}
		host, err := serve(ctx, dir, storeURL, s.options)
		if err != nil {
			return nil, "", err
		}
		s.cleanups.add(host.close)
		hosts = append(hosts, host)
	}
	return hosts, storeURL, hosts[0].deploy(ctx, s.module)
}
