// Package testbed is the server's side of sdk/workflowtest. Each test gets a
// world: a namespace with an engine of its own, whose clock stands still and
// whose tasks wait until the test asks for them.
//
// The routes under /api/test are private to the two packages, and not promised.
package testbed

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/reprise-engine/reprise/host/internal/access"
	"github.com/reprise-engine/reprise/host/internal/httpapi"
	"github.com/reprise-engine/reprise/host/internal/node"
	"github.com/reprise-engine/reprise/host/internal/problem"
)

// version is that of the routes. A project keeps its copy of the SDK while reprise is updated.
const version = 1

// Bed serves worlds. It is safe for concurrent use.
type Bed struct {
	guard *access.Guard
	// root serves the default namespace, which holds the modules of all worlds.
	root   *node.Node
	config node.Config
	api    http.Handler

	made atomic.Int64
	// worlds holds each open *world, by its namespace.
	worlds sync.Map
}

// New returns a bed. c's store must be one of catalog.ShareModules.
func New(c node.Config, guard *access.Guard) *Bed {
	b := &Bed{guard: guard, root: node.New(c), config: c}
	b.api = httpapi.NewWith(b.root, guard, map[string]httpapi.Extra{"/test/open": b.open})
	return b
}

// ServeHTTP gives a request to the world that its header X-Namespace names.
func (b *Bed) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if found, ok := b.worlds.Load(r.Header.Get("X-Namespace")); ok {
		found.(*world).api.ServeHTTP(w, r)
	} else {
		b.api.ServeHTTP(w, r)
	}
}

// Run only waits for ctx to end: a sweep would take the tasks of every world.
func (b *Bed) Run(ctx context.Context) { <-ctx.Done() }

// Close closes the worlds that are still open.
func (b *Bed) Close() {
	for namespace := range b.worlds.Range {
		b.closeWorld(namespace.(string))
	}
	b.root.Close()
}

func (b *Bed) open(ctx context.Context, read func(any) error) (map[string]any, error) {
	var s setup
	if err := read(&s); err != nil {
		return nil, err
	}
	if s.Version != version {
		return nil, problem.Field("version", "is %d, and this reprise speaks %d: use the reprise that wrote the project's copy of the SDK, or take a new copy from `reprise init`", s.Version, version)
	}
	namespace := fmt.Sprint("test-", b.made.Add(1))
	w, err := newWorld(ctx, b.config, namespace, s)
	if err != nil {
		return nil, err
	}
	w.api = httpapi.NewWith(w.node, b.guard, map[string]httpapi.Extra{
		"/test/state": w.state, "/test/clock": w.setClock,
		"/test/arguments": w.arguments, "/test/perform": w.perform, "/test/finish": w.finish,
		"/test/close": func(context.Context, func(any) error) (map[string]any, error) {
			b.closeWorld(namespace)
			return map[string]any{"log": w.log.take()}, nil
		},
	})
	b.worlds.Store(namespace, w)
	return map[string]any{"namespace": namespace}, nil
}

func (b *Bed) closeWorld(namespace string) {
	if found, ok := b.worlds.LoadAndDelete(namespace); ok {
		found.(*world).node.Close()
	}
}
