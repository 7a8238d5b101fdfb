// Package guestcheck runs the conformance cases against a module that an SDK
// has built. docs/abi.md says what the module must hold.
package guestcheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"sync"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/cases"
	"github.com/reprise-engine/reprise/cmd/reprise/internal/hosting"
	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/sdk/client"
	"github.com/reprise-engine/reprise/wasm/replay"
)

// scenario is one case, before it has a host.
type scenario struct {
	name  string
	check func(*trial)
}

// Suite is the cases, with the hosts that they run on. It must be closed.
type Suite struct {
	Cases []cases.Case

	checker *replay.Checker
	stop    context.CancelFunc
	running sync.WaitGroup
	closers []func() error
}

// Prepare deploys the module on a host that keeps its runs, and on one that replays them at every event.
func Prepare(ctx context.Context, wasm []byte) (_ *Suite, err error) {
	s := &Suite{}
	ctx, s.stop = context.WithCancel(ctx)
	defer func() {
		if err != nil {
			err = errors.Join(err, s.Close())
		}
	}()
	if s.checker, err = replay.NewChecker(ctx, replay.Config{Module: wasm, CacheDir: hosting.UserCompileCache()}); err != nil {
		return nil, err
	}
	s.closers = append(s.closers, s.checker.Close)
	for _, cacheBytes := range []int64{0, 1} {
		site, err := s.open(ctx, wasm, host.Limits{CacheBytes: cacheBytes})
		if err != nil {
			return nil, err
		}
		for _, sc := range slices.Concat(stepScenarios, talkScenarios, messageScenarios) {
			name := sc.name + []string{", cached", ", evicted"}[cacheBytes]
			s.Cases = append(s.Cases, cases.New(name, func(t *cases.Trial) { site.run(t, sc, s.checker) }))
		}
	}
	return s, nil
}

// site is a host with the module deployed, and what its activities reach.
type site struct {
	*client.Client
	outside *outside
}

func (s *Suite) open(ctx context.Context, wasm []byte, limits host.Limits) (*site, error) {
	data, err := os.MkdirTemp("", "reprise-guest-check-")
	if err != nil {
		return nil, err
	}
	s.closers = append(s.closers, func() error { return os.RemoveAll(data) })
	quiet := slog.New(slog.DiscardHandler)
	h, err := hosting.Open(ctx, hosting.Settings{Data: data, CompileCache: hosting.UserCompileCache(), Limits: limits, Logger: quiet})
	if err != nil {
		return nil, err
	}
	s.closers = append(s.closers, h.Close)
	listener, err := hosting.Listen(ctx, "127.0.0.1:0", new(hosting.Settings))
	if err != nil {
		return nil, err
	}
	s.running.Go(func() { h.Run(ctx) })
	// A listener that fails shows as the failure of each case.
	s.running.Go(func() { _ = h.Serve(ctx, listener) })

	address := listener.Addr().String()
	site := &site{outside: newOutside()}
	s.closers = append(s.closers, site.outside.close)
	s.running.Go(func() { site.outside.work(ctx, address, quiet) })
	if site.Client, err = client.New(client.Config{Server: address}); err != nil {
		return nil, err
	}
	if err := site.SetSecret(ctx, "key", []byte(secret)); err != nil {
		return nil, err
	}
	_, err = site.Deploy(ctx, wasm, client.DeployOptions{
		AllowHTTP: []string{site.outside.web.Listener.Addr().String()}, Env: map[string]string{"GREETING": greeting}, Secrets: []string{"key"},
	})
	if err != nil {
		return nil, fmt.Errorf("deploy the module: %w", err)
	}
	return site, nil
}

// Close stops the hosts and removes their stores.
func (s *Suite) Close() (err error) {
	s.stop()
	s.running.Wait()
	for _, closer := range slices.Backward(s.closers) {
		err = cmp.Or(err, closer())
	}
	return err
}
