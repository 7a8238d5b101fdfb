package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// sample is one round of one engine.
type sample struct {
	elapsed   time.Duration
	latencies []time.Duration
	// commits is 0 for an engine that does not count them.
	commits int64
}

func (s sample) perSecond() float64 { return float64(len(s.latencies)) / s.elapsed.Seconds() }

// operations numbers them all, so that no two have the same input.
var operations atomic.Int64

// w1 is 3 activities in sequence, on 100 bytes. Each only adds a mark, so that the result proves that it ran.
func w1(ctx context.Context, e engine) error {
	input, output := fmt.Sprintf("%0100d", operations.Add(1)), ""
	err := e.run(ctx, "W1", input, &output)
	if err == nil && output != input+"+++" {
		err = fmt.Errorf("the input %q gave the wrong result %q", input, output)
	}
	return err
}

// measure keeps each client busy with W1 for about length. Operations in flight at the
// end finish and count, so that every commit belongs to one of them.
func measure(ctx context.Context, e engine, clients int, length time.Duration) (sample, error) {
	before, err := commitsOf(ctx, e)
	if err != nil {
		return sample{}, err
	}
	latencies := make([][]time.Duration, clients)
	start := time.Now()
	failure := concurrently(ctx, clients, func(ctx context.Context, i int) (err error) {
		for more := true; more; more = err == nil && time.Since(start) < length {
			began := time.Now()
			err = cmp.Or(w1(ctx, e), ctx.Err())
			latencies[i] = append(latencies[i], time.Since(began))
		}
		return err
	})
	s := sample{elapsed: time.Since(start), latencies: slices.Concat(latencies...)}
	after, err := commitsOf(ctx, e)
	s.commits = after - before
	return s, cmp.Or(failure, err)
}

// concurrently calls do for each client at once. The first error stops the others.
func concurrently(ctx context.Context, clients int, do func(ctx context.Context, client int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for i := range clients {
		group.Go(func() error { return do(ctx, i) })
	}
	return group.Wait()
}

// alternate makes n measurements of each of two things in turn, so that a slow spell of the machine
// falls on both. It leaves out one more of each, to warm up.
func alternate[T any](n int, measure func(which int) (T, error)) (all [2][]T, _ error) {
	for i := range 2 * (1 + n) {
		one, err := measure(i % 2)
		if err != nil {
			return all, err
		}
		all[i%2] = append(all[i%2], one)
	}
	return [2][]T{all[0][1:], all[1][1:]}, nil
}

// timeBoth returns the median times of two operations, which it alternates.
func timeBoth(n int, operation func(which int) error) ([2]time.Duration, error) {
	times, err := alternate(n, func(which int) (time.Duration, error) {
		began := time.Now()
		err := operation(which)
		return time.Since(began), err
	})
	if err != nil {
		return [2]time.Duration{}, err
	}
	return [2]time.Duration{median(times[0]), median(times[1])}, nil
}

func commitsOf(ctx context.Context, e engine) (int64, error) {
	switch e := e.(type) {
	case *repriseEngine:
		return statOf(ctx, "commits", e)
	case onWorker:
		return statOf(ctx, "commits", e.repriseEngine)
	}
	return 0, nil
}

// figures sum up the rounds of one engine.
type figures struct {
	// perSecond is the median of the rounds, between the slowest and the fastest.
	perSecond, slowest, fastest float64
	// The rest are over the operations of all rounds.
	median, p99 time.Duration
	commits     float64
}

func summarize(rounds []sample) figures {
	var rates []float64
	var latencies []time.Duration
	var commits int64
	for _, round := range rounds {
		rates, latencies = append(rates, round.perSecond()), append(latencies, round.latencies...)
		commits += round.commits
	}
	slices.Sort(rates)
	slices.Sort(latencies)
	return figures{
		perSecond: percentile(rates, 50), slowest: rates[0], fastest: rates[len(rates)-1],
		median: percentile(latencies, 50), p99: percentile(latencies, 99),
		commits: float64(commits) / float64(len(latencies)),
	}
}

const figureColumns = "workflows/s\trange\tmedian ms\tp99 ms"

func (f figures) String() string {
	return fmt.Sprintf("%.0f\t%.0f–%.0f\t%.2f\t%.2f", f.perSecond, f.slowest, f.fastest, ms(f.median), ms(f.p99))
}

func median[T cmp.Ordered](values []T) T { return percentile(slices.Sorted(slices.Values(values)), 50) }

// percentile picks by nearest rank.
func percentile[T any](sorted []T, percent int) T {
	return sorted[int(math.Ceil(float64(len(sorted)*percent)/100))-1]
}
