package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// sample is one round of one engine.
type sample struct {
	elapsed   time.Duration
	latencies []time.Duration
}

func (s sample) perSecond() float64 { return float64(len(s.latencies)) / s.elapsed.Seconds() }

// measure keeps each client busy with an operation for about length. Those in flight at the
// end finish and count, so that every cost belongs to one of them.
func measure(ctx context.Context, e engine, do operation, clients int, length time.Duration) (sample, error) {
	latencies := make([][]time.Duration, clients)
	start := time.Now()
	err := concurrently(ctx, clients, func(ctx context.Context, i int) (err error) {
		for more := true; more; more = err == nil && time.Since(start) < length {
			began := time.Now()
			err = cmp.Or(do(ctx, e), ctx.Err())
			latencies[i] = append(latencies[i], time.Since(began))
		}
		return err
	})
	return sample{elapsed: time.Since(start), latencies: slices.Concat(latencies...)}, err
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

// figures sum up the rounds of one engine.
type figures struct {
	// perSecond is the median of the rounds, between the slowest and the fastest.
	perSecond, slowest, fastest float64
	// The rest are over the operations of all rounds.
	median, p99 time.Duration
	// stored is the bytes for each operation, where they were measured.
	stored float64
}

func summarize(rounds []sample) figures {
	var rates []float64
	var latencies []time.Duration
	for _, round := range rounds {
		rates, latencies = append(rates, round.perSecond()), append(latencies, round.latencies...)
	}
	slices.Sort(rates)
	slices.Sort(latencies)
	return figures{
		perSecond: percentile(rates, 50), slowest: rates[0], fastest: rates[len(rates)-1],
		median: percentile(latencies, 50), p99: percentile(latencies, 99),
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
