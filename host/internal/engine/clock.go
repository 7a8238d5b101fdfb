package engine

import (
	"context"
	"time"
)

// Clock is the time of events, timers and leases. An activity's own time is always real.
type Clock interface {
	Now() time.Time
	// At returns a channel that receives once Now is t or later.
	At(t time.Time) <-chan time.Time
}

// SystemClock is the machine's clock.
type SystemClock struct{}

// Now implements Clock.
func (SystemClock) Now() time.Time { return time.Now() }

// At implements Clock.
func (SystemClock) At(t time.Time) <-chan time.Time { return time.After(time.Until(t)) }

// Now is the clock's time in microseconds since the epoch, as rows and events have it.
func (e *Engine) Now() int64 { return e.Clock.Now().UnixMicro() }

// At returns a channel that receives once Now has reached the given time.
func (e *Engine) At(micros int64) <-chan time.Time { return e.Clock.At(time.UnixMicro(micros)) }

// Pause waits on the clock, or for a wake-up, and reports whether ctx is still alive. wakeup may be nil.
func (e *Engine) Pause(ctx context.Context, d time.Duration, wakeup <-chan struct{}) bool {
	select {
	case <-e.Clock.At(e.Clock.Now().Add(d)):
	case <-wakeup:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
