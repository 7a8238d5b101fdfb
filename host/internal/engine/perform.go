package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/reprise-engine/reprise/host/internal/activity"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
)

// perform does what a leased task asks. After an error the lease runs out,
// and some host claims the task again.
func (e *Engine) perform(ctx context.Context, t *task, l *lease, leaveSlot func()) error {
	if t.isHeld() {
		return e.review(ctx, *t)
	}
	switch t.Kind {
	case machine.RunActivity:
		outcome, err := e.attempt(ctx, t, l)
		if err != nil {
			return err
		}
		// The turn may schedule the next activity, which can have this slot.
		leaveSlot()
		outcome.Lost = t.Attempt.Lost
		return e.input(ctx, t, true, func(turn *turn) error {
			if t.emitted {
				if latest, err := turn.isLatestTry(t); !latest {
					return err
				}
			}
			turn.FinishAttempt(t.TaskKey, t.Attempt.Number, outcome)
			return nil
		})
	case machine.StopActivity:
		return e.stopActivity(ctx, t)
	case machine.Wake, machine.FireTimer, machine.ExpireStep, machine.ExpireRun:
		return e.input(ctx, t, t.Kind != machine.ExpireRun, func(turn *turn) error {
			turn.Fire(t.TaskKey)
			return nil
		})
	case machine.ExpireMessage:
		return e.input(ctx, t, false, func(turn *turn) error {
			turn.RemoveTask(t.TaskKey)
			return turn.mail().Expire(t.Step)
		})
	case machine.RetryChild:
		return e.input(ctx, t, false, func(turn *turn) error { return turn.retryChild(t.TaskKey) })
	case machine.ExpireQueued:
		return e.input(ctx, t, false, func(turn *turn) error { return turn.expireQueued(t) })
	case forgetInquiry:
		return e.forget(ctx, t)
	case machine.Deliver:
		return e.drainLane(ctx, t)
	default:
		return fmt.Errorf("this reprise does not know tasks of the kind %q", t.Kind)
	}
}

func (e *Engine) attempt(ctx context.Context, t *task, l *lease) (machine.Outcome, error) {
	if t.Stop {
		return machine.Outcome{Error: machine.CancelledError(t.Attempt.Name)}, nil
	}
	// The renewal of the lease reads the task's own Attempt meanwhile.
	request, attempt := activity.Request{Namespace: t.namespace, Task: t.Task, Stop: l.stop, Heartbeat: &l.heartbeat}, *t.Attempt
	request.Task.Attempt = &attempt
	request.Emit = func(ctx context.Context, stream string, chunk history.Payload) error {
		t.emitted = true
		return e.emit(ctx, t, stream, chunk)
	}
	var err error
	if attempt.Arguments.Data == nil {
		if attempt.Deployment, err = e.deploymentNow(ctx, t); err != nil {
			return machine.Outcome{}, err
		}
	}
	if attempt.Arguments, err = e.argumentsOf(ctx, t); err != nil {
		return machine.Outcome{}, err
	}
	return e.runner.Run(ctx, request)
}

// input gives a task's outcome to its workflow. It waits out an outage of the
// store, since giving up would mean doing the work again.
func (e *Engine) input(ctx context.Context, t *task, needsGuest bool, apply func(*turn) error) error {
	caughtUp := func(turn *turn) error {
		if err := turn.catchUpStep(t.TaskKey); err != nil {
			return err
		}
		return apply(turn)
	}
	for {
		err := e.actors.submit(ctx, t.address(), &request{needsGuest: needsGuest, urgent: t.Kind == machine.ExpireRun, apply: caughtUp})
		if !errors.Is(err, store.ErrUnavailable) || !sleep(ctx, sweepEvery/4) {
			return err
		}
	}
}

// stopActivity marks a step's task as stopped. Its holder passes that on to the
// attempt. If it has none, the next to claim it ends the step instead of running it.
func (e *Engine) stopActivity(ctx context.Context, stop *task) error {
	ref := stop.ref()
	ref.Kind = machine.RunActivity
	for {
		target, err := e.readTask(ctx, ref)
		if err != nil {
			return err
		}
		change := store.Change{Namespace: stop.namespace, Tasks: []store.TaskWrite{removal(stop.TaskKey)}}
		if target != nil {
			target.Stop = true
			if now := e.now(); !target.isHeld() && (target.Lease == 0 || target.DueAt <= now) {
				target.Lease, target.queue, target.DueAt = 0, inputQueue, now
			}
			change.Tasks = append(change.Tasks, target.put())
		}
		outcome, err := e.Storage.ApplyOne(ctx, change)
		if err != nil || (outcome == store.Applied && target == nil) {
			return err
		}
		if outcome == store.Applied {
			e.leases.observe(ref, target.Lease, target)
			e.taskQueued(target)
			return nil
		}
	}
}
