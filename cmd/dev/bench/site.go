package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/cmd/dev/testtools"
)

// A site makes empty stores and hosts on them, and removes them all at the end.
type site struct {
	options
	// kind and module are the store and the guest that it uses unless it is told another.
	kind, module string
	servers      map[testdb.Kind]*testdb.Server
	cleanups     cleanups
}

// onSite measures a workload on a site of its own, whose data goes in dir.
func (w workload) onSite(ctx context.Context, dir string, o options) (_ *report, err error) {
	s := &site{options: o, kind: cmp.Or(o.store, w.defaultStore), servers: map[testdb.Kind]*testdb.Server{}}
	defer func() { err = errors.Join(err, s.cleanups.run()) }()
	if s.dir, err = os.MkdirTemp(dir, w.name); err != nil {
		return nil, err
	}
	s.cleanups.add(func() error { return os.RemoveAll(s.dir) })
	fmt.Fprintf(os.Stderr, "Starting %s\n", w.name)
	if s.module, err = s.buildGuest(ctx, "go"); err != nil {
		return nil, err
	}
	return w.measure(ctx, s)
}

func (s *site) buildGuest(ctx context.Context, language string) (module string, _ error) {
	if language == "rust" {
		if err := testtools.Rust(); err != nil {
			return "", fmt.Errorf("%w: %w", errNotInstalled, err)
		}
	}
	module = filepath.Join(s.dir, language+".wasm")
	if _, err := os.Stat(module); err == nil {
		return module, nil // An earlier contender of this site has built it.
	}
	folder := map[string]string{"go": "guest", "rust": "guest-rust"}[language]
	if out, err := exec.CommandContext(ctx, s.reprise, "build", folder, "-o", module).CombinedOutput(); err != nil {
		return "", fmt.Errorf("build %s, which is in cmd/dev/bench: %w\n%s", folder, err, out)
	}
	return module, nil
}

func (s *site) newStore() (url string, _ error) { return s.newStoreOn(s.kind) }

// newStoreOn starts a server of the site's own if it needs one, since those that tests share do not sync to disk.
func (s *site) newStoreOn(kind string) (url string, _ error) {
	server := stores[kind].server
	if server == "" {
		dir, err := os.MkdirTemp(s.dir, "store")
		return "sqlite:" + filepath.Join(dir, "store.db"), err
	}
	t := &outsideTest{cleanups: &s.cleanups}
	err := t.call(func() {
		if s.servers[server] == nil {
			s.servers[server] = testdb.Start(t, server)
		}
		url = s.servers[server].NewDatabase(t)
	})
	return url, err
}

// newHosts starts n hosts on one new store, and deploys the guest.
func (s *site) newHosts(ctx context.Context, n int) (hosts []*repriseEngine, storeURL string, err error) {
	if storeURL, err = s.newStore(); err != nil {
		return nil, "", err
	}
	for range n {
		host, err := s.newHost(ctx, storeURL)
		if err != nil {
			return nil, "", err
		}
		hosts = append(hosts, host)
	}
	return hosts, storeURL, hosts[0].deploy(ctx, s.module)
}

// newHost has a data folder of its own, but for the compiled modules.
func (s *site) newHost(ctx context.Context, storeURL string) (*repriseEngine, error) {
	dir, err := os.MkdirTemp(s.dir, "host")
	if err == nil {
		err = errors.Join(os.MkdirAll(s.compiled, 0o700), os.Symlink(s.compiled, filepath.Join(dir, "cache")))
	}
	if err != nil {
		return nil, err
	}
	host := &repriseEngine{program: s.reprise, data: dir, storeURL: storeURL}
	s.cleanups.add(host.close)
	return host, host.serve(ctx)
}
