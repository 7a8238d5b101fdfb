// Package corpus is the Go workflow of the corpus. Its exports carry no module,
// so what it does must never change: add a workflow instead.
package corpus

import (
	"context"
	"fmt"
	"maps"
	oldrand "math/rand"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

var echo = workflow.Activity("corpus-echo", func(_ context.Context, notes []string) (int, error) { return len(notes), nil })

func init() { workflow.Register("corpus", race) }

// trace holds what the runtime has decided since the last activity, which takes it as its arguments.
type trace []string

func (t *trace) note(values ...any) { *t = append(*t, fmt.Sprint(any(values))) }

func (t *trace) flush(ctx context.Context) error {
	notes := *t
	*t = nil
	n, err := echo.Run(ctx, notes)
	t.note("echoed", n, time.Now().UnixNano())
	return err
}

func race(ctx context.Context, workers int) (trace, error) {
	var t trace
	for _, part := range []func(context.Context, int){t.draw, t.iterate, t.choose, t.share, t.wait} {
		part(ctx, workers)
		if err := t.flush(ctx); err != nil {
			return nil, err
		}
	}
	t.note(<-workflow.Signal[string]("end"), rand.Uint64())
	return t, nil
}

func (t *trace) draw(context.Context, int) {
	t.note(rand.Uint64(), rand.Float64(), rand.Perm(8), oldrand.Int63(), oldrand.Perm(8), time.Now().UnixNano())
}

// iterate has sizes on both sides of a map's first growth, and of its first split.
func (t *trace) iterate(context.Context, int) {
	for _, size := range []int{5, 40, 2000} {
		numbers, words := map[int]bool{}, map[string]bool{}
		for i := range size {
			numbers[i], words[fmt.Sprint("k", i)] = true, true
		}
		delete(numbers, 3)
		shown := min(size-1, 12)
		t.note(slices.Collect(maps.Keys(numbers))[:shown], slices.Collect(maps.Keys(words))[:shown])
	}
}

func (t *trace) choose(context.Context, int) {
	ready := make(chan struct{})
	close(ready)
	var choices string
	for range 24 {
		select {
		case <-ready:
			choices += "a"
		case <-ready:
			choices += "b"
		case <-ready:
			choices += "c"
		}
	}
	t.note(choices)
}

// share has goroutines compete for jobs and a lock, with their activities open together.
func (t *trace) share(ctx context.Context, workers int) {
	jobs := make(chan int)
	var lock sync.Mutex
	var running sync.WaitGroup
	for worker := range workers {
		running.Go(func() {
			for job := range jobs {
				t.note("took", worker, job, rand.IntN(1000))
				err := t.flush(ctx)
				lock.Lock()
				time.Sleep(2 * time.Millisecond)
				t.note("held", worker, err)
				lock.Unlock()
			}
		})
	}
	for job := range 2 * workers {
		jobs <- job
	}
	close(jobs)
	running.Wait()
}

// wait has timers that are due at the same time, beside a ticker and a deadline.
func (t *trace) wait(ctx context.Context, timers int) {
	for i := range timers {
		time.AfterFunc(20*time.Millisecond, func() { t.note("fired", i) })
	}
	ticker := time.NewTicker(10 * time.Millisecond)
	defer ticker.Stop()
	ctx, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
	defer cancel()
	once := time.After(20 * time.Millisecond)
	for ctx.Err() == nil {
		select {
		case at := <-ticker.C:
			t.note("tick", at.UnixNano())
		case at := <-once:
			t.note("once", at.UnixNano())
		case <-ctx.Done():
			t.note(ctx.Err(), time.Now().UnixNano())
		}
	}
}
