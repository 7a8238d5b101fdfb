package httpapi

import (
	"errors"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/workers"
)

// maxLeasesShown bounds the leases in a queue's description. Its counts cover all.
const maxLeasesShown = 100

func listTaskQueues(c *call) (reply, error) {
	queues, err := c.node.Workers.TaskQueues(c.Context(), c.Namespace, nil)
	views := []object{}
	for _, queueName := range slices.Sorted(maps.Keys(queues)) {
		views = append(views, c.queueView(queueName, queues[queueName]))
	}
	return reply{http.StatusOK, object{"namespace": c.Namespace, "task_queues": views}}, err
}

func describeTaskQueue(c *call) (reply, error) {
	queues, err := c.node.Workers.TaskQueues(c.Context(), c.Namespace, &c.name)
	if err = errors.Join(c.engine.Limits.CheckName("task_queue", c.name), err); err != nil {
		return reply{}, err
	}
	view := c.queueView(c.name, queues[c.name])
	view["current_leases"] = c.leaseViews(queues[c.name].Leases)
	return ok(view)
}

func (c *call) queueView(queueName string, q *workers.TaskQueue) object {
	pollers, active := []object{}, 0
	for _, w := range q.Workers {
		if pollers = append(pollers, c.workerView(w)); w.LiveAt(c.now()) {
			active++
		}
	}
	var age time.Duration
	if q.OldestAt != 0 {
		age = (time.Duration(c.now()-q.OldestAt) * time.Microsecond).Truncate(time.Second)
	}
	// A lease that runs out is taken back at once, so none is ever counted as expired.
	tasks := func(kind machine.TaskKind) object {
		return object{"ready_count": q.Ready[kind], "leased_count": q.Leased[kind], "expired_lease_count": 0}
	}
	// A queue has no limits of its own, so it lacks at most a worker.
	admitted := object{"status": "accepting"}
	if active == 0 {
		admitted["status"] = "no_active_workers"
	}
	admission := object{"workflow_tasks": admitted, "activity_tasks": admitted, "query_tasks": admitted}
	return object{"name": queueName, "namespace": c.Namespace, "pollers": pollers, "admission": admission, "stats": object{
		"approximate_backlog_count": q.Ready[machine.Decide] + q.Ready[machine.RunActivity],
		"approximate_backlog_age":   age.String(), "approximate_backlog_age_seconds": age.Seconds(),
		"workflow_tasks": tasks(machine.Decide), "activity_tasks": tasks(machine.RunActivity),
		"pollers": object{"active_count": active, "stale_count": len(pollers) - active},
	}}
}

func (c *call) leaseViews(held []workers.LeasedTask) []object {
	views := []object{}
	for _, t := range held[:min(len(held), maxLeasesShown)] {
		view := object{
			"task_id": t.TaskID, "task_type": t.Kind, "workflow_id": t.WorkflowID, "run_id": t.RunID, "lease_owner": t.WorkerID,
			"lease_expires_at": timestamp(t.ExpiresAt), "is_expired": t.ExpiresAt <= c.now(), "attempt_number": t.Number, "workflow_task_attempt": nil,
		}
		if t.Kind == machine.Decide {
			view["workflow_task_attempt"] = t.Number
		}
		views = append(views, view)
	}
	return views
}
