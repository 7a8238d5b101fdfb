package abi

import "encoding/json"

// Error is a failure as it crosses the ABI and as history records it.
type Error struct {
	Type         string          `json:"type,omitempty"`
	Message      string          `json:"message"`
	NonRetryable bool            `json:"non_retryable,omitempty"`
	Details      json.RawMessage `json:"details,omitempty"`
	Stack        string          `json:"stack,omitempty"`
	// Step, in a workflow's failure, is the failed step that caused it, if one did.
	Step int64 `json:"step,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// The types of error that the host gives or looks for.
const (
	// ErrorCancelled ends a step or a run that was cancelled.
	ErrorCancelled = "cancelled"
	// ErrorTimeout ends an attempt or a step that ran out of time.
	ErrorTimeout = "timeout"
	// ErrorCrashed ends an attempt that panicked, trapped or ran out of memory.
	ErrorCrashed = "crashed"
	// ErrorLimit ends an attempt whose result is over a limit.
	ErrorLimit = "limit_exceeded"
	// ErrorInvalid answers a call whose head or body makes no sense.
	ErrorInvalid = "invalid_argument"
	// ErrorWrongContext answers a workflow's function in an activity, and the reverse.
	ErrorWrongContext = "wrong_context"
	// ErrorClosed answers a command that comes after the run has ended.
	ErrorClosed = "closed"
	// ErrorReadOnly answers a command during a query or a validation.
	ErrorReadOnly = "read_only"
	// ErrorConflict answers a send whose key was used before, with other content.
	ErrorConflict = "conflict"
	// ErrorMismatch answers a command that is not the one in the history. The
	// guest may say where it is, with FuncAnswer, and is then stopped.
	ErrorMismatch = "mismatch"
	// ErrorTerminated ends the step of a child that was terminated.
	ErrorTerminated = "terminated"
	// ErrorNotAllowed answers a request for a host or secret that the deploy did not name.
	ErrorNotAllowed = "not_allowed"
	// ErrorNotFound answers a request for a secret that is not set.
	ErrorNotFound = "not_found"
	// ErrorHTTP ends an HTTP step that got no response.
	ErrorHTTP = "http"

	// ErrorUnknownName refuses an event for which the guest has no code.
	ErrorUnknownName = "unknown_name"
	// ErrorInvalidInput refuses an event whose arguments do not fit.
	ErrorInvalidInput = "invalid_input"
)
