package workflow

import "github.com/reprise-engine/reprise/sdk/internal/guest"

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
// out of memory has the type "crashed".
type Error = guest.Error
