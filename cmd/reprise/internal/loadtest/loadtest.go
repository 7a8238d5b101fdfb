// Package loadtest keeps a server busy for `reprise bench`, and times it.
package loadtest

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// Figures are those of one number of clients.
type Figures struct {
	Clients   int     `json:"clients"`
	Workflows int     `json:"workflows"`
	PerSecond float64 `json:"per_second"`
	MedianMS  float64 `json:"median_ms"`
	P99MS     float64 `json:"p99_ms"`
}

// Measure has each client repeat run for about length, and at least once. The first error ends it.
func Measure(ctx context.Context, clients int, length time.Duration, run func(context.Context) error) (Figures, error) {
	running, ctx := errgroup.WithContext(ctx)
	times, start := make([][]time.Duration, clients), time.Now()
	for i := range clients {
		running.Go(func() (err error) {
			for err == nil && (times[i] == nil || time.Since(start) < length) {
				began := time.Now()
				err = run(ctx)
				times[i] = append(times[i], time.Since(began))
			}
			return err
		})
	}
	err := running.Wait()
	elapsed, all := time.Since(start), slices.Concat(times...)
	slices.Sort(all)
	percentile := func(percent int) float64 { return float64(all[(len(all)*percent+99)/100-1].Microseconds()) / 1000 }
	return Figures{clients, len(all), float64(len(all)) / elapsed.Seconds(), percentile(50), percentile(99)}, err
}
