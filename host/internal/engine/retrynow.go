package engine

import (
	"context"
	"strconv"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/storage"
)

// RetryNow ends the pause before an activity's next attempt, or with step zero,
// before all that are pausing. The Step of its answer counts them.
func (e *Engine) RetryNow(ctx context.Context, to Target, step int64) (Accepted, error) {
	commandID := storage.NewID().String()
	return e.command(ctx, to.Address, newOnce(to, "retry", strconv.FormatInt(step, 10)), &request{}, func(t *turn) (Accepted, error) {
		if t.Changed() {
			// The tasks are read from the store.
			return Accepted{}, errNextTurn
		}
		if err := t.catchUpAttempts(""); err != nil {
			return Accepted{}, err
		}
		pausing, err := t.PausingActivities(to.RunID, step)
		for i := 0; i < len(pausing) && err == nil; i++ {
			var pending *task
			pending, err = e.readTask(t.ctx, taskRef{t.Namespace, machine.TaskKey{RunID: t.RunID, Kind: machine.RunActivity, Step: pausing[i].Step}})
			if pending != nil && err == nil {
				t.RetryNow(pausing[i], pending.Attempt)
			}
		}
		return Accepted{RunID: t.RunID, CommandID: commandID, Step: int64(len(pausing))}, err
	})
}
