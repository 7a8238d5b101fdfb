package main

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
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

// measure keeps each client busy for about length. Operations in flight at the
// end finish and count, so that every commit belongs to one of them.
func measure(ctx context.Context, e engine, w workload, clients int, length time.Duration) (sample, error) {
	before, err := commitsOf(ctx, e)
	if err != nil {
		return sample{}, err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	latencies := make([][]time.Duration, clients)
	var running sync.WaitGroup
	start := time.Now()
	for i := range clients {
		running.Go(func() {
			for more := true; more; more = ctx.Err() == nil && time.Since(start) < length {
				began := time.Now()
				if err := w.do(ctx, e, operations.Add(1)); err != nil {
					fail(err)
				}
				latencies[i] = append(latencies[i], time.Since(began))
			}
		})
	}
	running.Wait()
	s := sample{elapsed: time.Since(start), latencies: slices.Concat(latencies...)}
	after, err := commitsOf(ctx, e)
	s.commits = after - before
	return s, cmp.Or(context.Cause(ctx), err)
}

func commitsOf(ctx context.Context, e engine) (int64, error) {
	if counter, ok := e.(commitCounter); ok {
		return counter.commits(ctx)
	}
	return 0, nil
}
