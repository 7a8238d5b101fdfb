// Package load has the guests and the stub with which its tests and the benchmark overload a host.
package load

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
	"github.com/reprise-engine/reprise/sdk/client"
)

// Guest has all the workflows, in about 11 MB. SmallGuest has only "edition".
var Guest, SmallGuest = guest("guest"), guest("small")

func guest(name string) func() ([]byte, error) {
	return sync.OnceValues(func() ([]byte, error) {
		return harness.Module(filepath.Join(harness.Checkout(), "cmd", "dev", "load", "testdata", name))()
	})
}

// Input is that of each workflow of Guest.
type Input struct {
	Count, MiB, Bytes, Rounds, Millis int    `json:",omitempty"`
	URL                               string `json:",omitempty"`
}

func editionName(n int) string { return fmt.Sprintf("edition %08d", n) }

// Edition returns another module with the same code. A host loads each anew, but finds it in the compile cache.
func Edition(wasm []byte, n int) []byte {
	return bytes.ReplaceAll(wasm, []byte(editionName(0)), []byte(editionName(n)))
}

// RunEdition runs a workflow of one activity, and checks which edition answered.
func RunEdition(ctx context.Context, c *client.Client, n int) error {
	return Run(ctx, c, "edition", struct{}{}, editionName(n))
}

// Run runs a workflow, and checks its result.
func Run[Result comparable](ctx context.Context, c *client.Client, workflowType string, input any, want Result) error {
	w, err := c.Start(ctx, workflowType, input)
	if err != nil {
		return err
	}
	return Expect(ctx, w, want)
}

// Expect waits for a workflow, and checks its result.
func Expect[Result comparable](ctx context.Context, w *client.Workflow, want Result) error {
	var got Result
	err := w.Result(ctx, &got)
	if err == nil && got != want {
		err = fmt.Errorf("a workflow gave %v in place of %v", got, want)
	}
	return err
}

// Each calls do for the numbers below count, with so many calls at once. The first error stops the others.
func Each(ctx context.Context, count, atOnce int, do func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for i := range count {
		group.Go(func() error { return do(ctx, i) })
	}
	return group.Wait()
}

// Clients is how many requests a load has in flight, unless their number is its point.
const Clients = 64

// Start starts so many runs.
func Start(ctx context.Context, c *client.Client, count int, workflowType string, input Input) ([]*client.Workflow, error) {
	runs := make([]*client.Workflow, count)
	return runs, Each(ctx, count, Clients, func(ctx context.Context, i int) (err error) {
		runs[i], err = c.Start(ctx, workflowType, input)
		return err
	})
}

// ExpectAll waits for runs, and checks their results.
func ExpectAll(ctx context.Context, runs []*client.Workflow, want int) error {
	return Each(ctx, len(runs), Clients, func(ctx context.Context, i int) error { return Expect(ctx, runs[i], want) })
}

// Namespace creates one on a server, deploys a module whose activities may call the stubs, and returns a client.
func Namespace(ctx context.Context, server, name string, wasm []byte, stubs ...*Stub) (*client.Client, error) {
	c, err := client.New(client.Config{Server: server, Namespace: name, RetryFor: 10 * time.Minute})
	if err != nil {
		return nil, err
	}
	if _, err := c.CreateNamespace(ctx, name, client.NamespaceSettings{}); err != nil {
		return nil, err
	}
	var options client.DeployOptions
	for _, stub := range stubs {
		options.AllowHTTP = append(options.AllowHTTP, stub.Listener.Addr().String())
	}
	_, err = c.Deploy(ctx, wasm, options)
	return c, err
}

// Stub is a slow service on the loopback address.
type Stub struct {
	*httptest.Server
	// Waiting counts the requests that it has not answered.
	Waiting atomic.Int64
	// Release has it answer at once from now on.
	Release func()
}

// NewStub returns one that answers each request after a delay.
func NewStub(delay time.Duration) *Stub {
	released := make(chan struct{})
	s := &Stub{Release: sync.OnceFunc(func() { close(released) })}
	s.Server = httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		s.Waiting.Add(1)
		defer s.Waiting.Add(-1)
		select {
		case <-time.After(delay):
		case <-released:
		case <-r.Context().Done():
		}
	}))
	return s
}
