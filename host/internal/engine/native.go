package engine

import (
	"slices"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// routeNatives sends the attempts of native activities to the project's worker.
func (t *Turn) routeNatives(tasks []machine.TaskEffect) error {
	for i := range tasks {
		task := &tasks[i]
		if task.Attempt == nil {
			continue
		}
		natives, err := t.actor.engine.Catalog.NativeActivities(t.ctx, t.actor.Namespace, task.Attempt.Deployment)
		if err != nil {
			return err
		}
		if slices.Contains(natives, task.Attempt.Name) {
			task.Route = t.Machine.Run.RouteOfActivity(t.Machine.Run.Activities[task.Step], natives)
		}
	}
	return nil
}

// moveAttempts takes the pending attempts of native activities, and of those that were, to the deployment
// that the run has just been upgraded to. One that is under way may end where it is, unless that is a worker
// which will not have the activity any more.
func (t *Turn) moveAttempts(natives []string) error {
	query := store.TaskQuery{Namespace: t.actor.Namespace, RunID: t.Machine.RunID}
	return t.actor.engine.Store.EachTask(t.ctx, query, func(pending *rows.Task) error {
		if pending.Attempt == nil {
			return nil
		}
		wasNative := pending.Route != nil && pending.Route.NativeTo != ""
		isNative := slices.Contains(natives, pending.Attempt.Name)
		underWay := pending.Lease != 0 || pending.IsWithWorker()
		if (isNative && !underWay) || (wasNative && !isNative) {
			t.Machine.Reissue(&pending.Task, underWay)
		}
		return nil
	})
}
