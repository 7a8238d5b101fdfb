package api

import (
	"encoding/json"

	"github.com/reprise-engine/reprise/wasm/abi"
)

// Command is what every request to a run may carry.
type Command struct {
	// RequestID makes the request act once, however often it is sent.
	RequestID Name `json:"request_id"`
	// Input is the list of arguments, or an Avro envelope of it.
	Input json.RawMessage `json:"input" api:"array,object"`
	// Observability is ignored. Traces come from the header traceparent.
	Observability json.RawMessage `json:"observability_context,omitempty"`
}

// Common returns c, for the requests that embed it.
func (c *Command) Common() *Command { return c }

// Acceptance says that a run has accepted a command.
type Acceptance struct {
	WorkflowID    string `json:"workflow_id"`
	CommandID     string `json:"command_id" api:"null"`
	CommandStatus string `json:"command_status"`
	Outcome       string `json:"outcome" api:"null"`
	Reason        string `json:"reason" api:"null"`
}

// Receipt is an Acceptance with its run.
type Receipt struct {
	Acceptance
	RunID string `json:"run_id" api:"null"`
}

// StartRequest opens a run.
type StartRequest struct {
	Command
	WorkflowID       *Name           `json:"workflow_id"`
	Type             Name            `json:"workflow_type" api:"required"`
	Queue            Name            `json:"task_queue"`
	Build            Name            `json:"build_id"`
	Compatibility    Name            `json:"compatibility"`
	Policy           string          `json:"duplicate_policy" enum:"fail,use-existing,reuse-closed,reuse-failed,terminate-existing"`
	RunTimeout       float64         `json:"run_timeout_seconds"`
	ExecutionTimeout float64         `json:"execution_timeout_seconds"`
	BusinessKey      Name            `json:"business_key"`
	Memo             json.RawMessage `json:"memo" api:"object"`
	SearchAttributes json.RawMessage `json:"search_attributes" api:"object"`

	// Priority, FairnessKey and FairnessWeight have no effect. Durable Workflow's clients may send them.
	Priority       json.RawMessage `json:"priority,omitempty"`
	FairnessKey    json.RawMessage `json:"fairness_key,omitempty"`
	FairnessWeight json.RawMessage `json:"fairness_weight,omitempty"`
}

// StartReply names the run of a start. It has the run's result if that came within the wait.
type StartReply struct {
	Result
	Type         string `json:"workflow_type"`
	Namespace    string `json:"namespace"`
	PayloadCodec string `json:"payload_codec" enum:"json,avro"`
	Outcome      string `json:"outcome" enum:"started_new,returned_existing_active"`
}

// SignalRequest sends a signal.
type SignalRequest struct {
	Command
	// Start opens a run if none is open.
	Start *StartRequest `json:"start"`
}

// SignalReceipt says what became of a signal.
type SignalReceipt struct {
	RunID string `json:"run_id" api:"null"`
	// Started means that the signal began the run.
	Started bool `json:"started"`
	// Warning is set if the signal is kept unread, since the run has not asked for
	// signals of its name. Listening then has the names that it has asked for.
	Warning   string   `json:"warning" api:"optional"`
	Listening []string `json:"listening" api:"optional"`
}

// SignalReply is the reply to a signal.
type SignalReply struct {
	Acceptance
	SignalReceipt
	Name string `json:"signal_name"`
}

// StopRequest cancels or terminates a run.
type StopRequest struct {
	Command
	Reason string `json:"reason"`
}

// RedriveRequest takes a failed run up again.
type RedriveRequest struct {
	Command
	// FromStep counts from 1. The default is the step that failed.
	FromStep *int64 `json:"from_step"`
	DryRun   bool   `json:"dry_run"`
}

// RedriveReply names the new run, and the first step that it makes anew.
type RedriveReply struct {
	Receipt
	Step int64 `json:"resume_step_sequence"`
}

// RetryRequest ends the pause before the next attempt of the activity at a Step, or of all activities.
type RetryRequest struct {
	Command
	Step int64 `json:"step"`
}

// RetryReply counts the activities that were pausing.
type RetryReply struct {
	Receipt
	Activities int64 `json:"activities"`
}

// QueryRequest asks a query handler.
type QueryRequest struct {
	Command
	// At asks the run as it stood after the event with that sequence number.
	At *int64 `json:"at_sequence"`
}

// QueryReply has a query's answer.
type QueryReply struct {
	RunRef
	Name     string          `json:"query_name"`
	Result   json.RawMessage `json:"result"`
	Envelope *Envelope       `json:"result_envelope,omitzero" api:"optional,null"`
}

// UpdateRequest calls an update handler.
type UpdateRequest struct {
	Command
	WaitFor string   `json:"wait_for" enum:"accepted,completed"`
	Timeout *float64 `json:"wait_timeout_seconds"`
	DryRun  bool     `json:"dry_run"`
}

// UpdateState is how an update stands.
type UpdateState struct {
	Receipt
	ID             string          `json:"update_id"`
	Status         string          `json:"update_status" enum:"accepted,completed,failed"`
	WaitFor        string          `json:"wait_for"`
	WaitTimedOut   bool            `json:"wait_timed_out"`
	Result         json.RawMessage `json:"result,omitzero"`
	Envelope       *Envelope       `json:"result_envelope,omitzero" api:"optional,null"`
	Blocked        *Blocked        `json:"blocked,omitzero"`
	Failure        *abi.Error      `json:"failure,omitzero"`
	FailureMessage *string         `json:"failure_message,omitzero"`
	Message        *string         `json:"message,omitzero"`
}
