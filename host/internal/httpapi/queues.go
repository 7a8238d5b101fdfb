package httpapi

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/workerapi"
	"github.com/reprise-engine/reprise/host/internal/workers"
	"github.com/reprise-engine/reprise/sdk/api"
)

// maxLeasesShown bounds the leases in a queue's description. Its counts cover all.
const maxLeasesShown = 100

func listTaskQueues(c *call) (*api.QueueList, error) {
	queues, err := c.Node.Workers.TaskQueues(c.Context(), c.Namespace, nil)
	if err != nil {
		return nil, err
	}
	list := &api.QueueList{Namespace: c.Namespace}
	list.Load, err = c.Node.Load(c.Context(), c.Namespace)
	if c.Token.ReachesAll() {
		list.Load.Memory = c.Node.Memory()
	}
	for _, name := range slices.Sorted(maps.Keys(queues)) {
		list.Queues = append(list.Queues, *queueView(c, name, queues[name]))
	}
	return list, err
}

func describeTaskQueue(c *call) (*api.QueueDescription, error) {
	queues, err := c.Node.Workers.TaskQueues(c.Context(), c.Namespace, &c.Name)
	if err = errors.Join(c.Engine.Limits.CheckName("task_queue", c.Name), err); err != nil {
		return nil, err
	}
	view := queueView(c, c.Name, queues[c.Name])
	view.Leases = leaseViews(c, queues[c.Name].Leases)
	return view, nil
}

func queueView(c *call, name string, q *workers.TaskQueue) *api.QueueDescription {
	view := &api.QueueDescription{TaskQueue: api.TaskQueue{Name: name}, Namespace: c.Namespace}
	stats, admission := &view.Stats, api.Admission{Status: "no_active_workers"}
	for _, w := range q.Workers {
		view.Workers = append(view.Workers, workerapi.Describe(c, w))
		if w.LiveAt(c.Now()) {
			stats.Workers.Active++
			admission.Status = "accepting"
		} else {
			stats.Workers.Stale++
		}
	}
	var age time.Duration
	if q.OldestAt != 0 {
		age = (time.Duration(c.Now()-q.OldestAt) * time.Microsecond).Truncate(time.Second)
	}
	stats.BacklogAge, stats.BacklogAgeSeconds = age.String(), age.Seconds()
	stats.WorkflowTasks.Ready, stats.WorkflowTasks.Leased = q.Ready[machine.Decide], q.Leased[machine.Decide]
	stats.ActivityTasks.Ready, stats.ActivityTasks.Leased = q.Ready[machine.RunActivity], q.Leased[machine.RunActivity]
	stats.Backlog = stats.WorkflowTasks.Ready + stats.ActivityTasks.Ready
	view.Admission = map[string]api.Admission{
		"workflow_tasks": admission, "activity_tasks": admission, "query_tasks": admission,
	}
	return view
}

func leaseViews(c *call, leased []workers.LeasedTask) []api.Lease {
	views := []api.Lease{}
	for _, t := range leased[:min(len(leased), maxLeasesShown)] {
		view := api.Lease{
			RunRef: api.RunRef{WorkflowID: t.WorkflowID, RunID: t.RunID}, TaskID: t.TaskID, Kind: string(t.Kind),
			Owner: t.WorkerID, ExpiresAt: httpcall.Time(t.ExpiresAt), IsExpired: t.ExpiresAt <= c.Now(),
			Attempt: t.Number,
		}
		if t.Kind == machine.Decide {
			view.WorkflowAttempt = t.Number
		}
		views = append(views, view)
	}
	return views
}
