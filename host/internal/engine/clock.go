package engine

import "time"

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
