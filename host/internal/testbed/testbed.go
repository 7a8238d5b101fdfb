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
	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/node"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/sdk/api"
)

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
	b.api = httpapi.New(b.root, guard, post("open", b.open))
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

func (b *Bed) open(c *httpcall.Call, s *api.TestSetup) (*api.TestReply, error) {
	if s.Version != api.TestVersion {
		return nil, problem.Field("version", "is %d, and this reprise speaks %d: use the reprise that wrote "+
			"the project's copy of the SDK, or run `reprise sdk update`", s.Version, api.TestVersion)
	}
	namespace := fmt.Sprint("test-", b.made.Add(1))
	w, err := newWorld(c.Context(), b.config, namespace, s)
	if err != nil {
		return nil, err
	}
	w.api = httpapi.New(w.node, b.guard,
		post("state", w.state), post("clock", w.setClock),
		post("arguments", w.arguments), post("perform", w.perform), post("emit", w.emit), post("finish", w.finish),
		httpcall.On("POST /test/close", access.Admin, func(*httpcall.Call) (*api.TestLog, error) {
			b.closeWorld(namespace)
			return &api.TestLog{Log: w.log.take()}, nil
		}))
	b.worlds.Store(namespace, w)
	return &api.TestReply{Namespace: namespace}, nil
}

func post[Body, Reply any](name string, handle func(*httpcall.Call, *Body) (*Reply, error)) httpcall.Route {
	return httpcall.OnBody("POST /test/"+name, access.Admin, handle)
}

func (b *Bed) closeWorld(namespace string) {
	if found, ok := b.worlds.LoadAndDelete(namespace); ok {
		found.(*world).node.Close()
	}
}
