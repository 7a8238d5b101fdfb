package history

import "encoding/json"

// The events that only a run on a worker has. All that one workflow task
// records has as its Cause the last event that the worker was shown.
const (
	ActivityStarted        Type = "ActivityStarted"
	ChildRetryScheduled    Type = "ChildRetryScheduled"
	TimerScheduled         Type = "TimerScheduled"
	TimerCancelled         Type = "TimerCancelled"
	ConditionWaitOpened    Type = "ConditionWaitOpened"
	ConditionWaitSatisfied Type = "ConditionWaitSatisfied"
	ConditionWaitTimedOut  Type = "ConditionWaitTimedOut"
	SignalWaitOpened       Type = "SignalWaitOpened"
	SignalApplied          Type = "SignalApplied"
	UpdateApplied          Type = "UpdateApplied"
	UpdateRejected         Type = "UpdateRejected"
	MessageCursorAdvanced  Type = "MessageCursorAdvanced"
	RepairRequested        Type = "RepairRequested"
)

// Fields are what workers read in an event's payload and no rule of the host does.
type Fields map[string]json.RawMessage

// Retry is the part of a worker's retry policy that abi.Policy has no room for.
type Retry struct {
	// BackoffMS holds the pause after each attempt. The last one repeats.
	BackoffMS []int64 `json:"backoff_ms,omitempty"`
	// QueueTimeoutMS is how long an attempt may wait for a worker, or zero.
	QueueTimeoutMS int64 `json:"queue_timeout_ms,omitempty"`
}

// Pin says which workers may run a workflow's code. An empty field admits any.
type Pin struct {
	Build       string `json:"build,omitempty"`
	Fingerprint string `json:"fingerprint,omitempty"`
}

// Contract lists the handlers that a worker declared for a workflow type. A
// list that is nil was not declared.
type Contract struct {
	Queries    []string `json:"queries,omitzero"`
	Signals    []string `json:"signals,omitzero"`
	Updates    []string `json:"updates,omitzero"`
	Validators []string `json:"update_validators,omitzero"`

	QueryHandlers  []Handler `json:"query_contracts,omitempty"`
	SignalHandlers []Handler `json:"signal_contracts,omitempty"`
	UpdateHandlers []Handler `json:"update_contracts,omitempty"`
}

// Handler is the signature of a query, signal or update.
type Handler struct {
	Name       string      `json:"name"`
	Parameters []Parameter `json:"parameters,omitempty"`
}

// Parameter is one argument of a Handler. Type is in the worker's own language.
type Parameter struct {
	Name     string `json:"name"`
	Type     string `json:"type,omitempty"`
	Required bool   `json:"required,omitempty"`
	Variadic bool   `json:"variadic,omitempty"`
}
