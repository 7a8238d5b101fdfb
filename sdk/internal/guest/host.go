// Package guest is the Go side of the ABI, which the packages workflow and
// activity share: calls to the host, the event loop, steps and attempts.
//
// A module has one thread, and its goroutines take turns only where they
// block, so the state here needs no locks.
package guest

import (
	"fmt"

	"github.com/reprise-engine/reprise/sdk/internal/codec"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// A Head is encoded once, for many calls.
type Head struct{ encoded []byte }

// NewHead is for heads of strings, numbers and flags, which always encode.
func NewHead(head any) *Head {
	encoded, _ := codec.Marshal(head)
	return &Head{encoded}
}

// Call calls a host function and returns its reply. The head is nil for none,
// a *Head, or a value to encode. The host's error is an *Error.
func Call(fn abi.Func, head any, body []byte) ([]byte, error) {
	var encoded []byte
	switch h := head.(type) {
	case nil:
	case *Head:
		encoded = h.encoded
	default:
		var err error
		if encoded, err = codec.Marshal(head); err != nil {
			return nil, fmt.Errorf("encode the head of %s: %w", fn, err)
		}
	}
	n := callHost(fn, encoded, body)
	if n < 0 {
		err := DecodeError(readHost(int(-n)))
		if err.Type == abi.ErrorMismatch {
			Answer(whereAmI(), nil)
		}
		return nil, err
	}
	return readHost(int(n)), nil
}

// Complete ends the run or the attempt with a result, or with a failure that
// says why the result cannot be recorded.
func Complete(result any) {
	body, err := codec.Marshal(result)
	if err == nil {
		_, err = Call(abi.FuncComplete, nil, body)
	}
	if err != nil {
		failure := Failure(fmt.Errorf("the result cannot be recorded: %w", err))
		failure.NonRetryable = true
		Fail(failure)
	}
}

// Fail ends the run or the attempt with a failure.
func Fail(failure abi.Error) {
	report(abi.FuncFail, &failure, &failure)
}

// report calls fn with a head that holds the failure.
func report(fn abi.Func, head any, failure *abi.Error) {
	if _, err := Call(fn, head, nil); err != nil && failure.Details != nil {
		// Only the details can be malformed, and the failure matters more than they do.
		failure.Message += " (its details were dropped: " + err.Error() + ")"
		failure.Details = nil
		report(fn, head, failure)
	}
}

// Refuse turns down the start, the attempt or the read-only event.
func Refuse(errorType, format string, args ...any) {
	answered = true
	// If the host does not take the refusal, there is no one else to tell.
	_, _ = Call(abi.FuncRefuse, &abi.Error{Type: errorType, Message: fmt.Sprintf(format, args...)}, nil)
}
