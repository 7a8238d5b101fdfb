package client

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

var errZeroRef = errors.New("the Ref is zero: make one with workflow.Register or workflow.Remote")

// Handle is a [Workflow] whose result is an Out.
type Handle[Out any] struct{ *Workflow }

// Start is [Client.Start] for a workflow that workflow.Register or workflow.Remote
// has declared, so that the compiler checks the input and the result. The input is
// always one argument, as for a child workflow.
func Start[In, Out any](ctx context.Context, c *Client, ref workflow.Ref[In, Out], in In, opts ...Option) (Handle[Out], error) {
	if ref.Name() == "" {
		return Handle[Out]{}, errZeroRef
	}
	w, err := c.Start(ctx, ref.Name(), onlyArgument(in), opts...)
	return Handle[Out]{w}, err
}

// Execute is [Start] and then [Handle.Result], in the way of [Client.Execute].
// To find the run after an error, give it an [ID].
func Execute[In, Out any](ctx context.Context, c *Client, ref workflow.Ref[In, Out], in In, opts ...Option) (Out, error) {
	var out Out
	if ref.Name() == "" {
		return out, errZeroRef
	}
	_, err := c.Execute(ctx, ref.Name(), onlyArgument(in), &out, opts...)
	return out, err
}

// OrStartRef is [OrStart] with an input that the compiler checks.
func OrStartRef[In, Out any](ref workflow.Ref[In, Out], in In, opts ...Option) Option {
	option := OrStart(ref.Name(), onlyArgument(in), opts...)
	if ref.Name() == "" {
		option.err = errZeroRef
	}
	return option
}

// HandleOf gives w the result type of a Ref. It does not ask the server whether w is such a workflow.
func HandleOf[In, Out any](_ workflow.Ref[In, Out], w *Workflow) Handle[Out] { return Handle[Out]{w} }

// Result waits as [Workflow.Result] does, and returns the result.
func (h Handle[Out]) Result(ctx context.Context) (Out, error) {
	var out Out
	err := h.Workflow.Result(ctx, &out)
	return out, err
}

// onlyArgument passes a pointer, as a parent workflow does, so that a MarshalJSON on *In is used.
func onlyArgument[In any](in In) Args {
	if raw, isRaw := any(in).(json.RawMessage); isRaw {
		return Args{raw}
	}
	return Args{&in}
}
