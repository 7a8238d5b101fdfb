package worker

import (
	"errors"

	"github.com/reprise-engine/reprise/sdk/internal/guest"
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
