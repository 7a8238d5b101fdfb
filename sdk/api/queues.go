package api

import (
	"time"
)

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

// QueueDescription is a queue with its workers.
type QueueDescription struct {
	TaskQueue
	Namespace string              `json:"namespace"`
	Workers   []WorkerDescription `json:"pollers"`
	Stats     QueueTotals         `json:"stats"`
	// Admission is by kind of task: workflow_tasks, activity_tasks and query_tasks.
	Admission map[string]Admission `json:"admission"`
	// Leases are at most 100. A list of queues leaves them out.
	Leases []Lease `json:"current_leases,omitzero"`
}

// QueueTotals is QueueStats, with the members that the Go client does not read.
type QueueTotals struct {
	QueueStats
	BacklogAge    string     `json:"approximate_backlog_age"`
	WorkflowTasks TaskTotals `json:"workflow_tasks"`
	ActivityTasks TaskTotals `json:"activity_tasks"`
}

// TaskTotals counts the tasks of one kind. Expired is always 0: a lease that runs out is taken back at once.
type TaskTotals struct {
	TaskCounts
	Expired int64 `json:"expired_lease_count"`
}

// Admission says whether a queue has a worker. A queue has no limits of its own.
type Admission struct {
	Status string `json:"status" enum:"accepting,no_active_workers"`
}

// Lease is a task that a worker has.
type Lease struct {
	RunRef
	TaskID          string    `json:"task_id"`
	Kind            string    `json:"task_type"`
	Owner           string    `json:"lease_owner"`
	ExpiresAt       time.Time `json:"lease_expires_at"`
	IsExpired       bool      `json:"is_expired"`
	Attempt         int64     `json:"attempt_number"`
	WorkflowAttempt int64     `json:"workflow_task_attempt" api:"null"`
}

// QueueList is sorted by name.
type QueueList struct {
	Namespace string             `json:"namespace"`
	Queues    []QueueDescription `json:"task_queues"`
	Load      Load               `json:"load"`
}

// BuildRequest names a build, or with none the workers that have none.
type BuildRequest struct {
	Build Name `json:"build_id"`
}

// Rollout says whether new runs of a queue start on a build.
type Rollout struct {
	Namespace  string    `json:"namespace"`
	Queue      string    `json:"task_queue"`
	Build      string    `json:"build_id" api:"null"`
	Intent     string    `json:"drain_intent" enum:"active,draining"`
	DrainedAt  time.Time `json:"drained_at" api:"null"`
	PromotedAt time.Time `json:"promoted_at" api:"null"`
	Selected   bool      `json:"new_start_selected"`
}

// Build is a Rollout with the build's workers.
type Build struct {
	Rollout
	Status          string    `json:"rollout_status" enum:"active,draining,stale_only"`
	Active          int       `json:"active_worker_count"`
	Draining        int       `json:"draining_worker_count"`
	Stale           int       `json:"stale_worker_count"`
	Total           int       `json:"total_worker_count"`
	Runtimes        []string  `json:"runtimes"`
	SDKVersions     []string  `json:"sdk_versions"`
	FirstSeenAt     time.Time `json:"first_seen_at" api:"null"`
	LastHeartbeatAt time.Time `json:"last_heartbeat_at" api:"null"`
}

// BuildList has the builds of a queue's workers.
type BuildList struct {
	Namespace  string  `json:"namespace"`
	Queue      string  `json:"task_queue"`
	StaleAfter float64 `json:"stale_after_seconds"`
	Builds     []Build `json:"build_ids"`
}
