package tasks

import (
	"context"
	"errors"
	"fmt"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/notify"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// A Handler does what a task asks. After an error the lease runs out, and some host claims the task again.
type Handler func(context.Context, *Job) error

// ReviewLease is the key in Runner.Handlers for a task of any kind that has come due while a worker has it.
const ReviewLease machine.TaskKind = "review"

func handlers() map[machine.TaskKind]Handler {
	return map[machine.TaskKind]Handler{
		machine.RunActivity:   runActivity,
		machine.StopActivity:  stopActivity,
		machine.Deliver:       drainLane,
		machine.Wake:          inTurn(engine.Needs{Code: true}, fire),
		machine.FireTimer:     inTurn(engine.Needs{Code: true}, fire),
		machine.ExpireStep:    inTurn(engine.Needs{Code: true}, expireStep),
		machine.ExpireRun:     inTurn(engine.Needs{Urgent: true}, fire),
		machine.ExpireMessage: inTurn(engine.Needs{}, expireMessage),
		machine.ExpireQueued:  inTurn(engine.Needs{OwnTurn: true}, expireQueued),
		machine.RetryChild:    inTurn(engine.Needs{}, retryChild),
	}
}

// Job is a task that this host has a lease and a slot for.
type Job struct {
	rows.Task
	runner *Runner
	lease  *lease
	slot   *slot
}

// Waiting says that the job spends its time waiting, so that another may have its slot.
func (j *Job) Waiting() {
	if !j.isSuspect() {
		j.slot.wait()
	}
}

func (j *Job) isSuspect() bool { return j.slot != nil && j.slot.pool.queue == rows.Suspects }

// SetLacksMemory says whether the job's attempt waits for the memory to begin. Its row soon shows that.
func (j *Job) SetLacksMemory(lacks bool) { j.lease.lacksMemory.Store(lacks) }

func (j *Job) perform(ctx context.Context) error {
	kind := j.Kind
	if j.IsWithWorker() {
		kind = ReviewLease
	}
	if handle := j.runner.Handlers[kind]; handle != nil {
		return handle(ctx, j)
	}
	return fmt.Errorf("this reprise does not know tasks of the kind %q", kind)
}

// Submit gives a task's outcome to its workflow. It waits out an outage of
// the store, since giving up would mean doing the work again.
func (r *Runner) Submit(ctx context.Context, task *rows.Task, needs engine.Needs, act func(*engine.Turn) error) error {
	for {
		err := r.engine.Do(ctx, task.Address(), needs, func(t *engine.Turn) error {
			if err := t.CatchUpStep(task.TaskKey); err != nil {
				return err
			}
			t.Machine.NoteLosses(&task.Task)
			return act(t)
		})
		if !errors.Is(err, store.ErrUnavailable) || !notify.Sleep(ctx, notify.Recheck/4) {
			return err
		}
	}
}

// inTurn is the handler of a task that has nothing to do outside a turn of its workflow.
func inTurn(needs engine.Needs, act func(context.Context, *engine.Turn, *Job) error) Handler {
	return func(ctx context.Context, j *Job) error {
		return j.runner.Submit(ctx, &j.Task, needs, func(t *engine.Turn) error { return act(t.Context(), t, j) })
	}
}

func fire(_ context.Context, t *engine.Turn, j *Job) error {
	t.Machine.Fire(j.TaskKey)
	return nil
}

func expireStep(ctx context.Context, t *engine.Turn, j *Job) error {
	pending, err := j.runner.store.Task(ctx, j.AttemptRef())
	if err == nil && pending != nil {
		t.Machine.NoteLosses(&pending.Task)
	} else if rows.UnlessDamaged(err) != nil {
		return err
	}
	return fire(ctx, t, j)
}

func expireMessage(_ context.Context, t *engine.Turn, j *Job) error {
	t.Machine.RemoveTask(j.TaskKey)
	return t.Mail().Expire(j.Step)
}

func retryChild(_ context.Context, t *engine.Turn, j *Job) error {
	m := t.Machine
	m.RemoveTask(j.TaskKey)
	if !m.Open || j.RunID != m.RunID || !m.Run.Calls[j.Step].IsChild() {
		return nil
	}
	return t.IssueAgain(m.Run.Calls[j.Step])
}

// expireQueued ends a step whose attempt has waited too long for a worker.
func expireQueued(ctx context.Context, t *engine.Turn, j *Job) error {
	waiting, err := j.runner.store.Task(ctx, j.AttemptRef())
	if err != nil || (waiting != nil && waiting.Attempt.Number != j.Tries) {
		return err
	}
	t.Machine.RemoveTask(j.TaskKey)
	if waiting != nil && waiting.WorkerLease == nil {
		t.Machine.Run.CatchUp(j.Step, waiting.Attempt)
		t.Machine.ExpireQueued(waiting.TaskKey, waiting.Attempt.Number)
	}
	return nil
}
