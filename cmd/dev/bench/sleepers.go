package main

import (
	"context"
	"time"

	"github.com/reprise-engine/reprise/sdk/client"
)

// fillWithSleepers gives a new store runs that sleep until a time.
func (s *site) fillWithSleepers(ctx context.Context, host *repriseEngine, runs int, until time.Time) error {
	if _, err := host.client.Start(ctx, "nap", until.UnixMicro()); err != nil {
		return err
	}
	return s.fill(ctx, host, runs)
}

func measureSleepers(ctx context.Context, s *site) (*report, error) {
	r := &report{}
	r.line("%d sleeping runs\nengine\tpeak MiB while starting\tidle MiB\tidle %% of a core\tready after a restart, s\tMiB then", s.runs)
	return s.withEachGuest(ctx, r, s.watchSleepers)
}

func (s *site) watchSleepers(ctx context.Context, r *report, c contender) error {
	// The last are started through the host, and are enough to fill its cache.
	host, started, until := c.engine.(*repriseEngine), s.runs/50, time.Now().Add(24*time.Hour)
	if err := s.fillWithSleepers(ctx, host, s.runs-started, until); err != nil {
		return err
	}
	peak := watchMemory(c.pids...)
	err := concurrently(ctx, manyClients, func(ctx context.Context, i int) (err error) {
		for ; i < started && err == nil; i += manyClients {
			_, err = host.client.Start(ctx, "nap", until.UnixMicro())
		}
		return err
	})
	peakBytes := peak()
	if err != nil {
		return err
	}
	pause(ctx, 15*s.length)
	idleFor, before := 5*s.length+time.Millisecond, processorTime(c.pids...)
	pause(ctx, idleFor)
	busy, idleBytes := 100*float64(processorTime(c.pids...)-before)/float64(idleFor), memoryBytes(c.pids...)

	if err := host.close(); err != nil {
		return err
	}
	began := time.Now()
	if err := host.serve(ctx); err != nil {
		return err
	}
	for run, err := range host.client.List(ctx, client.Filter{Status: client.StatusRunning}) {
		if err == nil {
			// This needs the module, and a replay.
			_, err = host.client.Workflow(run.WorkflowID).Stack(ctx)
		}
		if err != nil {
			return err
		}
		break
	}
	ready := time.Since(began).Seconds()
	r.line("%s\t%.0f\t%.0f\t%.2f\t%.2f\t%.0f", c.name, mib(peakBytes), mib(idleBytes), busy, ready, mib(memoryBytes(host.pid())))
	if c.name == repriseGo {
		r.atMost("MiB of the idle host and its plugins", measuredMiB(idleBytes), 300)
		r.atMost("Per cent of a core", busy, 1)
		r.atMost("Seconds until a restarted host has woken a run", ready, 2)
	}
	return nil
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
