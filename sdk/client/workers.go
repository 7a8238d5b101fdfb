package client

import (
	"context"
	"net/http"
	"time"
)

// Worker is a process that has registered to run a queue's tasks.
type Worker struct {
	ID        string `json:"worker_id"`
	Namespace string `json:"namespace"`
	Queue     string `json:"task_queue"`
	// Runtime is a language, such as "go" or "python".
	Runtime    string `json:"runtime"`
	SDKVersion string `json:"sdk_version"`
	BuildID    string `json:"build_id"`
	// Status is "active", or "stale" once its heartbeats have stopped.
	Status          string    `json:"status"`
	Workflows       []string  `json:"supported_workflow_types"`
	Activities      []string  `json:"supported_activity_types"`
	LastHeartbeatAt time.Time `json:"last_heartbeat_at"`
	RegisteredAt    time.Time `json:"registered_at"`
}

// TaskQueue is a queue that has workers, or tasks for them.
type TaskQueue struct {
	Name  string     `json:"name"`
	Stats QueueStats `json:"stats"`
}

// QueueStats is how a queue stands.
type QueueStats struct {
	// Backlog counts the tasks that wait for a worker, and BacklogAgeSeconds is
	// how long the oldest has waited.
	Backlog           int64        `json:"approximate_backlog_count"`
	BacklogAgeSeconds float64      `json:"approximate_backlog_age_seconds"`
	WorkflowTasks     TaskCounts   `json:"workflow_tasks"`
	ActivityTasks     TaskCounts   `json:"activity_tasks"`
	Workers           WorkerCounts `json:"pollers"`
}

// TaskCounts has the tasks of one kind that wait for a worker, and those that one holds.
type TaskCounts struct {
	Ready  int64 `json:"ready_count"`
	Leased int64 `json:"leased_count"`
}

// WorkerCounts has a queue's workers by their status.
type WorkerCounts struct {
	Active int64 `json:"active_count"`
	Stale  int64 `json:"stale_count"`
}

// Workers returns the namespace's workers, stale ones included.
func (c *Client) Workers(ctx context.Context) ([]Worker, error) {
	var reply struct {
		Workers []Worker `json:"workers"`
	}
	err := c.call(ctx, &request{method: http.MethodGet, path: "/workers"}, &reply)
	return reply.Workers, err
}

// TaskQueues returns the namespace's queues, with their backlogs.
func (c *Client) TaskQueues(ctx context.Context) ([]TaskQueue, error) {
	var reply struct {
		Queues []TaskQueue `json:"task_queues"`
	}
	err := c.call(ctx, &request{method: http.MethodGet, path: "/task-queues"}, &reply)
	return reply.Queues, err
}
