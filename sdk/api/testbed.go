package api

import (
	"github.com/reprise-engine/reprise/wasm/abi"
)

// TestVersion is that of the routes under /api/test, which only package workflowtest calls.
// A project keeps its copy of the SDK while reprise is updated. Their times are in microseconds since the epoch.
const TestVersion = 1

// TestSetup asks for a world.
type TestSetup struct {
	Version int    `json:"version"`
	Seed    uint64 `json:"seed"`
	Now     int64  `json:"now"`
	// Modules are hashes. Each is deployed with the settings.
	Modules      []string          `json:"modules"`
	Settings     Settings          `json:"settings"`
	SecretValues map[string][]byte `json:"secret_values"`
}

// TestGoal is the end of a workflow or of one of its updates. The zero goal is never reached.
type TestGoal struct {
	WorkflowID string `json:"workflow_id"`
	UpdateID   string `json:"update_id"`
}

// TestState has all that a test needs to choose its next step.
type TestState struct {
	TestLog
	Tasks []TestTask `json:"tasks"`
	// Blocked is the ID of a blocked workflow, if there is one.
	Blocked string `json:"blocked,omitzero"`
	Reached bool   `json:"reached"`
}

// TestLog has the lines that a world has logged since the last request for them.
type TestLog struct {
	Log []string `json:"log" api:"null"`
}

// TestTask is work that the host would do by itself outside a test.
type TestTask struct {
	// ID differs between the attempts of an activity.
	ID         string `json:"id"`
	Kind       string `json:"kind"`
	WorkflowID string `json:"workflow_id"`
	DueAt      int64  `json:"due_at"`
	// Name is an activity's, or the type of the event that a delivery has.
	Name string `json:"name,omitzero"`
	From string `json:"from,omitzero"`
	// Remote means that only a worker could do it.
	Remote bool `json:"remote,omitzero"`
	// Native means that it is the project's own worker.
	Native    bool   `json:"native,omitzero"`
	Attempt   int    `json:"attempt,omitzero"`
	Key       string `json:"key,omitzero"`
	TimeoutMS int64  `json:"timeout_ms,omitzero"`
	Cancelled bool   `json:"cancelled,omitzero"`
}

// TestStep names a task of the last state. To finish an attempt, it has a result or an error.
type TestStep struct {
	ID     string     `json:"id"`
	Result []byte     `json:"result,omitzero"`
	Error  *abi.Error `json:"error,omitzero"`
	// Stream names the output stream, when an attempt emits Result as a chunk.
	Stream string `json:"stream,omitzero"`
}

// TestClock moves a world's clock.
type TestClock struct {
	Now int64 `json:"now"`
}

// TestReply has the namespace of a new world, the arguments of an attempt, or nothing.
type TestReply struct {
	Namespace string `json:"namespace,omitzero"`
	Arguments []byte `json:"arguments,omitzero"`
}
