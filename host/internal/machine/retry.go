package machine

import (
	"math"
	"slices"
	"time"

	"github.com/reprise-engine/reprise/wasm/abi"
)

// History records a policy as the code gave it, so these hold for stored runs too.
const (
	defaultMaxAttempts      = 10
	defaultFirstBackoffMS   = 1000
	defaultLongestBackoffMS = 60_000
	defaultAttemptTimeoutMS = 300_000
)

// longestMS is the longest time.Duration. Longer waits are cut to it.
const longestMS = math.MaxInt64 / int64(time.Millisecond)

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

// backoffMS is the pause after the given attempt has failed.
func backoffMS(p abi.Policy, attempt int64) int64 {
	longest := min(p.LongestBackoffMS, longestMS)
	pause := p.FirstBackoffMS
	for ; attempt > 1 && pause < longest; attempt-- {
		pause *= 2
	}
	return min(pause, longest)
}

// Duration converts milliseconds without overflow.
func Duration(ms int64) time.Duration { return time.Duration(min(ms, longestMS)) * time.Millisecond }

func after(now, ms int64) int64 { return now + Duration(ms).Microseconds() }
