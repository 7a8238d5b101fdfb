package guest

import (
	"fmt"

	"github.com/reprise-engine/reprise/sdk/internal/codec"
	"github.com/reprise-engine/reprise/wasm/abi"
)

var (
	readOnly, answered bool

	errHandlerWaits = &Error{Type: abi.ErrorReadOnly, Message: "the handler is waiting, which a query or a validator may not do", NonRetryable: true}
)

// ReadOnly reports whether the event in hand is for a copy of the guest.
func ReadOnly() bool { return readOnly }

// Answered reports whether a read-only event has had its answer or its refusal.
func Answered() bool { return answered }

// Answer gives the outcome of a read-only event, unless it has one.
func Answer(result any, err error) {
	if !answered {
		respond(abi.FuncAnswer, 0, result, err)
		answered = true
	}
}

// FinishUpdate gives the outcome of an update.
func FinishUpdate(update int64, result any, err error) {
	respond(abi.FuncFinishUpdate, update, result, err)
}

func respond(fn abi.Func, update int64, result any, err error) {
	if err == nil {
		var body []byte
		if body, err = codec.Marshal(result); err == nil {
			_, err = Call(fn, &abi.Answer{Update: update}, body)
		}
		if err == nil {
			return
		}
		err = fmt.Errorf("the result cannot be encoded: %w", err)
	}
	failure := Failure(err)
	report(fn, &abi.Answer{Update: update, Error: &failure}, &failure)
}
