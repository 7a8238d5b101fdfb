package api

import (
	"encoding/json"

	"github.com/reprise-engine/reprise/wasm/abi"
)

// Refusal is the reply to a request that failed. Some reasons bring further members.
type Refusal struct {
	// Reason is what to branch on. Message is for people, and Error repeats it.
	Reason  string `json:"reason"`
	Message string `json:"message"`
	Error   string `json:"error"`
	// Errors has the messages by the field that is at fault.
	Errors           map[string][]string `json:"errors,omitzero"`
	ValidationErrors any                 `json:"validation_errors,omitzero"`
	WorkflowID       *string             `json:"workflow_id,omitzero"`
	// RunID names the run that stood in the way.
	RunID           string     `json:"run_id,omitzero"`
	CommandStatus   string     `json:"command_status,omitzero"`
	Failure         *abi.Error `json:"failure,omitzero"`
	Outcome         string     `json:"outcome,omitzero"`
	UpdateStatus    string     `json:"update_status,omitzero"`
	RejectionReason string     `json:"rejection_reason,omitzero"`
	Accepted        *bool      `json:"accepted,omitzero"`
}

// WorkflowFrame has the members that every reply under /workflows has beside its own.
type WorkflowFrame struct {
	ControlPlane ControlPlane `json:"control_plane"`
}

// ControlPlane is the block without which Durable Workflow's command line rejects a reply.
type ControlPlane struct {
	Schema     string          `json:"schema"`
	Version    int             `json:"version"`
	Operation  string          `json:"operation"`
	WorkflowID string          `json:"workflow_id,omitzero"`
	Name       string          `json:"operation_name,omitzero"`
	NameField  string          `json:"operation_name_field,omitzero"`
	Contract   json.RawMessage `json:"contract" api:"object,encoded"`
}

// WorkerFrame has the members that every reply to a worker has beside its own.
// The reply to a report repeats the report's task and attempt.
type WorkerFrame struct {
	ProtocolVersion   string          `json:"protocol_version"`
	Capabilities      json.RawMessage `json:"server_capabilities" api:"object,encoded"`
	TaskID            string          `json:"task_id,omitzero"`
	ActivityAttemptID *string         `json:"activity_attempt_id,omitzero"`
	WorkflowAttempt   *int64          `json:"workflow_task_attempt,omitzero"`
	QueryTaskID       string          `json:"query_task_id,omitzero"`
	QueryAttempt      *int64          `json:"query_task_attempt,omitzero"`
	ValidationTaskID  string          `json:"update_validation_task_id,omitzero"`
	UpdateID          string          `json:"update_id,omitzero"`
	ValidationAttempt *int64          `json:"update_validation_attempt,omitzero"`
}

// Page is part of a list that comes in pages.
type Page struct {
	// Next, as the parameter next_page_token, gets the next page. The last has none.
	Next string `json:"next_page_token" api:"null"`
}

// RunRef names a run.
type RunRef struct {
	WorkflowID string `json:"workflow_id"`
	RunID      string `json:"run_id"`
}

// Changed names what a request has made, changed or removed.
type Changed struct {
	Name    string `json:"name"`
	Type    string `json:"type,omitzero"`
	Outcome string `json:"outcome,omitzero" enum:"created,deleted,revoked"`
}
