package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"text/tabwriter"
)

const (
	// leastKept is the share of its throughput on an empty store that -check asks of W1 on a full one.
	leastKept = 0.8
)

// measureFullStore compares W1 on a store that starts empty with W1 on one that starts with many closed runs.
func measureFullStore(ctx context.Context, s *site) (result, error) {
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
	return fullness{s.kind, newLoad(0, rounds[0]), newLoad(s.runs, rounds[1])}, nil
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

func (f fullness) ratio() float64 { return f.full.perSecond / f.empty.perSecond }

func (f fullness) print(out io.Writer) error {
	row := func(l load) string {
		return fmt.Sprintf("%d–%d\t%s", l.before, l.after, l.figures)
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, err := fmt.Fprintf(table, "W1 on %s, clients: %d\nclosed runs\tworkflows/s\trange\tmedian ms\tp99 ms\tkept\n%s\t-\n%s\t%.0f%%\n\n",
		f.store, manyClients, row(f.empty), row(f.full), 100*f.ratio())
	return errors.Join(err, table.Flush())
}

func (f fullness) misses() []error {
	if f.ratio() >= leastKept {
		return nil
	}
	return []error{fmt.Errorf("full-store: with %d closed runs W1 kept %.1f%% of its throughput, and the least allowed is %g%%", f.full.before, 100*f.ratio(), 100*leastKept)}
}
