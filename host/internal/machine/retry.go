package machine

import (
	"math"
	"slices"
	"time"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// History records a policy as the code gave it, so these defaults apply to stored runs too.
const (
	defaultMaxAttempts      = 10
	defaultFirstBackoffMS   = 1000
	defaultLongestBackoffMS = 60_000
	defaultAttemptTimeoutMS = 300_000
)

// recordedRetries is how many retries of one step history keeps.
const recordedRetries = 100

// retryActivity queues the next attempt. So that an activity can be retried for ever, history is spared
// a step's later retries, and any that would take it past half of its limits. The task alone has those.
func (t *Turn) retryActivity(a Activity, failure *abi.Error, retryAt int64, outcome Outcome) {
	retry := history.Event{
		Type: history.ActivityRetryScheduled, Step: a.Step, Name: a.Name,
		Attempt: a.Attempt, DueAt: retryAt, Error: failure, Fields: t.withLosses(a.Step, outcome.Fields),
	}
	next := t.attemptOf(a)
	next.Number, next.Heartbeat, next.Lost = a.Attempt+1, outcome.Heartbeat, outcome.Lost
	hasRoom := t.Run.Seq < t.limits.HistoryEvents/2 && t.Run.Bytes+retry.Size() <= t.limits.HistoryBytes/2
	if a.Attempt <= recordedRetries && hasRoom {
		t.recordStarted(a)
		t.record(retry)
	} else {
		next.LastError, next.RetryAt = &abi.Error{Type: shorten(failure.Type), Message: shorten(failure.Message)}, retryAt
		t.RetriesLeftOut = true
		t.Run.CatchUp(a.Step, next)
	}
	t.putAttempt(a, retryAt, next)
}

// CatchUp brings a step's Activity up to the attempt that its task has.
func (r *Run) CatchUp(step int64, pending *Attempt) {
	r.updateActivity(step, func(a *Activity) {
		if pending.Number > a.Attempt {
			a.Attempt, a.LastError, a.RetryAt = pending.Number, pending.LastError, pending.RetryAt
		}
	})
}

// LongestMS is the longest time.Duration. Longer waits are cut to it.
const LongestMS = math.MaxInt64 / int64(time.Millisecond)

func withDefaults(given *abi.Policy) abi.Policy {
	var p abi.Policy
	if given != nil {
		p = *given
	}
	if p.MaxAttempts == 0 {
		p.MaxAttempts = defaultMaxAttempts
	}
	if p.FirstBackoffMS <= 0 {
		p.FirstBackoffMS = defaultFirstBackoffMS
	}
	if p.LongestBackoffMS <= 0 {
		p.LongestBackoffMS = max(defaultLongestBackoffMS, p.FirstBackoffMS)
	}
	if p.AttemptTimeoutMS <= 0 {
		p.AttemptTimeoutMS = defaultAttemptTimeoutMS
	}
	return p
}

func mayRetry(p abi.Policy, attempt int64, failure *abi.Error) bool {
	return !failure.NonRetryable && !slices.Contains(p.NonRetryableTypes, failure.Type) &&
		(p.MaxAttempts < 0 || attempt < p.MaxAttempts)
}

// pauseMS is the pause after the given attempt has failed. listed is nil unless a worker gave the policy.
func pauseMS(p abi.Policy, listed *history.Retry, attempt int64) int64 {
	switch {
	case listed == nil:
		return backoffMS(p, attempt)
	case len(listed.BackoffMS) == 0:
		return 0
	default:
		return listed.BackoffMS[min(attempt, int64(len(listed.BackoffMS)))-1]
	}
}

func backoffMS(p abi.Policy, attempt int64) int64 {
	longest := min(p.LongestBackoffMS, LongestMS)
	pause := p.FirstBackoffMS
	for ; attempt > 1 && pause < longest; attempt-- {
		pause *= 2
	}
	return min(pause, longest)
}

// Duration converts milliseconds without overflow.
func Duration(ms int64) time.Duration { return time.Duration(min(ms, LongestMS)) * time.Millisecond }

func after(now, ms int64) int64 { return now + Duration(ms).Microseconds() }
