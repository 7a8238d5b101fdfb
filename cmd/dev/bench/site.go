package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/reprise-engine/reprise/cmd/dev/bench/work"
	"github.com/reprise-engine/reprise/cmd/dev/harness"
	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/cmd/dev/testtools"
	"github.com/reprise-engine/reprise/plugins/mysql"
	"github.com/reprise-engine/reprise/plugins/postgres"
	"github.com/reprise-engine/reprise/plugins/sqlite"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/sdk/client"
)

// A site makes empty stores and hosts on them, and removes them all at the end.
type site struct {
	options
	// kind and module are the store and the guest that it uses unless it is told another.
	kind, module string
	servers      map[testdb.Kind]*testdb.Instance
	// stub is the service that the activities of W2 and W3 call.
	stub     *httptest.Server
	cleanups []func() error
}

// atEnd adds to what is undone when the workload ends, the latest first.
func (s *site) atEnd(cleanup func() error) { s.cleanups = append(s.cleanups, cleanup) }

// onSite measures a workload on a site of its own.
func (w workload) onSite(ctx context.Context, o options) (_ *report, err error) {
	s := &site{options: o, kind: cmp.Or(o.store, w.defaultStore, "sqlite"), servers: map[testdb.Kind]*testdb.Instance{}}
	if s.dir, err = os.MkdirTemp(o.dir, "reprise-bench-"); err != nil {
		return nil, err
	}
	s.stub = httptest.NewServer(http.HandlerFunc(serveStub))
	defer s.stub.Close()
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

// guests are by language. Go needs no other tool.
var guests = map[string]struct {
	folder string
	tool   testtools.Tool
}{
	"go":         {"guest", nil},
	"rust":       {"guest-rust", testtools.Rust},
	"typescript": {"guest-typescript", testtools.TypeScript},
}

func (s *site) buildGuest(ctx context.Context, language string) (module string, _ error) {
	guest := guests[language]
	if guest.tool != nil {
		if err := guest.tool(); err != nil {
			return "", fmt.Errorf("%w: %w", testdb.ErrNotInstalled, err)
		}
	}
	module = filepath.Join(s.dir, language+".wasm")
	if _, err := os.Stat(module); err == nil {
		return module, nil // An earlier contender of this site has built it.
	}
	_, err := harness.Output(harness.Command(ctx, s.reprise, "build", guest.folder, "-o", module))
	return module, err
}

func (s *site) buildProgram(ctx context.Context, folder string) (program string, _ error) {
	program = filepath.Join(s.dir, folder)
	build := exec.CommandContext(ctx, "go", "build", "-o", program, "./"+folder)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	_, err := harness.Output(build)
	return program, err
}

// databasePID is 0 for a store that has no server.
func (s *site) databasePID(kind string) int {
	if server := s.servers[stores[kind].server]; server != nil {
		return server.PID()
	}
	return 0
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
	return hosts, hosts[0].deploy(ctx, module, client.DeployOptions{
		AllowHTTP: []string{s.stub.Listener.Addr().String()}, Env: map[string]string{work.StubVariable: s.stub.URL},
	})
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
