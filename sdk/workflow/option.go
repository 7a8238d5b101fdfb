package workflow

import (
	"fmt"
	"time"

	"github.com/reprise-engine/reprise/wasm/abi"
)

// An Option adjusts one call of Run or Start. Where two set the same thing, the later
// wins. The zero Option does nothing. Durations are rounded up to whole
// milliseconds; zero means the default, and a negative one makes the call fail.
// So does an option that is not for that kind of call.
type Option struct {
	name  string
	kinds callKind
	apply func(*settings)
}

// callKind is a set of the things that take options.
type callKind uint8

const (
	ownActivity callKind = 1 << iota
	remoteActivity
	childWorkflow

	anyActivity = ownActivity | remoteActivity
)

func (k callKind) String() string {
	switch k {
	case ownActivity:
		return "an activity that the module defines"
	case remoteActivity:
		return "a remote activity"
	default:
		return "a child workflow"
	}
}

type settings struct {
	queue  string
	policy abi.Policy
	id     string
	child  abi.ChildPolicy
	err    error
}

func applyOptions(kind callKind, opts []Option) (*settings, error) {
	s := new(settings)
	for _, o := range opts {
		if o.apply == nil {
			continue
		}
		if o.kinds&kind == 0 {
			return nil, fmt.Errorf("the option %s does not apply to %v", o.name, kind)
		}
		o.apply(s)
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

// Queue names the task queue whose workers run a remote activity or a child of
// [Remote]. Without it an activity takes the run's queue, if the run has one, and
// otherwise either goes wherever its type has a worker.
func Queue(name string) Option {
	return Option{"Queue", remoteActivity | childWorkflow, func(s *settings) { s.queue = name }}
}

// MaxAttempts limits how often an activity is tried, counting the first time.
// Zero means the default, 10, and a negative number means no limit.
func MaxAttempts(n int) Option {
	return Option{"MaxAttempts", anyActivity, func(s *settings) { s.policy.MaxAttempts = int64(max(n, -1)) }}
}

// Backoff sets the wait between attempts, which begins at first and doubles up
// to longest. The defaults are 1 s and 1 min.
func Backoff(first, longest time.Duration) Option {
	return Option{"Backoff", anyActivity, func(s *settings) {
		s.policy.FirstBackoffMS = s.millis("Backoff", first)
		s.policy.LongestBackoffMS = s.millis("Backoff", longest)
	}}
}

// AttemptTimeout limits each attempt. The default is 5 min.
func AttemptTimeout(d time.Duration) Option {
	return Option{"AttemptTimeout", anyActivity, func(s *settings) { s.policy.AttemptTimeoutMS = s.millis("AttemptTimeout", d) }}
}

// TotalTimeout limits all attempts together, with the waits between them. By
// default there is no such limit.
func TotalTimeout(d time.Duration) Option {
	return Option{"TotalTimeout", anyActivity, func(s *settings) { s.policy.TotalTimeoutMS = s.millis("TotalTimeout", d) }}
}

// HeartbeatTimeout fails an attempt that goes this long without a call of
// activity.Heartbeat. By default none is needed.
func HeartbeatTimeout(d time.Duration) Option {
	return Option{"HeartbeatTimeout", anyActivity, func(s *settings) { s.policy.HeartbeatTimeoutMS = s.millis("HeartbeatTimeout", d) }}
}

// NonRetryable stops the retries at an [Error] of one of these types. Several
// such options add up.
func NonRetryable(types ...string) Option {
	return Option{"NonRetryable", anyActivity, func(s *settings) { s.policy.NonRetryableTypes = append(s.policy.NonRetryableTypes, types...) }}
}

// ID sets a child's workflow ID. By default the host makes one from the
// parent's run and the step.
func ID(workflowID string) Option {
	return Option{"ID", childWorkflow, func(s *settings) { s.id = workflowID }}
}

// RunTimeout limits how long a child's run may stay open. By default there is
// no limit.
func RunTimeout(d time.Duration) Option {
	return Option{"RunTimeout", childWorkflow, func(s *settings) { s.child.RunTimeoutMS = s.millis("RunTimeout", d) }}
}

// ParentClosePolicy says what becomes of a child that is still open when its
// parent's run closes, which includes continuing as new.
type ParentClosePolicy string

// The policies for [OnParentClose].
const (
	// Abandon lets the child go on. It is the default.
	Abandon = ParentClosePolicy(abi.AbandonChild)
	// RequestCancel cancels the child's context.
	RequestCancel = ParentClosePolicy(abi.CancelChild)
	// Terminate ends the child, and runs none of its code.
	Terminate = ParentClosePolicy(abi.TerminateChild)
)

// OnParentClose sets what becomes of a child that outlives this run.
func OnParentClose(p ParentClosePolicy) Option {
	return Option{"OnParentClose", childWorkflow, func(s *settings) { s.child.ParentClose = abi.ParentClosePolicy(p) }}
}

// IDPolicy says what a child's start does when its workflow ID has had a run.
type IDPolicy string

// The policies for [IfIDTaken].
const (
	// Fail refuses the start. It is the default.
	Fail = IDPolicy(abi.FailDuplicate)
	// ReuseClosed starts the child if the last run has closed.
	ReuseClosed = IDPolicy(abi.ReuseClosed)
	// ReuseFailed starts the child if the last run has closed without completing.
	ReuseFailed = IDPolicy(abi.ReuseFailed)
	// TerminateExisting starts the child, after terminating the last run if it is open.
	TerminateExisting = IDPolicy(abi.TerminateExisting)
)

// IfIDTaken sets what happens when a child's [ID] has been used before.
func IfIDTaken(p IDPolicy) Option {
	return Option{"IfIDTaken", childWorkflow, func(s *settings) { s.child.Duplicate = abi.DuplicatePolicy(p) }}
}
