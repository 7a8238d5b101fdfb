package client

import (
	"context"

	"github.com/reprise-engine/reprise/sdk/api"
)

// Workers returns the namespace's workers, stale ones included.
func (c *Client) Workers(ctx context.Context) ([]Worker, error) {
	reply, err := get[api.WorkerList](ctx, c, "/workers")
	return each(reply.Workers, func(w api.WorkerDescription) Worker { return w.Worker }), err
}

// TaskQueues returns the namespace's queues, with their backlogs.
func (c *Client) TaskQueues(ctx context.Context) ([]TaskQueue, error) {
	reply, err := get[api.QueueList](ctx, c, "/task-queues")
	return each(reply.Queues, func(q api.QueueDescription) TaskQueue {
		stats := q.Stats.QueueStats
		stats.WorkflowTasks, stats.ActivityTasks = q.Stats.WorkflowTasks.TaskCounts, q.Stats.ActivityTasks.TaskCounts
		return TaskQueue{Name: q.Name, Stats: stats}
	}), err
}

// Load returns what the namespace has for hosts to do.
func (c *Client) Load(ctx context.Context) (Load, error) {
	reply, err := get[api.QueueList](ctx, c, "/task-queues")
	return reply.Load, err
}
