package guest

import (
	"context"

	"github.com/reprise-engine/reprise/wasm/abi"
)

// Place is where code is running.
type Place uint8

// The places.
const (
	InInit Place = iota
	InWorkflow
	InActivity
)

// String is worded to fit in a message.
func (p Place) String() string {
	return [...]string{"during the module's initialisation", "in a workflow", "in an activity"}[p]
}

var (
	place = InInit
	// cancel ends the context of the run or the attempt.
	cancel context.CancelCauseFunc
)

func init() {
	Handle(abi.KindCancel, func(e abi.Event) {
		if cancel == nil {
			return
		}
		reason := &Error{Type: abi.ErrorCancelled}
		if len(e.Body) > 0 {
			reason = DecodeError(e.Body)
		}
		cancel(reason)
	})
}

// Enter begins a run or an attempt, and returns the context that a cancel event ends.
func Enter(p Place) context.Context {
	var ctx context.Context
	place = p
	ctx, cancel = context.WithCancelCause(context.Background())
	return ctx
}

// Require returns an error that names the call unless the code is running in p.
func Require(p Place, call string) error {
	if place == p {
		return nil
	}
	here := place.String()
	if !InSandbox {
		here = "outside the sandbox; run the module with `reprise run`"
	}
	return wrongPlace(call + " works only " + p.String() + ", but was called " + here)
}

// Must is Require for calls that cannot return an error. It panics.
func Must(p Place, call string) {
	if err := Require(p, call); err != nil {
		panic(err)
	}
}

func wrongPlace(message string) error {
	return &Error{Type: abi.ErrorWrongContext, Message: message, NonRetryable: true}
}

// Started reports whether the instance has been given a run or an attempt.
func Started() bool { return place != InInit }
