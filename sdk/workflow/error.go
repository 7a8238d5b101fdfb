package workflow

import (
	"fmt"

	"github.com/reprise-engine/reprise/sdk/internal/guest"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// Error is the one error type that crosses history. Find it with errors.As.
// Its fields are:
//
//	Type         string          // for callers to branch on; may be empty
//	Message      string
//	NonRetryable bool            // returned by an activity, it stops the retries
//	Details      json.RawMessage // any JSON value, or nil
//
// Any other error crosses as an *Error that has only its text. One that wraps
// an *Error keeps its own whole text, and the rest of the wrapped one.
//
// The types "cancelled" and "timeout" match context.Canceled and
// context.DeadlineExceeded with errors.Is. An activity that panicked or ran
// out of memory has the type "crashed", and a child that was terminated has the
// type "terminated".
//
// The error of a failed step remembers that step. Return it from the workflow,
// or wrap it with %w, and a redrive resumes there.
type Error = guest.Error

// ErrReadOnly is what a query's handler or an update's validator gets from any
// call that would change the run or wait. Test for it with errors.Is.
var ErrReadOnly = guest.ErrReadOnly

func invalid(format string, args ...any) error {
	return &Error{Type: abi.ErrorInvalid, Message: fmt.Sprintf(format, args...), NonRetryable: true}
}
