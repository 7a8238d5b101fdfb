package api

import (
	"encoding/json"
	"time"
)

// PollRequest waits for a task.
type PollRequest struct {
	WorkerRef
	Queue Name `json:"task_queue" api:"required"`
	Build Name `json:"build_id,omitzero"`
	// RequestID gets a repeat the same answer, so that a lost reply loses no task.
	RequestID Name     `json:"poll_request_id,omitzero"`
	Timeout   *float64 `json:"timeout_seconds,omitzero"`
	Lease     float64  `json:"lease_seconds,omitzero"`
	// Kinds lets a poll for workflow tasks take update_validation tasks too.
	Kinds    []string `json:"task_kinds,omitzero"`
	PageSize int      `json:"history_page_size,omitzero"`
}

// PollReply has a task, unless none came in time.
type PollReply[T any] struct {
	Task   *T     `json:"task"`
	Status string `json:"poll_status"`
}

// Task is what all kinds of task have.
type Task struct {
	RunRef
	Queue        string    `json:"task_queue"`
	PayloadCodec string    `json:"payload_codec"`
	Owner        string    `json:"lease_owner"`
	ExpiresAt    time.Time `json:"lease_expires_at"`
}

// ActivityTask is one attempt of an activity, leased to a worker.
type ActivityTask struct {
	Task
	ID        string `json:"task_id"`
	AttemptID string `json:"activity_attempt_id"`
	// Key is the same for every attempt of a step.
	Key              string          `json:"activity_execution_id"`
	Attempt          int             `json:"attempt_number"`
	Activity         string          `json:"activity_type"`
	Arguments        Envelope        `json:"arguments" api:"null"`
	HeartbeatDetails json.RawMessage `json:"heartbeat_details"`
	RetryPolicy      struct {
		MaxAttempts int64 `json:"max_attempts"`
	} `json:"retry_policy"`
	Deadlines struct {
		StartToClose    time.Time `json:"start_to_close" api:"null"`
		Heartbeat       time.Time `json:"heartbeat" api:"null"`
		ScheduleToClose time.Time `json:"schedule_to_close" api:"null"`
	} `json:"deadlines"`
}

// RunTask has a worker run a workflow's code: to go on, to answer a query, or to validate an update.
// It has only the members that apply to its Kind.
type RunTask struct {
	Task
	TaskHistory
	Kind         string `json:"task_kind"`
	Type         string `json:"workflow_type"`
	Build        string `json:"compatibility" api:"null"`
	RunStatus    string `json:"run_status"`
	LastSequence int64  `json:"last_history_sequence"`

	ID               string    `json:"task_id,omitzero"`
	Attempt          int64     `json:"workflow_task_attempt,omitzero"`
	Arguments        *Envelope `json:"arguments,omitzero" api:"optional,null"`
	WorkflowUpdateID *string   `json:"workflow_update_id,omitzero" api:"optional,null"`

	QueryTaskID    string    `json:"query_task_id,omitzero"`
	QueryAttempt   int64     `json:"query_task_attempt,omitzero"`
	QueryName      string    `json:"query_name,omitzero"`
	QueryArguments *Envelope `json:"query_arguments,omitzero" api:"optional,null"`

	ValidationTaskID  string    `json:"update_validation_task_id,omitzero"`
	ValidationAttempt int64     `json:"update_validation_attempt,omitzero"`
	UpdateID          string    `json:"update_id,omitzero"`
	UpdateName        string    `json:"update_name,omitzero"`
	UpdateArguments   *Envelope `json:"update_arguments,omitzero" api:"optional,null"`

	WorkflowArguments *Envelope `json:"workflow_arguments,omitzero" api:"optional,null"`
	// HistoryExport is always null.
	HistoryExport json.RawMessage `json:"history_export,omitzero"`
}

// TaskHistory is a page of the history that a worker replays.
type TaskHistory struct {
	Events []TaskEvent `json:"history_events"`
	Total  int64       `json:"total_history_events"`
	Next   string      `json:"next_history_page_token" api:"null"`
}

// TaskEvent is an event as a worker replays it.
type TaskEvent struct {
	ID       string    `json:"id"`
	Sequence int64     `json:"sequence"`
	Type     string    `json:"event_type"`
	Time     time.Time `json:"recorded_at"`
	// Payload is an object whose members depend on Type.
	Payload json.RawMessage `json:"payload" api:"object,encoded"`
}
