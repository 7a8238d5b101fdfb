package main

import (
	"context"
	"errors"
	"time"
)

const (
	manyHosts = 3
	// mostSlowdown is what -check allows the signals to take through many hosts, in times what they take through one.
	mostSlowdown = 3.0
)

// measureHosts times signals to one run through one host and through several.
// The one has a store to itself, so that no idle host's work counts against it.
func measureHosts(ctx context.Context, s *site) (*report, error) {
	one, oneErr := s.newHosts(ctx, 1)
	many, manyErr := s.newHosts(ctx, manyHosts)
	if err := errors.Join(oneErr, manyErr); err != nil {
		return nil, err
	}
	fleets := [2][]*repriseEngine{one, many}
	if err := checkSeenByOthers(ctx, many); err != nil {
		return nil, err
	}
	rounds, err := alternate(s.rounds, func(which int) (burst, error) { return sendBurst(ctx, fleets[which], s.signals) })
	if err != nil {
		return nil, err
	}
	return reportOfBursts(s.kind, s.signals, summarizeBursts(rounds[0]), summarizeBursts(rounds[1])), nil
}

// checkSeenByOthers signals through each host in turn, and at once queries through
// the next. From the second lap on, each of them has an older state cached.
func checkSeenByOthers(ctx context.Context, hosts []*repriseEngine) error {
	run, err := tallyWithEvents(ctx, hosts[0], startEvents)
	for n := 1; n <= 4*len(hosts) && err == nil; n++ {
		_, err = run.signal(ctx, 1, hosts[n%len(hosts)])
		err = errors.Join(err, run.check(ctx, hosts[(n+1)%len(hosts)]))
	}
	return err
}

// A burst is one round of signals, or the summary of several.
type burst struct {
	elapsed, slowest time.Duration
	conflicts        int64
}

// sendBurst signals a new run, and then checks through each host that every signal has been seen.
func sendBurst(ctx context.Context, hosts []*repriseEngine, signals int) (burst, error) {
	run, err := tallyWithEvents(ctx, hosts[0], startEvents)
	if err != nil {
		return burst{}, err
	}
	before, beforeErr := statOf(ctx, "conflicts", hosts...)
	start := time.Now()
	slowest, err := run.signal(ctx, signals, hosts...)
	elapsed := time.Since(start)
	if err := errors.Join(beforeErr, err); err != nil {
		return burst{}, err
	}
	after, err := statOf(ctx, "conflicts", hosts...)
	for _, host := range hosts {
		err = errors.Join(err, run.check(ctx, host))
	}
	return burst{elapsed, slowest, after - before}, err
}

// summarizeBursts gives the slowest signal of all rounds, and the medians of the rest.
func summarizeBursts(rounds []burst) burst {
	var times []time.Duration
	var conflicts []int64
	var slowest time.Duration
	for _, b := range rounds {
		times, conflicts, slowest = append(times, b.elapsed), append(conflicts, b.conflicts), max(slowest, b.slowest)
	}
	return burst{median(times), slowest, median(conflicts)}
}

func reportOfBursts(store string, signals int, one, many burst) *report {
	r := &report{}
	r.line("%d signals to one run on %s, senders: %d", signals, store, signalSenders)
	r.line("hosts\tseconds\tslowest signal ms\tconflicts/round")
	r.line("1\t%.3f\t%.1f\t%d", one.elapsed.Seconds(), ms(one.slowest), one.conflicts)
	r.line("%d\t%.3f\t%.1f\t%d", manyHosts, many.elapsed.Seconds(), ms(many.slowest), many.conflicts)
	r.atMost("The time through several hosts ÷ through one", float64(many.elapsed)/float64(one.elapsed), mostSlowdown)
	return r
}
