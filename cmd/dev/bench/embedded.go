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
	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/rpc"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/sdk/client"
)

// embeddedHost runs in this process, so that the moment of a commit can be seen.
// Its store and broker are plugin processes, as those of `reprise serve` are.
type embeddedHost struct {
	store.Store
	broker broker.Broker
	url    string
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

// embedHost starts a host with the default broker of its store.
func (s *site) embedHost(ctx context.Context, storeURL string) (*embeddedHost, error) {
	embedded, err := s.launchPlugins(ctx, storeURL)
	if err == nil {
		embedded.url, err = s.runHost(ctx, embedded, host.Limits{})
	}
	return embedded, err
}

func (s *site) launchPlugins(ctx context.Context, storeURL string) (*embeddedHost, error) {
	plugin := func(name, url string) rpc.Plugin {
		return rpc.Plugin{Path: s.reprise, Args: []string{"plugin", "serve", name}, URL: url, Logger: warnings}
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
	notices, err := rpc.LaunchBroker(ctx, brokerPlugin)
	if err != nil {
		return nil, err
	}
	s.cleanups.add(notices.Close)
	return &embeddedHost{Store: rows, broker: notices}, nil
}

func (s *site) runHost(ctx context.Context, plugins *embeddedHost, limits host.Limits) (url string, _ error) {
	h, err := host.New(ctx, host.Config{Store: plugins, Broker: plugins.broker, Limits: limits, CacheDir: s.compiled, Logger: warnings})
	if err != nil {
		return "", err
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
	return server.URL, nil
}

// embedHosts starts a host for each set of limits, on one new store, and deploys the guest. The site closes them.
func (s *site) embedHosts(ctx context.Context, limits ...host.Limits) (hosts []*repriseEngine, _ error) {
	storeURL, err := s.newStore()
	if err != nil {
		return nil, err
	}
	plugins, err := s.launchPlugins(ctx, storeURL)
	if err != nil {
		return nil, err
	}
	for _, l := range limits {
		url, err := s.runHost(ctx, plugins, l)
		if err != nil {
			return nil, err
		}
		c, err := client.New(client.Config{Server: url, RetryFor: -1})
		if err != nil {
			return nil, err
		}
		hosts = append(hosts, &repriseEngine{address: strings.TrimPrefix(url, "http://"), client: c})
	}
	return hosts, hosts[0].deploy(ctx, s.module)
}
