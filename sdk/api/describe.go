package api

import (
	"encoding/json"
	"time"

	"github.com/reprise-engine/reprise/wasm/abi"
)

// Description is a run, with what it was given and how it stands.
type Description struct {
	Run
	Namespace    string `json:"namespace"`
	RunCount     int64  `json:"run_count"`
	IsCurrentRun bool   `json:"is_current_run"`

	// ParentWorkflowID is set for a child. A run that continued as new is completed, and has ContinuedToRunID.
	ParentWorkflowID   string `json:"parent_workflow_id" api:"null"`
	ContinuedFromRunID string `json:"continued_from_run_id" api:"null"`
	ContinuedToRunID   string `json:"continued_to_run_id" api:"null"`
	CancelRequested    bool   `json:"cancel_requested"`

	// Input is the list of arguments. Output is the result of a completed run.
	Input   json.RawMessage `json:"input"`
	Output  json.RawMessage `json:"output"`
	Failure *Failure        `json:"failure"`
	Blocked *Blocked        `json:"blocked" api:"null"`
	// WaitingOn has at most 1,000 entries, so it may lack some of the OpenSteps.
	WaitingOn []Wait `json:"waiting_on"`
	OpenSteps int64  `json:"open_steps"`

	// UnreadSignals counts, by name, those that the code has not read. It and
	// the next two are set only for a workflow's current run, in the sandbox.
	UnreadSignals  map[string]int64 `json:"unread_signals" api:"null"`
	SkippedSignals []SkippedSignals `json:"skipped_signals" api:"null"`
	// Warnings tell of faults in the code that have not stopped the run.
	Warnings []string `json:"warnings" api:"null"`

	Memo json.RawMessage `json:"memo" api:"object,null"`
}

// SkippedSignals counts the signals of one name that came before their listener, and turned out not to fit it.
type SkippedSignals struct {
	Name  string `json:"name"`
	Count int64  `json:"count"`
	// Reason says what was wrong with the last.
	Reason string `json:"reason"`
}

// Wait is something that an open run waits for.
type Wait struct {
	// Kind is "activity", "child" or "outgoing_signal", which have a Step; "signal",
	// "message" or "update", which have only a Name; or "timer", which has FireAt. A run
	// whose code is on a worker may also wait on a "workflow_task" or a "condition",
	// and its timers may have a Name and a Step.
	Kind    string `json:"kind"`
	Name    string `json:"name"`
	Step    int64  `json:"step" api:"optional"`
	Attempt int64  `json:"attempt" api:"optional"`
	// WorkflowID is that of a child, or of an outgoing signal's target.
	WorkflowID string `json:"workflow_id" api:"optional"`
	// LastError is set once an attempt has failed, and NextRetryAt while the next is not yet due.
	LastError   string     `json:"last_error"`
	NextRetryAt *time.Time `json:"next_retry_at" api:"optional,null"`
	FireAt      *time.Time `json:"fire_at" api:"optional,null"`
	// Losses counts the times that an activity's present attempt was lost with a host or a worker.
	Losses int64 `json:"losses" api:"optional"`
	// Delay says why that attempt has not begun: "no_slot", "no_memory", "activity_limit", "backing_off" after
	// losses, until NextRetryAt, or "not_alone" while each host is trying another attempt that has had several.
	Delay string `json:"delay" api:"optional"`
	// Queue is set for a task that a worker must run. If no live worker serves
	// it, Unpolled is set, and Warning says so in a sentence.
	Queue    string `json:"task_queue"`
	Unpolled bool   `json:"unpolled" api:"optional"`
	Warning  string `json:"warning" api:"optional"`
}

// RunDescription is a Description, with the members that the Go client does not read.
type RunDescription struct {
	Description
	Build          string     `json:"compatibility" api:"null"`
	PayloadCodec   string     `json:"payload_codec" enum:"json,avro"`
	InputEnvelope  *Envelope  `json:"input_envelope,omitzero" api:"optional,null"`
	OutputEnvelope *Envelope  `json:"output_envelope,omitzero" api:"optional,null"`
	Failure        *abi.Error `json:"failure,omitzero"`
	ClosedReason   string     `json:"closed_reason" api:"null"`
	// WaitingOn has at most 1,000 entries. WaitKind and WaitReason are the kind and name of the first.
	WaitingOn         []ListedWait `json:"waiting_on"`
	WaitKind          string       `json:"wait_kind" api:"null"`
	WaitReason        *string      `json:"wait_reason"`
	RunTimeout        float64      `json:"run_timeout_seconds" api:"null"`
	RunDeadline       time.Time    `json:"run_deadline_at" api:"null"`
	ExecutionTimeout  float64      `json:"execution_timeout_seconds" api:"null"`
	ExecutionDeadline time.Time    `json:"execution_deadline_at" api:"null"`
	LastProgressAt    time.Time    `json:"last_progress_at" api:"null"`
	Actions           Actions      `json:"actions"`
}

// ListedWait is something that an open run waits for. It has only the members that apply to its kind.
type ListedWait struct {
	Wait
	Name *string `json:"name,omitzero"`
	// LastError is null until an attempt has failed.
	LastError **string `json:"last_error,omitzero"`
	Queue     *string  `json:"task_queue,omitzero" api:"optional,null"`
}

// Actions says which commands a run would take.
type Actions struct {
	Query     bool `json:"can_query"`
	Signal    bool `json:"can_signal"`
	Update    bool `json:"can_update"`
	Cancel    bool `json:"can_cancel"`
	Terminate bool `json:"can_terminate"`
	Repair    bool `json:"can_repair"`
	Archive   bool `json:"can_archive"`
}
