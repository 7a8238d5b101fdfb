package api

import (
	"encoding/json"
	"time"

	"github.com/reprise-engine/reprise/wasm/abi"
)

// Run is one run of a workflow, as a list shows it.
type Run struct {
	WorkflowID string `json:"workflow_id"`
	RunID      string `json:"run_id"`
	// RunNumber counts the runs of the workflow ID from 1.
	RunNumber int64  `json:"run_number"`
	Type      string `json:"workflow_type"`
	// Status is running, blocked, completed, failed, cancelled or terminated.
	// Durable Workflow's clients may also be told pending or waiting.
	Status string `json:"status"`
	// StatusBucket is "running" for an open run, and otherwise "completed" or "failed".
	StatusBucket string `json:"status_bucket"`
	IsTerminal   bool   `json:"is_terminal"`
	// Module is the SHA-256 of the code that the run is pinned to.
	Module      string `json:"module" api:"null"`
	Queue       string `json:"task_queue" api:"null"`
	BusinessKey string `json:"business_key" api:"null"`
	// SearchAttributes is a JSON object, or null.
	SearchAttributes json.RawMessage `json:"search_attributes" api:"object,null"`
	StartedAt        time.Time       `json:"started_at"`
	// ClosedAt is nil while the run is open.
	ClosedAt *time.Time `json:"closed_at" api:"null"`
	// Damage names a damaged row of the run, once one has been found. An open run is then blocked.
	Damage string `json:"damage,omitempty"`
}

// ListedRun is a run in a list.
type ListedRun struct {
	Run
	// Build is that of the workers which run its code.
	Build string `json:"compatibility" api:"null"`
	// IsCurrentRun is given in the list of one workflow's runs.
	IsCurrentRun *bool `json:"is_current_run,omitzero"`
}

// RunList is a page of a namespace's runs, newest first.
type RunList struct {
	Page
	Runs  []ListedRun `json:"workflows"`
	Count int         `json:"workflow_count"`
}

// WorkflowRuns is a page of one workflow's runs, oldest first.
type WorkflowRuns struct {
	Page
	WorkflowID string      `json:"workflow_id"`
	Runs       []ListedRun `json:"runs"`
	Count      int         `json:"run_count"`
}

// Result is how a run stands after a start or a wait.
type Result struct {
	RunRef
	Status string `json:"status"`
	// Output is the result of a completed run.
	Output         json.RawMessage `json:"output,omitzero"`
	OutputEnvelope *Envelope       `json:"output_envelope,omitzero" api:"optional,null"`
	Failure        *abi.Error      `json:"failure,omitzero"`
	Blocked        *Blocked        `json:"blocked,omitzero"`
}

// ResultReply is the reply to a wait for a run.
type ResultReply struct {
	Result
	IsTerminal bool `json:"is_terminal"`
}

// Failure says why a run closed without a result.
type Failure struct {
	Type         string          `json:"type"`
	Message      string          `json:"message"`
	NonRetryable bool            `json:"non_retryable,omitempty"`
	Details      json.RawMessage `json:"details,omitempty"`
	Stack        string          `json:"stack,omitempty"`
}

// Blocked says why a run's code cannot go on.
type Blocked struct {
	// Kind is panic, trap, fuel, memory, stack, limit, mismatch or damaged.
	Kind   string `json:"kind"`
	Reason string `json:"reason"`
	Stack  string `json:"stack"`
}

// Event is one entry of a run's history.
type Event struct {
	// Sequence counts from 1.
	Sequence int64     `json:"sequence"`
	Type     string    `json:"event_type"`
	Time     time.Time `json:"timestamp"`
	// Payload is an object whose fields depend on Type.
	Payload json.RawMessage `json:"payload" api:"object,encoded"`
}

// History is a page of a run's events.
type History struct {
	RunRef
	Page
	Events []Event `json:"events"`
}

// Log is what a run's code has logged.
type Log struct {
	Lines []LogLine `json:"lines"`
	// Truncated means that there is more than the server sends.
	Truncated bool `json:"truncated"`
}

// LogLine is one line of a Log.
type LogLine struct {
	// Sequence and Time are those of the event that the code was handling.
	Sequence int64     `json:"sequence"`
	Time     time.Time `json:"timestamp"`
	Text     string    `json:"text"`
}

// RunLog is a Log with its run.
type RunLog struct {
	RunRef
	Log
}

// DeletedRuns counts the runs that a deletion has removed.
type DeletedRuns struct {
	WorkflowID string `json:"workflow_id"`
	Count      int    `json:"run_count"`
}

// RunStack is where a run's code waits, or was blocked.
type RunStack struct {
	RunRef
	Stack string `json:"stack"`
}
