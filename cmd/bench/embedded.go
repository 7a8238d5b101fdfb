package main

import (
	"context"
	"log/slog"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/plugins/rpc"
	"github.com/reprise-engine/reprise/plugins/store"
)

// embeddedHost runs in this process, so that the moment of a commit can be seen.
// Its store and broker are plugin processes, as those of `reprise serve` are.
type embeddedHost struct {
	store.Store
	url string
	// turnCommitted is when the store last acknowledged a change to a workflow.
	turnCommitted atomic.Pointer[time.Time]
}

func (h *embeddedHost) Commit(ctx context.Context, changes []store.Change) ([]store.Result, error) {
	results, err := h.Store.Commit(ctx, changes)
	if slices.ContainsFunc(changes, func(c store.Change) bool { return c.Workflow != nil }) {
		h.turnCommitted.Store(new(time.Now()))
	}
	return results, err
}

// embedHost starts a host with the default broker of its store.
func (s *site) embedHost(ctx context.Context, storeURL string) (*embeddedHost, error) {
	logger := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	plugin := func(name, url string) rpc.Plugin {
		return rpc.Plugin{Path: s.reprise, Args: []string{"plugin", "serve", name}, URL: url, Logger: logger}
	}
	scheme, _, _ := strings.Cut(storeURL, ":")
	rows, err := rpc.LaunchStore(ctx, plugin(scheme, storeURL))
	if err != nil {
		return nil, err
	}
	s.cleanups.add(rows.Close)
	brokerPlugin := plugin("memory", "memory")
	if stores[s.kind].server != "" {
		brokerPlugin = plugin("sql", storeURL)
	}
	broker, err := rpc.LaunchBroker(ctx, brokerPlugin)
	if err != nil {
		return nil, err
	}
	s.cleanups.add(broker.Close)

	embedded := &embeddedHost{Store: rows}
	h, err := host.New(ctx, host.Config{Store: embedded, Broker: broker, Logger: logger})
	if err != nil {
		return nil, err
	}
	server := httptest.NewServer(h)
	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { h.Run(ctx) })
	s.cleanups.add(func() error {
		stop()
		running.Wait()
		server.Close()
		return h.Close()
	})
	embedded.url = server.URL
	return embedded, nil
}
