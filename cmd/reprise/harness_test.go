//go:build unix

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
)

var (
	// scratch lasts for all the tests. binary is the program, and guest is testdata/guest built.
	scratch, binary, guest string
	// checkout is the root of the repository.
	checkout string

	shared struct {
		sync.Mutex
		server  *process
		address string
	}
)

func TestMain(m *testing.M) {
	status := 1
	if err := setUp(); err != nil {
		fmt.Fprintln(os.Stderr, err)
	} else {
		status = m.Run()
	}
	if shared.server != nil {
		shared.server.destroy()
	}
	_ = os.RemoveAll(scratch)
	os.Exit(status)
}

func setUp() (err error) {
	checkout = harness.Checkout()
	if scratch, err = os.MkdirTemp("", "cli"); err != nil {
		return err
	}
	binary, guest = filepath.Join(scratch, "reprise"), filepath.Join(scratch, "guest.wasm")
	program, err := harness.Binary()
	if err != nil {
		return err
	}
	wasm, err := harness.Module("testdata/guest")()
	if err != nil {
		return err
	}
	return errors.Join(os.Symlink(program, binary), os.WriteFile(guest, wasm, 0o600))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newData returns a new data folder. All share one compile cache, so a module is compiled once.
func newData(t testing.TB) string {
	dir, err := os.MkdirTemp(scratch, "data")
	must(t, err)
	return harness.ShareCompileCache(dir)
}

// address waits for a server to listen.
func (p *process) address() string {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	address, err := p.AwaitAddress(ctx)
	must(p.t, err)
	return address
}

// serve starts a server of the test's own, and returns it with a shell that calls it.
func (sh shell) serve(data string, args ...string) (*process, shell) {
	sh.t.Helper()
	p := sh.with("REPRISE_LISTEN=127.0.0.1:0").start(append([]string{"serve", "--data", data}, args...)...)
	return p, sh.with("REPRISE_SERVER=" + p.address())
}

// connected returns a shell that calls the shared server, on which guest is
// deployed with GREETING=a=b,c and the secret "key". Use IDs that no other test does.
func connected(t *testing.T) shell {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	sh := newShell(t)
	if shared.server == nil {
		starter := sh
		starter.dir = scratch
		server, err := starter.launch("serve", "--listen", "127.0.0.1:0", "--data", newData(t))
		must(t, err)
		shared.server = server
		shared.address = server.address()
		sh.typing("unset").run("secret", "set", "key", "--server", shared.address).exits(0)
		sh.run("deploy", guest, "--server", shared.address, "--env", "GREETING=a=b,c", "--secret", "key").exits(0)
	}
	return sh.with("REPRISE_SERVER=" + shared.address)
}

// gate is a web service for the workflow fetch. It answers /open at once, and holds /held until release.
type gate struct {
	*httptest.Server
	open, held atomic.Int64
	release    func()
}

func newGate(t *testing.T) *gate {
	released, release := context.WithCancel(t.Context())
	g := &gate{release: release}
	g.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/open" {
			g.open.Add(1)
		} else {
			g.held.Add(1)
			<-released.Done()
		}
		_, _ = fmt.Fprint(w, r.URL.Path)
	}))
	t.Cleanup(g.Close)
	return g
}

// gateResult is the result of fetch, given a gate's input.
const gateResult = `["/open","/held"]`

func (g *gate) input() string {
	urls, _ := json.Marshal([]string{g.URL + "/open", g.URL + "/held"})
	return string(urls)
}

func (g *gate) host() string  { return g.Listener.Addr().String() }
func (g *gate) holding() bool { return g.held.Load() > 0 }
