package client

import (
	"context"
	"net/http"

	"github.com/reprise-engine/reprise/sdk/api"
)

// Workers returns the namespace's workers, stale ones included.
func (c *Client) Workers(ctx context.Context) ([]Worker, error) {
	var reply api.WorkerList
	err := c.call(ctx, &request{method: http.MethodGet, path: "/workers"}, &reply)
	return each(reply.Workers, func(w api.WorkerDescription) Worker { return w.Worker }), err
}

// TaskQueues returns the namespace's queues, with their backlogs.
func (c *Client) TaskQueues(ctx context.Context) ([]TaskQueue, error) {
	var reply api.QueueList
	err := c.call(ctx, &request{method: http.MethodGet, path: "/task-queues"}, &reply)
	return each(reply.Queues, func(q api.QueueDescription) TaskQueue {
		stats := q.Stats.QueueStats
		stats.WorkflowTasks, stats.ActivityTasks = q.Stats.WorkflowTasks.TaskCounts, q.Stats.ActivityTasks.TaskCounts
		return TaskQueue{Name: q.Name, Stats: stats}
	}), err
}
