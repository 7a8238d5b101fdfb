package api

import (
	"encoding/json"
	"time"

	"github.com/reprise-engine/reprise/wasm/abi"
)

// ExchangeRequest hands in the outcomes of attempts, and takes new ones. Its values are plain JSON.
type ExchangeRequest struct {
	WorkerRef
	Queue Name `json:"task_queue" api:"required"`
	// RequestID gets a repeat the same tasks, so that a lost reply loses none. A repeat must say that it is one.
	RequestID Name `json:"poll_request_id" api:"required"`
	Repeat    bool `json:"repeat,omitzero"`
	// Room is the most tasks that the worker takes.
	Room int `json:"room"`
	// Timeout is how long to wait for a task. A request with outcomes waits only until they are recorded.
	Timeout  *float64  `json:"timeout_seconds,omitzero"`
	Lease    float64   `json:"lease_seconds,omitzero"`
	Outcomes []Outcome `json:"outcomes,omitzero"`
}

// Outcome is how an attempt ended: with an error, or else with a result.
type Outcome struct {
	TaskID    string          `json:"task_id" api:"required"`
	AttemptID string          `json:"activity_attempt_id" api:"required"`
	Result    json.RawMessage `json:"result,omitzero"`
	Error     *abi.Error      `json:"error,omitzero"`
	// Emitted says that the attempt has sent a chunk.
	Emitted bool `json:"emitted,omitzero"`
}

// ExchangeReply has the tasks, and what became of each outcome.
type ExchangeReply struct {
	Status   string           `json:"poll_status"`
	Tasks    []ExchangedTask  `json:"tasks"`
	Outcomes []OutcomeReceipt `json:"outcomes"`
}

// The statuses of an OutcomeReceipt.
const (
	OutcomeRecorded = "recorded"
	// OutcomeRefused is also the answer to a repeat of an outcome that was recorded.
	OutcomeRefused = "refused"
	// OutcomePending asks for the outcome again, in a new request.
	OutcomePending = "pending"
)

// OutcomeReceipt says what became of the outcome at the same place in the request.
type OutcomeReceipt struct {
	Status  string `json:"status" enum:"recorded,refused,pending"`
	Reason  string `json:"reason,omitzero"`
	Message string `json:"message,omitzero"`
}

// ExchangedTask is one attempt of an activity, leased to a worker.
type ExchangedTask struct {
	RunRef
	ID        string `json:"task_id"`
	AttemptID string `json:"activity_attempt_id"`
	// Key is the same for every attempt of a step.
	Key      string `json:"key"`
	Attempt  int64  `json:"attempt_number"`
	Activity string `json:"activity_type"`
	// Arguments is a list.
	Arguments json.RawMessage `json:"arguments" api:"encoded"`
	// Heartbeat has the details of an earlier attempt's last heartbeat.
	Heartbeat json.RawMessage `json:"heartbeat_details,omitzero"`
	// Env has the settings of the run's deployment, for a native activity.
	Env       map[string]string `json:"env,omitzero"`
	ExpiresAt time.Time         `json:"lease_expires_at"`
	// Deadline is when the attempt or its step times out.
	Deadline time.Time `json:"deadline,omitzero"`
}

// EmitRequest adds a chunk to an output stream of an attempt's workflow.
type EmitRequest struct {
	Report
	Stream Name            `json:"stream" api:"required"`
	Chunk  json.RawMessage `json:"chunk" api:"required"`
	// RequestID makes a repeat act once.
	RequestID Name `json:"request_id" api:"required"`
}

// EmitReply says that a chunk is stored.
type EmitReply struct {
	Recorded bool `json:"recorded"`
}
