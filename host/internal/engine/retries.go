package engine

import (
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/plugins/store"
)

// catchUpAttempts learns of the retries that history has left out: those of one task, or with no ID, all.
func (t *turn) catchUpAttempts(taskID string) error {
	if !t.Open || !t.RetriesLeftOut {
		return nil
	}
	query := store.TaskQuery{Namespace: t.Namespace, RunID: t.RunID, ID: taskID}
	return t.actor.engine.eachTask(t.ctx, query, func(row store.Task) error {
		pending, err := decodeTask(row)
		if err == nil && pending.Kind == machine.RunActivity {
			t.Run.CatchUp(pending.Step, pending.Attempt)
		}
		return err
	})
}

// catchUpStep is catchUpAttempts for the step that a task concerns.
func (t *turn) catchUpStep(key machine.TaskKey) error {
	if key.Kind != machine.RunActivity && key.Kind != machine.ExpireStep {
		return nil
	}
	return t.catchUpAttempts(machine.TaskKey{Kind: machine.RunActivity, Step: key.Step}.ID())
}
