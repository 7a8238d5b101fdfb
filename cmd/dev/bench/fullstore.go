package main

import (
	"context"
	"errors"
	"fmt"
)

const (
	// leastKept is the share of its throughput on an empty store that -check asks of W1 on a full one.
	leastKept = 0.8
)

// measureFullStore compares W1 on a store that starts empty with W1 on one that starts with many closed runs.
func measureFullStore(ctx context.Context, s *site) (*report, error) {
	full, url, err := s.newHosts(ctx, 1)
	if err != nil {
		return nil, err
	}
	st, err := stores[s.kind].open(ctx, url)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(w1(ctx, full[0]), fill(ctx, full[0], st, s.runs), st.Close()); err != nil {
		return nil, fmt.Errorf("fill the store: %w", err)
	}
	empty, _, err := s.newHosts(ctx, 1)
	if err != nil {
		return nil, err
	}
	var rounds [2][]sample
	for range 1 + s.rounds {
		for i, host := range []engine{empty[0], full[0]} {
			round, err := measure(ctx, host, manyClients, s.length)
			if err != nil {
				return nil, err
			}
			rounds[i] = append(rounds[i], round)
		}
	}
	return fullness{s.kind, newLoad(0, rounds[0]), newLoad(s.runs, rounds[1])}.report(), nil
}

// load is W1 on one store. The rounds add runs of their own, so it tells how many there were before and after.
type load struct {
	before, after int
	figures
}

func newLoad(runs int, rounds []sample) load {
	l := load{runs, runs, summarize(rounds[1:])} // without the warm-up
	for _, round := range rounds {
		l.after += len(round.latencies)
	}
	return l
}

// fullness is what closed runs cost new ones.
type fullness struct {
	store       string
	empty, full load
}

func (f fullness) report() *report {
	r := &report{}
	r.line("W1 on %s, clients: %d\nclosed runs\tworkflows/s\trange\tmedian ms\tp99 ms", f.store, manyClients)
	for _, l := range []load{f.empty, f.full} {
		r.line("%d–%d\t%s", l.before, l.after, l.figures)
	}
	r.atLeast("W1 on the full store ÷ the empty one", f.full.perSecond/f.empty.perSecond, leastKept)
	return r
}
