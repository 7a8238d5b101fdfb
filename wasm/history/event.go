// Package history defines the events that make up a run, and how they are stored and exported.
package history

import (
	"encoding/json"

	"github.com/reprise-engine/reprise/wasm/abi"
)

// Event is one entry of a run's history. It is an input, which the workflow is
// given; a command, with which the workflow answered an input; or a note that
// only the host reads. Times are in microseconds since the Unix epoch.
type Event struct {
	// RunID names the run that recorded the event, and Seq counts from 1.
	RunID string `json:"-"`
	Seq   int64  `json:"-"`

	Type Type  `json:"type"`
	Time int64 `json:"time"`
	// Cause is set on a command, to the Seq of the input that it answered.
	Cause int64 `json:"cause,omitempty"`
	// Step is the number that a command took, repeated on the events about it.
	Step int64 `json:"step,omitempty"`
	// ID identifies an input that came from outside.
	ID string `json:"id,omitempty"`
	// By names the token that asked for a cancellation, a termination, a redrive, an upgrade or an early retry.
	By string `json:"by,omitempty"`
	// Name is the workflow type, or names the activity, signal, update, stream or patch.
	Name string `json:"name,omitempty"`
	// NearLimit is set on inputs once the history is close to its limit.
	NearLimit bool `json:"near_limit,omitempty"`

	// Early marks a signal that the workflow is given before its start.
	Early bool `json:"early,omitempty"`
	// Repeat marks a send that was answered with an earlier message, or an
	// update that a redrive gives again.
	Repeat bool `json:"repeat,omitempty"`

	// Target and TargetRun name the other workflow that the event concerns, or
	// the run that continues this one.
	Target    string           `json:"target,omitempty"`
	TargetRun string           `json:"target_run,omitempty"`
	Child     *abi.ChildPolicy `json:"child,omitempty"`
	// Update is the Seq of the UpdateAccepted that an UpdateCompleted ends.
	Update int64 `json:"update,omitempty"`
	// Message is the one that was sent. Its payload is the event's.
	Message *abi.Message `json:"message,omitempty"`
	// Limit is how many messages were asked for, and Count how many there were.
	Limit int64 `json:"limit,omitempty"`
	Count int64 `json:"count,omitempty"`
	// Consumed numbers the messages that a receive took, for a redrive to put back.
	Consumed []int64 `json:"consumed,omitempty"`
	// Unread are the signals that a run hands on. The next run records them.
	Unread []abi.UnreadSignal `json:"-"`

	Remote  bool        `json:"remote,omitempty"`
	Queue   string      `json:"queue,omitempty"`
	Policy  *abi.Policy `json:"policy,omitempty"`
	Attempt int64       `json:"attempt,omitempty"`
	// DueAt is when a timer was due, or when a retry is.
	DueAt   int64      `json:"due_at,omitempty"`
	Reason  string     `json:"reason,omitempty"`
	Error   *abi.Error `json:"error,omitempty"`
	Start   *Start     `json:"start,omitempty"`
	Blocked *Blocked   `json:"blocked,omitempty"`
	Upgrade *Upgrade   `json:"upgrade,omitempty"`

	// These come from workers. Group is the first step of a command's outermost parallel group.
	Group  int64  `json:"group,omitempty"`
	Retry  *Retry `json:"retry,omitempty"`
	Fields Fields `json:"fields,omitempty"`

	// Payload holds the event's arguments or result.
	Payload Payload `json:"-"`
}

// Start is what WorkflowStarted says about its run.
type Start struct {
	Namespace  string `json:"namespace"`
	WorkflowID string `json:"workflow_id"`
	// Number counts the runs of the workflow ID from 1.
	Number int64 `json:"number"`
	// Module is the hash of the code that the run is pinned to, and Deployment
	// names that code together with the settings of its activities. A run on
	// a worker has neither, and may have a Pin and a Contract.
	Module     string `json:"module,omitempty"`
	Deployment string `json:"deployment,omitempty"`
	Seed       []byte `json:"seed,omitempty"`
	// Request is a digest of the request that started the run, if it had an ID.
	Request  string    `json:"request,omitempty"`
	Contract *Contract `json:"contract,omitempty"`
	Pin
	Labels
	Lineage
}

// Lineage ties a run to other runs.
type Lineage struct {
	// Parent is the step that waits for the run's result.
	Parent *StepRef `json:"parent,omitempty"`
	// ContinuedFrom is the run that continued as this one, or was redriven as it.
	ContinuedFrom string `json:"continued_from,omitempty"`
	// Origin is set on a redriven run, to the run that was redriven first.
	Origin string `json:"origin,omitempty"`
	// Shared says where the events before a redriven run's own are stored.
	Shared []Segment `json:"shared,omitempty"`
	// RedoFrom is the first step that a redrive has done anew, or zero.
	RedoFrom int64 `json:"redo_from,omitempty"`
	// Trace is the W3C traceparent of what started the run, if its host sent traces.
	Trace string `json:"trace,omitempty"`

	RunTimeoutMS       int64 `json:"run_timeout_ms,omitempty"`
	ExecutionTimeoutMS int64 `json:"execution_timeout_ms,omitempty"`
	// ExecutionStartedAt is when the first of a chain of continued runs started.
	ExecutionStartedAt int64 `json:"execution_started_at,omitempty"`
}

// StepRef names a step by the run that made it. A redrive inherits the step under that name.
type StepRef struct {
	WorkflowID string `json:"workflow_id"`
	RunID      string `json:"run_id"`
	Step       int64  `json:"step"`
}

// Segment says that the events after the previous segment, up to Through, are another run's.
type Segment struct {
	RunID   string `json:"run_id"`
	Through int64  `json:"through"`
}

// Labels are what the caller of a start attaches to the run.
type Labels struct {
	BusinessKey      string          `json:"business_key,omitempty"`
	Memo             json.RawMessage `json:"memo,omitempty"`
	SearchAttributes json.RawMessage `json:"search_attributes,omitempty"`
}

// Blocked says why a run's code cannot go on.
type Blocked struct {
	// Kind is panic, trap, fuel, memory, stack, limit, refused, mismatch or worker.
	Kind   string `json:"kind"`
	Reason string `json:"reason"`
	Stack  string `json:"stack,omitempty"`
	// Handled is the Seq up to which the workflow has handled its inputs.
	Handled int64 `json:"handled"`
}

// Upgrade names the code that a run has moved to, and the module that it was on.
type Upgrade struct {
	Module     string `json:"module"`
	Deployment string `json:"deployment"`
	From       string `json:"from"`
}

// Size is about the number of bytes that the event takes when stored. Limits
// are counted in it, so it does not depend on the encoding.
func (e *Event) Size() int64 {
	const fixedPart = 128
	size := fixedPart + len(e.ID) + len(e.Name) + len(e.Reason) + len(e.Payload.Data)
	size += len(e.Target) + len(e.Queue)
	if e.Policy != nil {
		const quotesAndComma = 3
		for _, errorType := range e.Policy.NonRetryableTypes {
			size += len(errorType) + quotesAndComma
		}
	}
	if e.Retry != nil {
		size += 8 * len(e.Retry.BackoffMS)
	}
	if m := e.Message; m != nil {
		size += len(m.Key) + len(m.CorrelationID) + len(m.Channel) + len(m.Reference) + len(m.Metadata)
	}
	if e.Error != nil {
		size += len(e.Error.Type) + len(e.Error.Message) + len(e.Error.Details) + len(e.Error.Stack)
	}
	for name, value := range e.Fields {
		size += len(name) + len(value)
	}
	return int64(size)
}
