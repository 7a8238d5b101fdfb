package abi

import "encoding/json"

// Manifest is a guest's answer to KindDescribe.
type Manifest struct {
	Workflows  []string `json:"workflows"`
	Activities []string `json:"activities"`
	// NativeActivities are called as the others are, but their code is in the project's worker.
	NativeActivities []string `json:"native_activities,omitempty"`
}

// NativeQueue is the task queue of native activities.
const NativeQueue = "native"

// Activity is the head of FuncActivity. Fields that are zero take the host's defaults.
type Activity struct {
	Name string `json:"name"`
	// Remote runs the activity on a worker of Queue instead of in the sandbox.
	Remote bool   `json:"remote,omitempty"`
	Queue  string `json:"queue,omitempty"`
	Policy
}

// Policy says how often and for how long an activity is tried.
type Policy struct {
	// MaxAttempts is -1 for no limit.
	MaxAttempts        int64    `json:"max_attempts,omitempty"`
	FirstBackoffMS     int64    `json:"first_backoff_ms,omitempty"`
	LongestBackoffMS   int64    `json:"longest_backoff_ms,omitempty"`
	AttemptTimeoutMS   int64    `json:"attempt_timeout_ms,omitempty"`
	TotalTimeoutMS     int64    `json:"total_timeout_ms,omitempty"`
	HeartbeatTimeoutMS int64    `json:"heartbeat_timeout_ms,omitempty"`
	NonRetryableTypes  []string `json:"non_retryable_types,omitempty"`
}

// Step is the head of the functions that refer to an earlier step.
type Step struct {
	Step int64 `json:"step"`
}

// Name is the head of FuncSecret, FuncEmit and FuncPatched.
type Name struct {
	Name string `json:"name"`
}

// Backlog is the head of FuncBacklog.
type Backlog struct {
	// Signals counts those that were delivered and that the workflow has not read.
	Signals int64 `json:"signals"`
	// Bytes is the size of their arguments.
	Bytes int64 `json:"bytes"`
	// Listening names the signals that the workflow's code has asked for.
	Listening []string `json:"listening,omitempty"`
	// Unread counts the unread signals by name: each name in Listening that has
	// any, and up to MaxReported others. A guest that does not count them leaves it out.
	Unread map[string]int64 `json:"unread,omitempty"`
	// Skipped has the signals that were dropped as they did not fit, for the first MaxReported names.
	Skipped []SkippedSignals `json:"skipped,omitempty"`
	// Warnings are up to MaxReported sentences about faults of the code that do not stop the run.
	Warnings []string `json:"warnings,omitempty"`
}

// MaxReported bounds each list of a Backlog, which the host keeps in the workflow's row.
const MaxReported = 32

// SkippedSignals counts the signals of one name that did not fit their listener.
type SkippedSignals struct {
	Name  string `json:"name"`
	Count int64  `json:"count"`
	// Reason says what was wrong with the last.
	Reason string `json:"reason"`
}

// RunInfo is the reply to FuncInfo in a workflow.
type RunInfo struct {
	Namespace    string `json:"namespace"`
	WorkflowID   string `json:"workflow_id"`
	RunID        string `json:"run_id"`
	WorkflowType string `json:"workflow_type"`
	// HistoryEvents is the number of the event in hand.
	HistoryEvents    int64 `json:"history_events"`
	HistoryNearLimit bool  `json:"history_near_limit"`
}

// AttemptInfo is the reply to FuncInfo in an activity.
type AttemptInfo struct {
	WorkflowID string `json:"workflow_id"`
	RunID      string `json:"run_id"`
	// Key is the same on every attempt of a step, and differs between steps.
	Key     string            `json:"key"`
	Attempt int64             `json:"attempt"`
	Env     map[string]string `json:"env,omitempty"`
	// Heartbeat is the last heartbeat of an earlier attempt.
	Heartbeat json.RawMessage `json:"heartbeat,omitempty"`
}
