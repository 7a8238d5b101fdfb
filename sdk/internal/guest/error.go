package guest

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/reprise-engine/reprise/sdk/internal/codec"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// Error is known to users as workflow.Error, where it is documented.
type Error struct {
	Type         string
	Message      string
	NonRetryable bool
	Details      json.RawMessage

	// step is the step of this run that failed with the error, if one did.
	step int64
}

// ErrReadOnly is known to users as workflow.ErrReadOnly.
var ErrReadOnly error = &Error{
	Type: abi.ErrorReadOnly, Message: "a query or a validator may neither change the run nor wait", NonRetryable: true,
}

// Error returns the message, or the type if there is no message.
func (e *Error) Error() string {
	if e.Message == "" {
		return e.Type
	}
	return e.Message
}

// Is matches the types cancelled and timeout with the errors of package
// context, and read_only with ErrReadOnly.
func (e *Error) Is(target error) bool {
	return e.Type == abi.ErrorCancelled && target == context.Canceled ||
		e.Type == abi.ErrorTimeout && target == context.DeadlineExceeded ||
		e.Type == abi.ErrorReadOnly && target == ErrReadOnly
}

// FailedStep returns the first step whose error err wraps, or 0.
func FailedStep(err error) int64 {
	switch err := err.(type) { //nolint:errorlint // errors.As would stop at an *Error that has no step.
	case *Error:
		if err != nil {
			return err.step
		}
	case interface{ Unwrap() error }:
		return FailedStep(err.Unwrap())
	case interface{ Unwrap() []error }:
		for _, inner := range err.Unwrap() {
			if step := FailedStep(inner); step != 0 {
				return step
			}
		}
	}
	return 0
}

// DecodeError reads an error that the host sent.
func DecodeError(data []byte) *Error {
	var e abi.Error
	if err := codec.Unmarshal(data, &e); err != nil {
		return &Error{Message: string(data)}
	}
	// Only another deploy can allow what this one does not.
	final := e.NonRetryable || e.Type == abi.ErrorNotAllowed
	return &Error{Type: e.Type, Message: e.Message, NonRetryable: final, Details: e.Details}
}

// Failure gives err the form in which it crosses the ABI: its whole text, and
// the rest from the first *Error that it wraps.
func Failure(err error) abi.Error {
	failure := abi.Error{Message: err.Error()}
	if e, ok := errors.AsType[*Error](err); ok {
		failure.Type, failure.NonRetryable = e.Type, e.NonRetryable
		if len(e.Details) > 0 {
			failure.Details = e.Details
		}
	} else if errors.Is(err, context.DeadlineExceeded) {
		failure.Type = abi.ErrorTimeout
	}
	return failure
}

// ContextError returns nil, or an *Error that matches ctx.Err.
func ContextError(ctx context.Context) error {
	switch err := ctx.Err(); err {
	case nil:
		return nil
	case context.DeadlineExceeded:
		return &Error{Type: abi.ErrorTimeout, Message: err.Error()}
	default:
		return &Error{Type: abi.ErrorCancelled, Message: err.Error()}
	}
}
