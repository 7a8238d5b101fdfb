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

	"github.com/reprise-engine/reprise/cmd/dev/harness"
	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/rpc"
	"github.com/reprise-engine/reprise/plugins/store"
)

// embeddedHost runs in this process, so that the moment of a commit can be seen.
// Its store and broker are plugin processes, as those of `reprise serve` are.
type embeddedHost struct {
	store.Store
	*repriseEngine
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

var warnings = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))

// embedHosts starts a host for each set of limits on one new store, with the store's default broker.
func (s *site) embedHosts(ctx context.Context, limits ...host.Limits) (hosts []*embeddedHost, _ error) {
	storeURL, err := s.newStoreOn(s.kind)
	if err != nil {
		return nil, err
	}
	plugin := func(name, url string) rpc.Plugin {
		return rpc.Plugin{Path: s.reprise, Args: []string{"plugin", "serve", name}, URL: url, Logger: warnings}
	}
	scheme, _, _ := strings.Cut(storeURL, ":")
	brokerPlugin := plugin("sql", storeURL)
	if scheme == "sqlite" {
		brokerPlugin = plugin("memory", "memory")
	}
	var rows store.Store
	var notices broker.Broker
	for _, l := range limits {
		// On a database server each host has its own plugins. The broker in memory joins only hosts that share it.
		if rows == nil || scheme != "sqlite" {
			if rows, err = rpc.LaunchStore(ctx, plugin(scheme, storeURL)); err != nil {
				return nil, err
			}
			s.atEnd(rows.Close)
			if notices, err = rpc.LaunchBroker(ctx, brokerPlugin); err != nil {
				return nil, err
			}
			s.atEnd(notices.Close)
		}
		h := &embeddedHost{Store: rows, repriseEngine: &repriseEngine{}}
		config := host.Config{Store: h, Broker: notices, Limits: l, CacheDir: harness.CompileCache(), Logger: warnings}
		if err := s.runHost(ctx, h, config); err != nil {
			return nil, err
		}
		hosts = append(hosts, h)
	}
	return hosts, nil
}

func (s *site) runHost(ctx context.Context, embedded *embeddedHost, config host.Config) error {
	h, err := host.New(ctx, config)
	if err != nil {
		return err
	}
	server := httptest.NewServer(h)
	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { h.Run(ctx) })
	s.atEnd(func() error {
		stop()
		running.Wait()
		server.Close()
		return h.Close()
	})
	return embedded.connect(server.Listener.Addr().String())
}
