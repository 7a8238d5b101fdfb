package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
)

const (
	signalSenders = 64
	manyHosts     = 3
	// mostSlowdown is what -check allows the signals to take through many hosts, in times what they take through one.
	mostSlowdown = 3.0
)

// measureHosts times signals to one run through one host and through several.
// The one has a store to itself, so that no idle host's work counts against it.
func measureHosts(ctx context.Context, s *site) (*report, error) {
	var fleets [2][]*repriseEngine
	for i, n := range []int{1, manyHosts} {
		var err error
		if fleets[i], _, err = s.newHosts(ctx, n); err != nil {
			return nil, err
		}
		if err := checkSeenByOthers(ctx, fleets[i]); err != nil {
			return nil, err
		}
	}
	var rounds [2][]burst
	for range 1 + s.rounds {
		for i, hosts := range fleets {
			b, err := sendBurst(ctx, hosts, s.signals)
			if err != nil {
				return nil, fmt.Errorf("through %d of them: %w", len(hosts), err)
			}
			rounds[i] = append(rounds[i], b)
		}
	}
	return contention{s.kind, s.signals, summarizeBursts(rounds[0][1:]), summarizeBursts(rounds[1][1:])}.report(), nil // without the warm-up
}

// checkSeenByOthers signals through each host in turn, and at once queries through
// the next. From the second lap on, each of them has an older state cached.
func checkSeenByOthers(ctx context.Context, hosts []*repriseEngine) error {
	w, err := hosts[0].client.Start(ctx, "tally", nil)
	if err != nil {
		return err
	}
	for n := 1; n <= 4*len(hosts); n++ {
		if err := hosts[n%len(hosts)].client.Workflow(w.ID).Signal(ctx, "add", n); err != nil {
			return err
		}
		if err := checkTally(ctx, hosts[(n+1)%len(hosts)], w.ID, n); err != nil {
			return fmt.Errorf("just after a signal: %w", err)
		}
	}
	return nil
}

// checkTally requires the run to have had each number from 1 to n.
func checkTally(ctx context.Context, host *repriseEngine, id string, n int) error {
	var got struct{ Count, Sum int }
	if err := host.client.Workflow(id).Query(ctx, "total", nil, &got); err != nil {
		return err
	}
	if sum := n * (n + 1) / 2; got.Count != n || got.Sum != sum {
		return fmt.Errorf("the run has %d signals with the sum %d, and not %d with the sum %d", got.Count, got.Sum, n, sum)
	}
	return nil
}

// A burst is one round of signals, or the summary of several.
type burst struct {
	elapsed, slowest time.Duration
	conflicts        int64
}

// sendBurst sends the numbers from 1 to signals to a new run. Each sender has a
// fixed share, or else a host that kept winning would send nearly all of them.
func sendBurst(ctx context.Context, hosts []*repriseEngine, signals int) (burst, error) {
	w, err := hosts[0].client.Start(ctx, "tally", nil)
	if err != nil {
		return burst{}, err
	}
	before, err := conflictsOf(ctx, hosts)
	if err != nil {
		return burst{}, err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var slowest [signalSenders]time.Duration
	var senders sync.WaitGroup
	start := time.Now()
	for i := range signalSenders {
		senders.Go(func() {
			target := hosts[i%len(hosts)].client.Workflow(w.ID)
			for n := 1 + i; n <= signals && ctx.Err() == nil; n += signalSenders {
				began := time.Now()
				if err := target.Signal(ctx, "add", n); err != nil {
					fail(fmt.Errorf("signal %d: %w", n, err))
				}
				slowest[i] = max(slowest[i], time.Since(began))
			}
		})
	}
	senders.Wait()
	elapsed := time.Since(start)
	if err := context.Cause(ctx); err != nil {
		return burst{}, err
	}
	after, err := conflictsOf(ctx, hosts)
	for _, host := range hosts {
		err = errors.Join(err, checkTally(ctx, host, w.ID, signals))
	}
	return burst{elapsed, slices.Max(slowest[:]), after - before}, err
}

func conflictsOf(ctx context.Context, hosts []*repriseEngine) (total int64, _ error) {
	for _, host := range hosts {
		n, err := host.stat(ctx, "conflicts")
		if err != nil {
			return 0, err
		}
		total += n
	}
	return total, nil
}

// summarizeBursts gives the slowest signal of all rounds, and the medians of the rest.
func summarizeBursts(rounds []burst) burst {
	var times []time.Duration
	var conflicts []int64
	var slowest time.Duration
	for _, b := range rounds {
		times, conflicts, slowest = append(times, b.elapsed), append(conflicts, b.conflicts), max(slowest, b.slowest)
	}
	slices.Sort(conflicts)
	return burst{median(times), slowest, percentile(conflicts, 50)}
}

// contention is what it costs for several hosts to write to one run.
type contention struct {
	store     string
	signals   int
	one, many burst
}

func (c contention) report() *report {
	r := &report{}
	r.line("%d signals to one run on %s, senders: %d\nhosts\tseconds\tslowest signal ms\tconflicts/round", c.signals, c.store, signalSenders)
	r.line("1\t%.3f\t%.1f\t%d", c.one.elapsed.Seconds(), ms(c.one.slowest), c.one.conflicts)
	r.line("%d\t%.3f\t%.1f\t%d", manyHosts, c.many.elapsed.Seconds(), ms(c.many.slowest), c.many.conflicts)
	r.atMost("The time through several hosts ÷ one", float64(c.many.elapsed)/float64(c.one.elapsed), mostSlowdown)
	return r
}
