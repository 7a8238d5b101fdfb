package workflow

import (
	"fmt"
	"time"

	"github.com/reprise-engine/reprise/wasm/abi"
)

// An Option adjusts one call of Run. Where two set the same thing, the later
// wins. The zero Option does nothing. Durations are rounded up to whole
// milliseconds; zero means the default, and a negative one makes Run fail.
type Option struct{ apply func(*settings) }

type settings struct {
	queue  string
	policy abi.Policy
	err    error
}

func applyOptions(opts []Option) (*settings, error) {
	s := new(settings)
	for _, o := range opts {
		if o.apply != nil {
			o.apply(s)
		}
	}
	return s, s.err
}

func (s *settings) millis(option string, d time.Duration) int64 {
	if d < 0 {
		s.err = fmt.Errorf("%s is negative: %v", option, d)
	}
	ms := d.Milliseconds()
	if d%time.Millisecond > 0 {
		ms++
	}
	return ms
}

// Queue names the task queue whose workers run a remote activity. Empty means
// the host's default.
func Queue(name string) Option {
	return Option{func(s *settings) { s.queue = name }}
}

// MaxAttempts limits how often an activity is tried, counting the first time.
// Zero means the default, 10, and a negative number means no limit.
func MaxAttempts(n int) Option {
	return Option{func(s *settings) { s.policy.MaxAttempts = int64(max(n, -1)) }}
}

// Backoff sets the wait between attempts, which begins at first and doubles up
// to longest. The defaults are 1 s and 1 min.
func Backoff(first, longest time.Duration) Option {
	return Option{func(s *settings) {
		s.policy.FirstBackoffMS = s.millis("Backoff", first)
		s.policy.LongestBackoffMS = s.millis("Backoff", longest)
	}}
}

// AttemptTimeout limits each attempt. The default is 5 min.
func AttemptTimeout(d time.Duration) Option {
	return Option{func(s *settings) { s.policy.AttemptTimeoutMS = s.millis("AttemptTimeout", d) }}
}

// TotalTimeout limits all attempts together, with the waits between them. By
// default there is no such limit.
func TotalTimeout(d time.Duration) Option {
	return Option{func(s *settings) { s.policy.TotalTimeoutMS = s.millis("TotalTimeout", d) }}
}

// HeartbeatTimeout fails an attempt that goes this long without a call of
// activity.Heartbeat. By default none is needed.
func HeartbeatTimeout(d time.Duration) Option {
	return Option{func(s *settings) { s.policy.HeartbeatTimeoutMS = s.millis("HeartbeatTimeout", d) }}
}

// NonRetryable stops the retries at an [Error] of one of these types. Several
// such options add up.
func NonRetryable(types ...string) Option {
	return Option{func(s *settings) { s.policy.NonRetryableTypes = append(s.policy.NonRetryableTypes, types...) }}
}
