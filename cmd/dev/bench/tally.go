package main

import (
	"context"
	"fmt"
	"slices"
	"time"
)

const (
	signalSenders = 64
	// startEvents is how many events a run has before its first signal.
	startEvents = 2
)

// A tally is a run of the guest's workflow of that name, which has been signalled the numbers from 1 to last.
type tally struct {
	id   string
	last int
}

func (t *tally) events() int { return startEvents + t.last }

func tallyWithEvents(ctx context.Context, host *repriseEngine, events int) (*tally, error) {
	w, err := host.client.Start(ctx, "tally", nil)
	if err != nil {
		return nil, err
	}
	t := &tally{id: w.ID}
	if _, err := t.signal(ctx, events-startEvents, host); err != nil {
		return nil, err
	}
	recorded := 0
	for _, err := range w.History(ctx) {
		if err != nil {
			return nil, err
		}
		recorded++
	}
	if recorded != events {
		return nil, fmt.Errorf("the run has %d events, and not %d", recorded, events)
	}
	return t, nil
}

// signal sends the next count numbers, and returns the longest time that one took.
// Each sender has a fixed share, or else a host that kept winning would send nearly all of them.
func (t *tally) signal(ctx context.Context, count int, hosts ...*repriseEngine) (time.Duration, error) {
	first := t.last + 1
	t.last += count
	var slowest [signalSenders]time.Duration
	err := concurrently(ctx, signalSenders, func(ctx context.Context, i int) error {
		target := hosts[i%len(hosts)].client.Workflow(t.id)
		for n := first + i; n <= t.last; n += signalSenders {
			began := time.Now()
			if err := target.Signal(ctx, "add", n); err != nil {
				return fmt.Errorf("signal %d: %w", n, err)
			}
			slowest[i] = max(slowest[i], time.Since(began))
		}
		return nil
	})
	return slices.Max(slowest[:]), err
}

// check queries the run, and requires it to have had each number once.
func (t *tally) check(ctx context.Context, host *repriseEngine) error {
	var got struct{ Count, Sum int64 }
	if err := host.client.Workflow(t.id).Query(ctx, "total", nil, &got); err != nil {
		return err
	}
	n := int64(t.last)
	if sum := n * (n + 1) / 2; got.Count != n || got.Sum != sum {
		return fmt.Errorf("the run has %d signals with the sum %d, and not %d with the sum %d", got.Count, got.Sum, n, sum)
	}
	return nil
}
