package host_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"

	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/plugins/memory"
	"github.com/reprise-engine/reprise/plugins/sqlite"
	"github.com/reprise-engine/reprise/sdk/client"
	"github.com/reprise-engine/reprise/wasm/build"
)

// A program runs a host in its own process, deploys a module to it, and runs a workflow.
func Example() {
	ctx := context.Background()
	// A real program would read or embed the file that `reprise build` makes.
	module, err := build.Module(ctx, "../examples/fanout", build.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	dir, err := os.MkdirTemp("", "embedded")
	if err != nil {
		fmt.Println(err)
		return
	}
	if err := errors.Join(runEmbedded(ctx, dir, module), os.RemoveAll(dir)); err != nil {
		fmt.Println(err)
	}
	// Output: 25 primes
}

// docs/embedding.md quotes this function.
func runEmbedded(ctx context.Context, dir string, module []byte) (err error) {
	store, err := sqlite.Open(ctx, "sqlite:"+filepath.Join(dir, "reprise.db"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	broker, err := memory.Open(ctx, "memory")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, broker.Close()) }()

	h, err := host.New(ctx, host.Config{Store: store, Broker: broker, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, h.Close()) }()

	// A host is an http.Handler. This server listens on a free loopback port.
	server := httptest.NewServer(h)
	defer server.Close()

	// Run fires timers and runs activities until its context ends.
	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { h.Run(ctx) })
	defer running.Wait()
	defer stop()

	c, err := client.New(client.Config{Server: server.URL})
	if err != nil {
		return err
	}
	if _, err := c.Deploy(ctx, module, client.DeployOptions{}); err != nil {
		return err
	}
	var count int
	if _, err := c.Execute(ctx, "primes", map[string]int{"to": 100}, &count); err != nil {
		return err
	}
	fmt.Println(count, "primes")
	return nil
}
