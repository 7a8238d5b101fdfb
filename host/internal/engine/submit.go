package engine

import (
	"context"
	"errors"

	"github.com/reprise-engine/reprise/host/internal/budget"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
)

// Needs says what a request needs of its turn.
type Needs struct {
	// Code means that the run's code may be given an event.
	Code bool
	// Copy means that the code is to be copied, even if the run is blocked or closed.
	Copy bool
	// OwnTurn means that the request reads the workflow's events, tasks or records from
	// the store, so no request before it in the turn may have changed them.
	OwnTurn bool
	// Fresh has all read from the store that could be taken from a cache.
	Fresh bool
	// New means that the workflow ID most likely has no row. The turn skips its read, and counts on the guard.
	New bool
	// Urgent goes ahead of all that waits for the run's code.
	Urgent bool
	// Uninterrupted has the caller wait for the turn even if its context ends.
	Uninterrupted bool
}

// code reports whether the run's code must be loaded in the sandbox.
func (n Needs) code(run *machine.Summary) bool {
	return !run.OnWorker() && (n.Copy || (n.Code && run.Status == machine.Running))
}

// Submit has act called in a turn of the workflow, and returns its result once that turn is committed.
//
// act is called again, in a new turn, if the first is not committed. If it returns a refusal it must have
// changed nothing. After an error from ctx it may still be called, unless the request is Uninterrupted.
func Submit[T any](ctx context.Context, e *Engine, to rows.Address, needs Needs, act func(*Turn) (T, error)) (T, error) {
	var result, none T
	err := e.Do(ctx, to, needs, func(t *Turn) (err error) {
		result, err = act(t)
		return err
	})
	if err != nil {
		return none, err
	}
	return result, nil
}

// Do is Submit for a request that has no result.
func (e *Engine) Do(ctx context.Context, to rows.Address, needs Needs, act func(*Turn) error) error {
	if needs.Uninterrupted {
		ctx = context.WithoutCancel(ctx)
	}
	budget.Of(ctx).Pause()
	r := &request{Needs: needs, act: act, ctx: ctx, done: make(chan error, 1)}
	if err := e.actors.admit(to, r); err != nil {
		return err
	}
	select {
	case err := <-r.done:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// request is one input, or one read, for a workflow. Its Fresh is also set once a turn with it has been thrown away.
type request struct {
	Needs
	act func(*Turn) error
	// mayRepeat is set once a turn with this request has met a record that it did not expect.
	mayRepeat bool

	ctx  context.Context
	err  error
	done chan error
}

// errRedo throws the turn away, and has all its requests served again on state that is read afresh.
var errRedo = errors.New("the turn must be done again")

// lateRefusal wraps a refusal that came after the state had been changed, so that the turn must be thrown away.
type lateRefusal struct{ error }

func (l lateRefusal) Unwrap() error { return l.error }

// late marks a refusal as late, and returns any other error as it is.
func late(err error) error {
	if problem.IsRefusal(err) {
		return lateRefusal{err}
	}
	return err
}
