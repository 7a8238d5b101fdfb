// Package workflow is for writing workflows: Go functions that survive crashes
// and restarts, because the host can replay them from their history.
//
// A workflow is plain Go. It may use goroutines, channels, select, package
// time, contexts, maps and random numbers. It reaches the outside world only
// through activities, children, signals and messages. Register workflows in a
// main package, and compile that with `reprise build`.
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

// Ref refers to a workflow that takes In and returns Out. The zero value refers
// to none, and cannot be run.
type Ref[In, Out any] struct{ name string }

// Name returns the workflow's type. It is empty for the zero Ref.
func (r Ref[In, Out]) Name() string { return r.name }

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
		run.ctx, run.firstEvent, guest.Workflow = guest.Enter(guest.InWorkflow), guest.Events(), fn
		guest.Go(func() {
			var in In
			if err := codec.UnmarshalArgs(args, &in); err != nil {
				guest.Refuse(abi.ErrorInvalidInput, "the input does not fit workflow %q: %v", name, err)
				return
			}
			out, err := fn(run.ctx, in)
			finish(&out, err)
		})
	})
	guest.Warm[In]()
	guest.Warm[Out]()
	return Ref[In, Out]{name}
}

// Remote refers to a workflow of another module, or of a worker. It panics if
// the name is blank.
func Remote[In, Out any](name string) Ref[In, Out] {
	guest.CheckName("workflow", name)
	guest.Warm[In]()
	guest.Warm[Out]()
	return Ref[In, Out]{name}
}

func finish(result any, err error) {
	if next, ok := errors.AsType[*continuation](err); ok {
		if err = next.begin(); err == nil {
			return
		}
	}
	run.ended = true
	if err == nil {
		guest.Complete(result)
		return
	}
	failure := guest.Failure(err)
	failure.Step = guest.FailedStep(err)
	if errors.Is(err, context.Canceled) {
		failure.Type = abi.ErrorCancelled
	}
	guest.Fail(failure)
}
