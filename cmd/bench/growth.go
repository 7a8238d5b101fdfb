package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"time"
)

// mostGrowth is what -check allows an operation to cost on a long run, in times its cost on a short one.
const mostGrowth = 1.5

// growthWorkloads compare reprise with itself, and need no peer.
var growthWorkloads = []struct {
	name    string
	measure func(context.Context, *repriseEngine, options) ([]growth, error)
}{
	{"query", measureQueries},
	{"sends", measureSends},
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

func (g growth) ratio() float64 { return float64(g.long.each) / float64(g.short.each) }

func (g growth) print(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, err := fmt.Fprintf(table, "%s\tµs each\tratio\n%s\t%.1f\t-\n%s\t%.1f\t%.2f\n\n", g.operation,
		g.short.where, g.short.each.Seconds()*1e6, g.long.where, g.long.each.Seconds()*1e6, g.ratio())
	return errors.Join(err, table.Flush())
}

func (g growth) misses() []error {
	if g.ratio() <= mostGrowth {
		return nil
	}
	return []error{fmt.Errorf("%s: the cost %s is %.3f times that %s, and the most allowed is %g", g.operation, g.long.where, g.ratio(), g.short.where, mostGrowth)}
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
