package abi

import "encoding/json"

// Child is the head of FuncChild.
type Child struct {
	WorkflowType string `json:"workflow_type"`
	// WorkflowID is empty for one that the host makes from the run and the step.
	WorkflowID string `json:"workflow_id,omitempty"`
	Queue      string `json:"queue,omitempty"`
	ChildPolicy
}

// ChildPolicy says how a child starts and ends. Zero fields take the defaults.
type ChildPolicy struct {
	Duplicate    DuplicatePolicy   `json:"duplicate_policy,omitempty"`
	ParentClose  ParentClosePolicy `json:"parent_close_policy,omitempty"`
	RunTimeoutMS int64             `json:"run_timeout_ms,omitempty"`
}

// DuplicatePolicy says what a start does when its workflow ID has a run.
type DuplicatePolicy string

// The policies for a workflow ID that is in use.
const (
	// FailDuplicate refuses the start. It is the default.
	FailDuplicate DuplicatePolicy = "fail"
	// UseExisting answers with the run that is open, and otherwise refuses. It is not for children.
	UseExisting DuplicatePolicy = "use-existing"
	// ReuseClosed starts if the last run has closed.
	ReuseClosed DuplicatePolicy = "reuse-closed"
	// ReuseFailed starts if the last run has closed without completing.
	ReuseFailed DuplicatePolicy = "reuse-failed"
	// TerminateExisting starts, after terminating the last run if it is open.
	TerminateExisting DuplicatePolicy = "terminate-existing"
)

// ParentClosePolicy says what becomes of a child that is open when its parent's run closes.
type ParentClosePolicy string

// The policies for an open child.
const (
	// AbandonChild lets it go on. It is the default.
	AbandonChild   ParentClosePolicy = "abandon"
	CancelChild    ParentClosePolicy = "request_cancel"
	TerminateChild ParentClosePolicy = "terminate"
)

// ChildStarted is the body of KindChildStarted.
type ChildStarted struct {
	WorkflowID string `json:"workflow_id"`
	RunID      string `json:"run_id"`
}

// Signal is the head of FuncSignal.
type Signal struct {
	Target string `json:"target"`
	Name   string `json:"name"`
}

// Answer is the head of FuncAnswer and of FuncFinishUpdate.
type Answer struct {
	Update int64  `json:"update,omitempty"`
	Error  *Error `json:"error,omitempty"`
}

// Continue is the head of FuncContinueAsNew.
type Continue struct {
	Signals []UnreadSignal `json:"signals,omitempty"`
}

// UnreadSignal is a signal that the next run is to get.
type UnreadSignal struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}
