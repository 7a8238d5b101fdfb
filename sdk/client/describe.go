package client

import (
	"context"
	"encoding/json"
	"time"
)

// Description is a run, with what it was given and how it stands.
type Description struct {
	Run
	Namespace    string `json:"namespace"`
	RunCount     int64  `json:"run_count"`
	IsCurrentRun bool   `json:"is_current_run"`

	// ParentWorkflowID is set for a child. A run that continued as new is completed, and has ContinuedToRunID.
	ParentWorkflowID   string `json:"parent_workflow_id"`
	ContinuedFromRunID string `json:"continued_from_run_id"`
	ContinuedToRunID   string `json:"continued_to_run_id"`
	CancelRequested    bool   `json:"cancel_requested"`

	// Input is the list of arguments. Output is the result of a completed run.
	Input   json.RawMessage `json:"input"`
	Output  json.RawMessage `json:"output"`
	Failure *Failure        `json:"failure"`
	Blocked *Blocked        `json:"blocked"`
	// WaitingOn has at most 1,000 entries, so it may lack some of the OpenSteps.
	WaitingOn []Wait `json:"waiting_on"`
	OpenSteps int64  `json:"open_steps"`

	// UnreadSignals counts, by name, those that the code has not read. It and
	// the next two are set only for a workflow's current run, in the sandbox.
	UnreadSignals  map[string]int64 `json:"unread_signals"`
	SkippedSignals []SkippedSignals `json:"skipped_signals"`
	// Warnings tell of faults in the code that have not stopped the run.
	Warnings []string `json:"warnings"`

	Memo json.RawMessage `json:"memo"`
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
	Step    int64  `json:"step"`
	Attempt int64  `json:"attempt"`
	// WorkflowID is that of a child, or of an outgoing signal's target.
	WorkflowID string `json:"workflow_id"`
	// LastError is set once an attempt has failed, and NextRetryAt while the next is not yet due.
	LastError   string     `json:"last_error"`
	NextRetryAt *time.Time `json:"next_retry_at"`
	FireAt      *time.Time `json:"fire_at"`
	// Queue is set for a task that a worker must run. If no live worker serves
	// it, Unpolled is set, and Warning says so in a sentence.
	Queue    string `json:"task_queue"`
	Unpolled bool   `json:"unpolled"`
	Warning  string `json:"warning"`
}

// Describe returns how the run stands now.
func (w *Workflow) Describe(ctx context.Context) (*Description, error) {
	var d Description
	if err := w.get(ctx, "", &d); err != nil {
		return nil, err
	}
	return &d, nil
}
