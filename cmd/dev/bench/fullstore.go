package main

import (
	"context"
	"errors"
	"fmt"
)

// leastKept is the share of its throughput on an empty store that -check asks of W1 on a full one.
const leastKept = 0.8

// measureFullStore compares W1 on a store that starts empty with W1 on one that starts with many closed runs.
func measureFullStore(ctx context.Context, s *site) (*report, error) {
	empty, emptyErr := s.newHosts(ctx, 1)
	full, fullErr := s.newHosts(ctx, 1)
	if err := errors.Join(emptyErr, fullErr); err != nil {
		return nil, err
	}
	if err := errors.Join(w1(ctx, full[0]), s.fill(ctx, full[0], s.runs)); err != nil {
		return nil, fmt.Errorf("fill the store: %w", err)
	}
	contenders := []contender{{engine: empty[0], name: "empty"}, {engine: full[0], name: "full"}}
	rounds, err := inTurn(ctx, s, contenders, 1+s.rounds, func(c contender) (sample, error) {
		return measure(ctx, c.engine, w1, manyClients, s.length)
	})
	if err != nil {
		return nil, err
	}
	r := &report{}
	r.line("W1 on %s, clients: %d\nclosed runs\t%s", s.kind, manyClients, figureColumns)
	row := func(before int, rounds []sample) figures {
		after, f := before, summarize(rounds[1:]) // without the warm-up
		for _, round := range rounds {
			after += len(round.latencies)
		}
		r.line("%d–%d\t%s", before, after, f)
		return f
	}
	r.holdFullStore(row(0, rounds["empty"]), row(s.runs, rounds["full"]))
	return r, nil
}

func (r *report) holdFullStore(empty, full figures) {
	r.atLeast("W1 on the full store ÷ on the empty one", full.perSecond/empty.perSecond, leastKept)
}
