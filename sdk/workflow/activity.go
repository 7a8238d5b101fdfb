package workflow

import (
	"context"
	"fmt"

	"github.com/reprise-engine/reprise/sdk/internal/codec"
	"github.com/reprise-engine/reprise/sdk/internal/guest"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// ActivityRef refers to an activity that takes In and returns Out. The zero
// value refers to none, and its Run fails.
type ActivityRef[In, Out any] struct {
	name   string
	remote bool
	// plainHead is the command's head when there are no options, encoded once.
	plainHead *guest.Head
}

// Activity makes fn an activity that runs in the sandbox. Call it in the
// declaration of a package variable or from init. It panics if it is called
// later, or if the name is blank or taken.
//
// fn runs at least once for each call of Run, in an instance apart from the
// workflow's, so the two share no variables. Its context is the one that
// package activity needs, and ends when the attempt is cancelled or is over.
// An error or a panic fails the attempt.
func Activity[In, Out any](name string, fn func(context.Context, In) (Out, error)) ActivityRef[In, Out] {
	guest.Must(guest.InInit, "workflow.Activity")
	if fn == nil {
		panic("reprise: the function of activity " + name + " is nil")
	}
	guest.Activities.Add(name, func(args []byte) { guest.BeginAttempt(&activityCall[In, Out]{name: name, fn: fn, args: args}) })
	return newActivityRef[In, Out](name, false)
}

// NativeActivity is [Activity] for code that needs a real machine: sockets, files, cgo or full speed.
// fn runs in the project's worker, which is this program compiled as usual, with worker.Main as its main.
// So fn is the code of whichever worker is running, and not that of the run's module.
//
// Callers cannot tell the two kinds apart, and open runs can be upgraded from one to the other.
func NativeActivity[In, Out any](name string, fn func(context.Context, In) (Out, error)) ActivityRef[In, Out] {
	// In the sandbox this is inlined, after which nothing refers to fn, and the linker leaves it out.
	if guest.InSandbox {
		return newNativeRef[In, Out](name, nil)
	}
	return newNativeRef[In, Out](name, guest.AsNative(name, fn))
}

//go:noinline
func newNativeRef[In, Out any](name string, fn guest.NativeFunc) ActivityRef[In, Out] {
	guest.Must(guest.InInit, "workflow.NativeActivity")
	guest.AddNative(name, fn)
	return newActivityRef[In, Out](name, false)
}

// activityCall holds all that one attempt needs, in one allocation.
type activityCall[In, Out any] struct {
	name string
	fn   func(context.Context, In) (Out, error)
	args []byte
	in   In
	out  Out
}

func (c *activityCall[In, Out]) Decode() error {
	if err := codec.UnmarshalArgs(c.args, &c.in); err != nil {
		return fmt.Errorf("the input does not fit activity %q: %w", c.name, err)
	}
	return nil
}

func (c *activityCall[In, Out]) Run(ctx context.Context) (_ any, err error) {
	c.out, err = c.fn(ctx, c.in)
	return &c.out, err
}

// RemoteActivity refers to an activity that a worker runs. See [Queue]. With no
// queue, it reaches a [NativeActivity] of that name. It panics if the name is blank.
func RemoteActivity[In, Out any](name string) ActivityRef[In, Out] {
	guest.CheckName("activity", name)
	return newActivityRef[In, Out](name, true)
}

func newActivityRef[In, Out any](name string, remote bool) ActivityRef[In, Out] {
	guest.Warm[In]()
	guest.Warm[Out]()
	head := guest.NewHead(&abi.Activity{Name: name, Remote: remote})
	return ActivityRef[In, Out]{name: name, remote: remote, plainHead: head}
}

// Name returns the activity's name.
func (a ActivityRef[In, Out]) Name() string { return a.name }

// Run has the activity tried until it succeeds or its options allow no more
// attempts, and returns its result or its last error, an [*Error]. To run
// several at once, call Run from several goroutines.
//
// If ctx has ended already, nothing is scheduled. If it ends later, Run asks
// the activity to stop and still waits for the outcome, which may be a
// success. If the activity did stop, the error matches ctx.Err.
func (a ActivityRef[In, Out]) Run(ctx context.Context, in In, opts ...Option) (Out, error) {
	var out Out
	if err := enter(ctx, "ActivityRef.Run"); err != nil {
		return out, err
	}
	if a.name == "" {
		return out, invalid("the ActivityRef is zero: make one with workflow.Activity, NativeActivity or RemoteActivity")
	}
	var head any = a.plainHead
	if len(opts) > 0 {
		kind := ownActivity
		if a.remote {
			kind = remoteActivity
		}
		s, err := applyOptions(kind, opts)
		if err != nil {
			return out, invalid("activity %q: %v", a.name, err)
		}
		head = &abi.Activity{Name: a.name, Remote: a.remote, Queue: s.queue, Policy: s.policy}
	}
	args, err := codec.MarshalArgs(&in)
	if err != nil {
		return out, invalid("the input of activity %q cannot be encoded: %v", a.name, err)
	}
	step, err := guest.StartStep(abi.FuncActivity, head, args)
	if err != nil {
		return out, err
	}
	return awaitResult[Out](ctx, step, "activity", a.name)
}
