package api

import (
	"encoding/json"
	"time"
)

// Report is what every request about a task may carry. It needs the attempt of its kind of task.
type Report struct {
	Owner             Name   `json:"lease_owner" api:"required"`
	WorkflowAttempt   int64  `json:"workflow_task_attempt,omitzero"`
	ActivityAttempt   string `json:"activity_attempt_id,omitzero"`
	QueryAttempt      int64  `json:"query_task_attempt,omitzero"`
	ValidationAttempt int64  `json:"update_validation_attempt,omitzero"`
	// Result is an Avro envelope, or plain JSON.
	Result  json.RawMessage    `json:"result,omitzero"`
	Failure Loose[TaskFailure] `json:"failure,omitzero"`
}

// Common returns r, for the requests that embed it.
func (r *Report) Common() *Report { return r }

// TaskFailure is the error of a worker's code.
type TaskFailure struct {
	Message      string          `json:"message"`
	Type         string          `json:"type,omitzero"`
	Reason       string          `json:"reason,omitzero"`
	Stack        string          `json:"stack_trace,omitzero"`
	Class        string          `json:"class,omitzero"`
	Code         json.RawMessage `json:"code,omitzero"`
	NonRetryable bool            `json:"non_retryable"`
	Details      json.RawMessage `json:"details,omitzero"`
	Errors       json.RawMessage `json:"validation_errors,omitzero"`
}

// ReportReply says what became of a report on an activity or a workflow task.
type ReportReply struct {
	Outcome    string `json:"outcome"`
	Recorded   bool   `json:"recorded"`
	Reason     string `json:"reason" api:"null"`
	NextTaskID string `json:"next_task_id" api:"null"`
}

// ActivityHeartbeat renews an attempt's lease. Unless RenewOnly is set, it is the activity's heartbeat too.
type ActivityHeartbeat struct {
	Report
	Details   json.RawMessage `json:"details,omitzero"`
	RenewOnly bool            `json:"renew_only,omitzero"`
}

// ActivityHeartbeatReply says whether an attempt should go on. The statuses are given once its run has closed.
type ActivityHeartbeatReply struct {
	CanContinue     bool      `json:"can_continue"`
	CancelRequested *bool     `json:"cancel_requested,omitzero"`
	Recorded        bool      `json:"heartbeat_recorded"`
	Reason          string    `json:"reason" api:"null"`
	Owner           string    `json:"lease_owner"`
	ExpiresAt       time.Time `json:"lease_expires_at" api:"null"`
	LastHeartbeatAt time.Time `json:"last_heartbeat_at" api:"null"`
	StopReason      string    `json:"stop_reason,omitzero"`
	RunStatus       string    `json:"run_status,omitzero"`
	TaskStatus      string    `json:"task_status,omitzero"`
}

// Decision has the commands with which a worker answers a workflow task.
type Decision struct {
	Report
	// Commands each have a type, and the members of that type.
	Commands []map[string]json.RawMessage `json:"commands" api:"required"`
	Cursors  []StreamPosition             `json:"message_stream_cursors"`
	Waits    []StreamPosition             `json:"message_stream_waits"`
}

// StreamPosition says how far a run has read a stream, or after which message it waits.
type StreamPosition struct {
	Stream  Name  `json:"stream_name" api:"required"`
	Through int64 `json:"through_position"`
	After   int64 `json:"after_position"`
}

// DecisionReply says how a run stands after a workflow task.
type DecisionReply struct {
	ReportReply
	RunID     string   `json:"run_id"`
	RunStatus string   `json:"run_status"`
	Created   []string `json:"created_task_ids" api:"null"`
}

// RenewedLease is the reply to a workflow task's heartbeat.
type RenewedLease struct {
	Renewed    bool      `json:"renewed"`
	Reason     string    `json:"reason" api:"null"`
	Owner      string    `json:"lease_owner"`
	ExpiresAt  time.Time `json:"lease_expires_at"`
	RunStatus  string    `json:"run_status"`
	TaskStatus string    `json:"task_status"`
}

// TaskHistoryRequest asks for the next page of a task's history.
type TaskHistoryRequest struct {
	Report
	Token    string `json:"next_history_page_token" api:"required"`
	PageSize int    `json:"history_page_size"`
}

// QueryAnswer has a query's result, as JSON or in an Envelope.
type QueryAnswer struct {
	Report
	Envelope json.RawMessage `json:"result_envelope"`
}

// AnswerReply says what became of the answer to a query or a validation. Status is the HTTP status.
type AnswerReply struct {
	Outcome string `json:"outcome" enum:"completed,failed,approved,rejected"`
	Reason  string `json:"reason" api:"null"`
	Status  int    `json:"status"`
}
