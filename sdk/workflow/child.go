package workflow

import (
	"context"

	"github.com/reprise-engine/reprise/sdk/internal/codec"
	"github.com/reprise-engine/reprise/sdk/internal/guest"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// Child is a child workflow that has started. It works only in the run that
// started it.
type Child[Out any] struct {
	WorkflowID string
	// RunID is the child's first run.
	RunID string

	name string
	step *guest.Step
}

// Run starts the workflow as a child, and returns its result or its error, an
// [*Error]. It waits across the child's continuing as new. To run several at
// once, call Run from several goroutines.
//
// If ctx has ended already, nothing is started. If it ends later, Run cancels
// the child and still waits for the outcome, which may be a success.
func (r Ref[In, Out]) Run(ctx context.Context, in In, opts ...Option) (Out, error) {
	step, err := startChild(ctx, "Ref.Run", r.name, &in, opts)
	if err != nil {
		return *new(Out), err
	}
	return awaitResult[Out](ctx, step, "child", r.name)
}

// Start starts the workflow as a child, and waits only until it has started.
// From then on ctx has no hold on the child. If ctx ends sooner, Start returns
// its error and cancels the child, which no one could wait for.
func (r Ref[In, Out]) Start(ctx context.Context, in In, opts ...Option) (Child[Out], error) {
	step, err := startChild(ctx, "Ref.Start", r.name, &in, opts)
	if err != nil {
		return Child[Out]{}, err
	}
	var body []byte
	started := make(chan struct{})
	step.OnStart = func(b []byte) {
		// A redrive may start the child again, under the same step.
		body, step.OnStart = b, nil
		close(started)
	}
	select {
	case <-started:
	case <-step.Done:
	case <-ctx.Done():
	}
	var ids abi.ChildStarted
	switch {
	case body != nil:
		if err := codec.Unmarshal(body, &ids); err != nil {
			return Child[Out]{}, invalid("the host did not describe child %q: %v", r.name, err)
		}
	case step.Open():
		stopStep(step)
		return Child[Out]{}, guest.ContextError(ctx)
	case step.Err != nil:
		return Child[Out]{}, step.Err
	}
	return Child[Out]{WorkflowID: ids.WorkflowID, RunID: ids.RunID, name: r.name, step: step}, nil
}

func startChild(ctx context.Context, call, name string, in any, opts []Option) (*guest.Step, error) {
	if err := enter(ctx, call); err != nil {
		return nil, err
	}
	if name == "" {
		return nil, invalid("the Ref is zero: make one with workflow.Register or workflow.Remote")
	}
	s, err := applyOptions(childWorkflow, opts)
	if err != nil {
		return nil, invalid("child %q: %v", name, err)
	}
	args, err := codec.MarshalArgs(in)
	if err != nil {
		return nil, invalid("the input of child %q cannot be encoded: %v", name, err)
	}
	return guest.StartStep(abi.FuncChild, &abi.Child{WorkflowType: name, WorkflowID: s.id, Queue: s.queue, ChildPolicy: s.child}, args)
}

// Result waits for the child's outcome. It may be called more than once. If
// ctx ends, or has ended, it cancels the child and still waits, as [Ref.Run] does.
func (c Child[Out]) Result(ctx context.Context) (Out, error) {
	if err := enterWrite("Child.Result"); err != nil {
		return *new(Out), err
	}
	if c.step == nil {
		return *new(Out), invalid("the Child did not come from Start in this run")
	}
	return awaitResult[Out](ctx, c.step, "child", c.name)
}

// Cancel cancels the child's context, and does not wait. It does nothing if
// the child has ended, or in a query or a validator.
func (c Child[Out]) Cancel() {
	guest.Must(guest.InWorkflow, "Child.Cancel")
	stopStep(c.step)
}
