package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/cmd/dev/testtools"
	"github.com/reprise-engine/reprise/plugins/mysql"
	"github.com/reprise-engine/reprise/plugins/postgres"
	"github.com/reprise-engine/reprise/plugins/sqlite"
	"github.com/reprise-engine/reprise/plugins/store"
)

// A site makes empty stores and hosts on them, and removes them all at the end.
type site struct {
	options
	// kind and module are the store and the guest that it uses unless it is told another.
	kind, module string
	servers      map[testdb.Kind]*testdb.Instance
	cleanups     []func() error
}

// atEnd adds to what is undone when the workload ends, the latest first.
func (s *site) atEnd(cleanup func() error) { s.cleanups = append(s.cleanups, cleanup) }

// onSite measures a workload on a site of its own.
func (w workload) onSite(ctx context.Context, o options) (_ *report, err error) {
	s := &site{options: o, kind: cmp.Or(o.store, w.defaultStore, "sqlite"), servers: map[testdb.Kind]*testdb.Instance{}}
	if s.dir, err = os.MkdirTemp(o.dir, "reprise-bench-"); err != nil {
		return nil, err
	}
	defer func() {
		for _, cleanup := range slices.Backward(s.cleanups) {
			err = errors.Join(err, cleanup())
		}
		err = errors.Join(err, os.RemoveAll(s.dir))
	}()
	fmt.Fprintf(os.Stderr, "Starting %s\n", w.name)
	if s.module, err = s.buildGuest(ctx, "go"); err != nil {
		return nil, err
	}
	return w.measure(ctx, s)
}

func (s *site) buildGuest(ctx context.Context, language string) (module string, _ error) {
	if language == "rust" {
		if err := testtools.Rust(); err != nil {
			return "", fmt.Errorf("%w: %w", testdb.ErrNotInstalled, err)
		}
	}
	module = filepath.Join(s.dir, language+".wasm")
	if _, err := os.Stat(module); err == nil {
		return module, nil // An earlier contender of this site has built it.
	}
	folder := map[string]string{"go": "guest", "rust": "guest-rust"}[language]
	_, err := harness.Output(harness.Command(ctx, s.reprise, "build", folder, "-o", module))
	return module, err
}

// newStoreOn starts a server of the site's own if it needs one, since those that tests share do not sync to disk.
func (s *site) newStoreOn(kind string) (url string, _ error) {
	server := stores[kind].server
	if server == "" {
		dir, err := os.MkdirTemp(s.dir, "store")
		return "sqlite:" + filepath.Join(dir, "store.db"), err
	}
	if s.servers[server] == nil {
		started, err := testdb.StartDurable(server)
		if err != nil {
			return "", err
		}
		s.servers[server] = started
		s.atEnd(started.Close)
	}
	return s.servers[server].NewDatabase()
}

// newHosts starts n hosts on one new store, and deploys the guest.
func (s *site) newHosts(ctx context.Context, n int) ([]*repriseEngine, error) {
	return s.newHostsOn(ctx, s.kind, s.module, n)
}

func (s *site) newHostsOn(ctx context.Context, kind, module string, n int) (hosts []*repriseEngine, _ error) {
	storeURL, err := s.newStoreOn(kind)
	if err != nil {
		return nil, err
	}
	for range n {
		data, err := os.MkdirTemp(s.dir, "host")
		if err != nil {
			return nil, err
		}
		host := &repriseEngine{program: s.reprise, data: harness.ShareCompileCache(data), storeURL: storeURL}
		s.atEnd(host.close)
		if err := host.serve(ctx); err != nil {
			return nil, err
		}
		hosts = append(hosts, host)
	}
	return hosts, hosts[0].deploy(ctx, module)
}

// stores are the values of -store.
var stores = map[string]struct {
	// server is empty for a store that needs none.
	server testdb.Kind
	open   func(ctx context.Context, url string) (store.Store, error)
}{
	"sqlite":   {"", sqlite.Open},
	"postgres": {testdb.Postgres, postgres.Open},
	"mysql":    {testdb.MySQL, mysql.Open},
}
