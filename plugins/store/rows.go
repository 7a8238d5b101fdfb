package store

// Workflow is the one row of a workflow ID. Its version guards every change to
// the workflow's runs, events and messages.
type Workflow struct {
	ID      string
	Version int64
	Data    []byte
}

// Run is one execution of a workflow. Its fields, Data aside, can be searched.
type Run struct {
	// ID is unique in the namespace. Later runs have greater IDs.
	ID         string
	WorkflowID string
	Type       string
	Status     string
	Module     string
	// Attributes are distinct pairs, read back in order of name, then value.
	Attributes []Attribute
	Data       []byte
}

// Attribute is a searchable value of a run. A name may have several values.
type Attribute struct {
	Name  string
	Value string
}

// Event is a piece of a run's history. It never changes. A run's Seqs may have gaps.
type Event struct {
	RunID string
	Seq   int64
	Data  []byte
}

// TaskKey names a task within its namespace.
type TaskKey struct {
	RunID string
	ID    string
}

// Task is work that is due at some time.
type Task struct {
	// Namespace is set by reads. Writes use the change's.
	Namespace string
	TaskKey
	Version int64
	// Queue says who takes the task. Queues are not divided by namespace.
	Queue string
	// DueAt is when the task may be claimed. For a leased task, that is when
	// the lease ends.
	DueAt int64
	// Lane, if set, puts the task in an ordered lane, at Position.
	Lane     string
	Position int64
	// Worker, Incarnation and PollKey are set while a worker holds the lease.
	Worker      string
	Incarnation int64
	PollKey     string
	Data        []byte
}

// Message is an entry in the inbox, outbox or output streams of a workflow ID.
type Message struct {
	WorkflowID string
	// Seq is positive and unique within the workflow ID.
	Seq    int64
	Stream string
	State  string
	// Key finds the message again when its sender repeats it. It may be empty.
	Key string
	// ExpiresAt is zero for a message that never expires.
	ExpiresAt int64
	Data      []byte
}

// Worker is the registration of an external worker.
type Worker struct {
	ID string
	// Incarnation is the row's version. It changes when the worker registers
	// again, and stays the same when Data is rewritten by a heartbeat.
	Incarnation int64
	Data        []byte
}

// RecordKey names a record within its namespace.
type RecordKey struct {
	Kind string
	Key  string
}

// Record holds anything that has no table of its own: modules, deployments,
// secrets and the like.
type Record struct {
	// Namespace is set by reads. Writes use the change's.
	Namespace string
	RecordKey
	Version int64
	// DueAt is zero for a record that is never due.
	DueAt int64
	Data  []byte
}
