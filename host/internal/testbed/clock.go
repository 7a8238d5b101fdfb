package testbed

import (
	"sync/atomic"
	"time"

	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/sdk/api"
)

// clock stands still until the test moves it.
type clock struct{ micros atomic.Int64 }

func (c *clock) Now() time.Time { return time.UnixMicro(c.micros.Load()) }

// At waits in real time. Only a worker's poll calls it, since no sweep runs.
func (c *clock) At(t time.Time) <-chan time.Time { return time.After(t.Sub(c.Now())) }

func (w *world) setClock(_ *httpcall.Call, r *api.TestClock) (*api.TestReply, error) {
	if r.Now < w.clock.micros.Load() {
		return nil, problem.Field("now", "is in the past: the clock cannot go back")
	}
	w.clock.micros.Store(r.Now)
	return &api.TestReply{}, nil
}
