package api

import (
	"time"
)

// Worker is a process that has registered to run a queue's tasks.
type Worker struct {
	ID        string `json:"worker_id"`
	Namespace string `json:"namespace"`
	Queue     string `json:"task_queue"`
	// Runtime is a language, such as "go" or "python".
	Runtime    string `json:"runtime"`
	SDKVersion string `json:"sdk_version" api:"null"`
	BuildID    string `json:"build_id" api:"null"`
	// Status is "active", or "stale" once its heartbeats have stopped.
	Status          string    `json:"status"`
	Workflows       []string  `json:"supported_workflow_types"`
	Activities      []string  `json:"supported_activity_types"`
	LastHeartbeatAt time.Time `json:"last_heartbeat_at"`
	RegisteredAt    time.Time `json:"registered_at"`
}

// WorkerDescription is a Worker, with the members that the Go client does not read.
type WorkerDescription struct {
	Worker
	IsStale          bool      `json:"is_stale"`
	Capabilities     []string  `json:"capabilities"`
	MaxWorkflowTasks int64     `json:"max_concurrent_workflow_tasks"`
	MaxActivityTasks int64     `json:"max_concurrent_activity_tasks"`
	UpdatedAt        time.Time `json:"updated_at"`
}

// WorkerList has a namespace's workers, stale ones included.
type WorkerList struct {
	Namespace  string              `json:"namespace"`
	Workers    []WorkerDescription `json:"workers"`
	StaleAfter float64             `json:"stale_after_seconds"`
}

// RegisterRequest registers a worker, in place of any that has its ID.
type RegisterRequest struct {
	ID           Name   `json:"worker_id"`
	Queue        Name   `json:"task_queue" api:"required"`
	Runtime      string `json:"runtime" api:"required" enum:"php,python,rust,typescript,go,java,external"`
	SDKVersion   Name   `json:"sdk_version,omitzero"`
	Build        Name   `json:"build_id,omitzero"`
	Workflows    []Name `json:"supported_workflow_types"`
	Activities   []Name `json:"supported_activity_types"`
	Capabilities []Name `json:"capabilities,omitzero"`
	// NativeTo makes Activities the native activities of these workflow types.
	NativeTo         []Name        `json:"native_workflow_types,omitzero"`
	Fingerprints     Table[string] `json:"workflow_definition_fingerprints,omitzero"`
	MaxWorkflowTasks int64         `json:"max_concurrent_workflow_tasks,omitzero"`
	MaxActivityTasks int64         `json:"max_concurrent_activity_tasks,omitzero"`
}

// Terms are what a registered worker goes by. Token changes when another process registers with its ID.
type Terms struct {
	Token           string  `json:"registration_token"`
	IntervalSeconds float64 `json:"heartbeat_interval_seconds"`
}

// RegisterReply is a worker that has just registered.
type RegisterReply struct {
	WorkerDescription
	Terms
	Registered bool `json:"registered"`
}

// WorkerRef names a worker, and with a Token one registration of it.
type WorkerRef struct {
	ID    Name   `json:"worker_id" api:"required"`
	Token string `json:"registration_token,omitzero"`
}

// WorkerHeartbeatReply says that a worker is still registered.
type WorkerHeartbeatReply struct {
	Terms
	ID           string  `json:"worker_id"`
	Acknowledged bool    `json:"acknowledged"`
	StaleAfter   float64 `json:"stale_after_seconds"`
}

// DeregisterReply counts the workflow tasks that were taken back from a worker.
type DeregisterReply struct {
	ID        string `json:"worker_id"`
	Outcome   string `json:"outcome"`
	Recovered int    `json:"recovered_workflow_task_count"`
}
