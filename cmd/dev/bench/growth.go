package main

import (
	"context"
	"slices"
	"time"
)

// mostGrowth is what -check allows an operation to cost on a long run, in times its cost on a short one.
const mostGrowth = 1.5

// onOneHost makes a workload of one that compares reprise with itself.
func onOneHost(measure func(context.Context, *repriseEngine, options) ([]growth, error)) func(context.Context, *site) (*report, error) {
	return func(ctx context.Context, s *site) (*report, error) {
		hosts, _, err := s.newHosts(ctx, 1)
		if err != nil {
			return nil, err
		}
		growths, err := measure(ctx, hosts[0], s.options)
		return reportOfGrowths(growths...), err
	}
}

// growth is the cost of one operation on a short run and on a long one.
type growth struct {
	operation   string
	short, long cost
}

type cost struct {
	where string
	each  time.Duration
}

func reportOfGrowths(growths ...growth) *report {
	r := &report{}
	for _, g := range growths {
		r.line("%s\tµs each\n%s\t%.1f\n%s\t%.1f", g.operation, g.short.where, 1000*ms(g.short.each), g.long.where, 1000*ms(g.long.each))
		r.atMost("A "+g.operation+" "+g.long.where+" ÷ one "+g.short.where, float64(g.long.each)/float64(g.short.each), mostGrowth)
	}
	return r
}

// alternate times two operations in turn, so that a slow spell of the machine
// falls on both. It returns their medians, leaving out one call of each to warm up.
func alternate(n int, operations [2]func() error) (medians [2]time.Duration, _ error) {
	var times [2][]time.Duration
	for range 1 + n {
		for i, operation := range operations {
			began := time.Now()
			if err := operation(); err != nil {
				return medians, err
			}
			times[i] = append(times[i], time.Since(began))
		}
	}
	return [2]time.Duration{median(times[0][1:]), median(times[1][1:])}, nil
}

func median(times []time.Duration) time.Duration {
	return percentile(slices.Sorted(slices.Values(times)), 50)
}
