package testbed

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/reprise-engine/reprise/host/internal/problem"
)

// clock stands still until the test moves it.
type clock struct{ micros atomic.Int64 }

func (c *clock) Now() time.Time { return time.UnixMicro(c.micros.Load()) }

// At waits in real time. Only a worker's poll calls it, since no sweep runs.
func (c *clock) At(t time.Time) <-chan time.Time { return time.After(t.Sub(c.Now())) }

func (w *world) setClock(_ context.Context, read func(any) error) (map[string]any, error) {
	var r struct {
		Now int64 `json:"now"`
	}
	if err := read(&r); err != nil {
		return nil, err
	}
	if r.Now < w.clock.micros.Load() {
		return nil, problem.Field("now", "is in the past: the clock cannot go back")
	}
	w.clock.micros.Store(r.Now)
	return map[string]any{}, nil
}
