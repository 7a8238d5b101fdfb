// Package workflow is for writing workflows: Go functions that survive crashes
// and restarts, because the host can replay them from their history.
//
// A workflow is plain Go. It may use goroutines, channels, select, package
// time, contexts, maps and random numbers. It reaches the outside world only
// through activities. Register workflows in a main package, and compile that
// with `reprise build`.
//
// A call that works only in a workflow fails anywhere else with an [Error] of
// type "wrong_context". If it has no error to return, it panics with that one.
package workflow

import (
	"context"
	"errors"

	"github.com/reprise-engine/reprise/sdk/internal/codec"
	"github.com/reprise-engine/reprise/sdk/internal/guest"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// Ref refers to a workflow that takes In and returns Out.
type Ref[In, Out any] struct{ name string }

// Name returns the workflow's type. It is empty for the zero Ref.
func (r Ref[In, Out]) Name() string { return r.name }

// ended is set once the workflow's function has returned.
var ended bool

// Register makes fn the workflow of type name. Call it from init or in the
// declaration of a package variable. It panics if it is called later, or if
// the name is blank or taken.
//
// A start with no input gives fn the zero In, and one whose input does not fit
// is refused. Cancelling the run cancels fn's context. The run ends when fn
// returns, whatever its other goroutines are doing. An error fails the run. A
// panic blocks it, so that a mended module can resume it.
func Register[In, Out any](name string, fn func(context.Context, In) (Out, error)) Ref[In, Out] {
	guest.Must(guest.InInit, "workflow.Register")
	if fn == nil {
		panic("reprise: the function of workflow " + name + " is nil")
	}
	guest.Workflows.Add(name, func(args []byte) {
		ctx := guest.Enter(guest.InWorkflow)
		guest.Go(func() {
			var in In
			if err := codec.UnmarshalArgs(args, &in); err != nil {
				guest.Refuse(abi.ErrorInvalidInput, "the input does not fit workflow %q: %v", name, err)
				return
			}
			out, err := fn(ctx, in)
			finish(&out, err)
		})
	})
	guest.Warm[In]()
	guest.Warm[Out]()
	return Ref[In, Out]{name}
}

func finish(result any, err error) {
	ended = true
	if err == nil {
		guest.Complete(result)
		return
	}
	failure := guest.Failure(err)
	if errors.Is(err, context.Canceled) {
		failure.Type = abi.ErrorCancelled
	}
	guest.Fail(failure)
}

// enter begins each call that gives a command or waits.
func enter(ctx context.Context, call string) error {
	if err := guest.Require(guest.InWorkflow, call); err != nil {
		return err
	}
	if ended {
		// As when main returns. Given an error, a goroutine that tries again
		// would spin, and block a run that had finished.
		select {}
	}
	return guest.ContextError(ctx)
}
