package engine

import (
	"sync/atomic"
	"time"
)

// warnRarely returns a function that logs at most once a minute, for a failure that every request can meet.
func (e *Engine) warnRarely(message string) func(error) {
	var quietUntil atomic.Int64
	return func(err error) {
		now, until := e.now(), quietUntil.Load()
		if now >= until && quietUntil.CompareAndSwap(until, now+time.Minute.Microseconds()) {
			e.Logger.Warn(message, "error", err)
		}
	}
}
