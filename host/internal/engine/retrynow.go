package engine

import (
	"context"
	"strconv"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// Retried counts the activities whose pause has been ended.
type Retried struct {
	rows.Receipt
	Activities int64 `json:"step,omitempty"`
}

// RetryNow ends the pause before an activity's next attempt, or with step zero, before all that are pausing.
func (e *Engine) RetryNow(ctx context.Context, to Target, step int64) (Retried, error) {
	o := newOnce[Retried](to, "retry", strconv.FormatInt(step, 10))
	return o.submit(ctx, e, to, Needs{OwnTurn: true}, func(t *Turn) (Retried, error) {
		if err := t.catchUpAttempts(""); err != nil {
			return Retried{}, err
		}
		pausing, err := t.Machine.PausingActivities(to.RunID, step)
		for i := 0; i < len(pausing) && err == nil; i++ {
			key := machine.TaskKey{RunID: t.Machine.RunID, Kind: machine.RunActivity, Step: pausing[i].Step}
			var pending *rows.Task
			if pending, err = e.Store.Task(t.ctx, rows.TaskRef{Namespace: to.Namespace, TaskKey: key}); pending != nil && err == nil {
				t.Machine.RetryNow(pausing[i], pending.Attempt)
			}
		}
		return Retried{t.newReceipt(), int64(len(pausing))}, err
	})
}

// catchUpAttempts reads from the run's tasks the retries that history does not record.
// With an ID it reads only that task.
func (t *Turn) catchUpAttempts(taskID string) error {
	m := t.Machine
	if !m.Open || !m.RetriesLeftOut {
		return nil
	}
	query := store.TaskQuery{Namespace: m.Namespace, RunID: m.RunID, ID: taskID}
	return t.actor.engine.Store.EachTask(t.ctx, query, func(pending *rows.Task) error {
		if pending.Kind == machine.RunActivity {
			m.Run.CatchUp(pending.Step, pending.Attempt)
		}
		return nil
	})
}

// CatchUpStep must be called before a task's outcome is given to the machine,
// since history may have left out retries of the task's step.
func (t *Turn) CatchUpStep(key machine.TaskKey) error {
	if key.Kind != machine.RunActivity && key.Kind != machine.ExpireStep {
		return nil
	}
	return t.catchUpAttempts(machine.TaskKey{Kind: machine.RunActivity, Step: key.Step}.ID())
}
