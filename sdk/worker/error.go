package worker

import (
	"errors"
	"fmt"

	"github.com/reprise-engine/reprise/sdk/internal/guest"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// Error is an activity's error as the workflow gets it, and the same type as
// workflow.Error. Return one, or wrap one, to set these fields:
//
//	Type         string          // for callers to branch on; may be empty
//	Message      string
//	NonRetryable bool            // stops the retries
//	Details      json.RawMessage // any JSON value, or nil
//
// Any other error crosses with only its text. A panic has the type "crashed".
type Error = guest.Error

// ErrReplaced is matched by the error of [Worker.Run] when another process has
// registered with the worker's ID.
var ErrReplaced = errors.New("another process has taken over the ID: give each worker its own, or none")

// Why an attempt's context ends early.
var (
	errCancelled = errors.New("the activity was asked to stop")
	errLeaseLost = errors.New("the attempt has lost its lease")
	errShutDown  = errors.New("the worker is shutting down")
)

// final is an error that another attempt would only repeat.
func final(errorType string, err error) error {
	return &Error{Type: errorType, Message: err.Error(), NonRetryable: true}
}

func unsendable(err error) error {
	return final(abi.ErrorInvalid, fmt.Errorf("the result cannot be recorded: %w", err))
}
