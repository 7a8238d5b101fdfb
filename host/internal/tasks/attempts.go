package tasks

import (
	"context"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/activity"
	"github.com/reprise-engine/reprise/host/internal/budget"
	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// runActivity makes one attempt in the sandbox, and records its outcome.
func runActivity(ctx context.Context, j *Job) error {
	emitted := false
	outcome, err := j.attempt(ctx, func(ctx context.Context, stream string, chunk history.Payload) error {
		emitted = true
		return j.emit(ctx, stream, chunk)
	})
	if err != nil {
		return err
	}
	// The attempt has given its memory back, and the outcome may wait long for its turn.
	if size := int64(len(outcome.Result.Data) + len(outcome.Heartbeat)); size > budget.SmallBytes {
		account := j.runner.engine.Budget.Open(budget.Attempts, j.Namespace)
		defer account.Close()
		account.Add(size)
	}
	// The turn may schedule the next activity, which can have this slot.
	j.slot.finish()
	outcome.Lost = j.Attempt.Lost
	return j.runner.Submit(ctx, &j.Task, engine.Needs{Code: true}, func(t *engine.Turn) error {
		if emitted {
			if latest, err := t.IsLatestTry(&j.Task, j.holds); !latest {
				return err
			}
		}
		t.Machine.FinishAttempt(j.TaskKey, j.Attempt.Number, outcome)
		return nil
	})
}

func (j *Job) attempt(ctx context.Context, emit func(context.Context, string, history.Payload) error) (_ machine.Outcome, err error) {
	if j.Stop {
		return machine.Outcome{Error: machine.CancelledError(j.Attempt.Name)}, nil
	}
	request := activity.Request{
		Namespace: j.Namespace, Task: j.Task.Task, Stop: j.lease.stop, Heartbeat: &j.lease.heartbeat, Emit: emit,
		Arguments: func(ctx context.Context) (history.Payload, error) { return j.runner.store.Arguments(ctx, &j.Task) },
		Waiting:   j.Waiting, LacksMemory: j.SetLacksMemory,
	}
	// The renewal of the lease reads the task's own Attempt meanwhile.
	attempt := new(*j.Attempt)
	request.Task.Attempt = attempt
	if attempt.Arguments.Data == nil {
		if attempt.Deployment, err = j.deploymentNow(ctx); err != nil {
			return machine.Outcome{}, err
		}
	}
	return j.runner.activities.Run(ctx, request)
}

// deploymentNow is the one that an attempt which has waited in the store runs in.
// It is the run's, so that an upgrade takes pending retries along.
func (j *Job) deploymentNow(ctx context.Context) (string, error) {
	e, scheduledIn := j.runner.engine, j.Attempt.Deployment
	// A first attempt keeps its deployment: it could equally have begun just before the upgrade.
	if j.Attempt.Number == 1 && j.Attempt.Lost == 0 && e.CachedDeployment(j.Address()) == scheduledIn {
		return scheduledIn, nil
	}
	run, err := e.Store.Run(ctx, j.Address(), j.RunID)
	if err != nil || run.Deployment == scheduledIn {
		return scheduledIn, err
	}
	deployment, err := e.Catalog.Deployment(ctx, j.Namespace, run.Deployment)
	if err != nil || !slices.Contains(deployment.Activities, j.Attempt.Name) {
		// The new code has moved the activity to a worker.
		return scheduledIn, err
	}
	return run.Deployment, nil
}

// emit stores a chunk from an activity, unless its attempt no longer counts.
func (j *Job) emit(ctx context.Context, stream string, chunk history.Payload) error {
	err := j.runner.engine.Emit(ctx, &j.Task, engine.Chunk{Stream: stream, Value: chunk}, j.holds)
	if problem.ReasonOf(err) == problem.StaleAttempt {
		return &abi.Error{Type: abi.ErrorCancelled, Message: err.Error()}
	}
	return err
}

// holds reports whether the job's lease stands on the row, or another host has taken it over.
func (j *Job) holds(row *rows.Task) bool { return j.runner.leases.observe(j.Ref(), j.Lease, row) }

// stopActivity marks a step's task as stopped. Whoever has its lease passes that on to
// the attempt. If nobody has, the next to claim it ends the step instead of running it.
func stopActivity(ctx context.Context, j *Job) error {
	r := j.runner
	for {
		target, err := r.store.Task(ctx, j.AttemptRef())
		if err != nil {
			return err
		}
		change := store.Change{Namespace: j.Namespace, Tasks: []store.TaskWrite{rows.RemoveTask(j.TaskKey)}}
		if target != nil {
			target.Stop = true
			if now := r.engine.Now(); !target.IsWithWorker() && (target.Lease == 0 || target.DueAt <= now) {
				target.Lease, target.Queue, target.DueAt = 0, rows.InputQueue, now
			}
			change.Tasks = append(change.Tasks, target.Put())
		}
		outcome, err := r.store.ApplyOne(ctx, change)
		if err != nil || (outcome == store.Applied && target == nil) {
			return err
		}
		if outcome == store.Applied {
			r.leases.observe(target.Ref(), target.Lease, target)
			r.Queued(target)
			return nil
		}
	}
}
