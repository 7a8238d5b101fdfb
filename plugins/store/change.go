package store

import "time"

// Change is one atomic write within a namespace. The host names each row at most
// once. All its guards are checked against the rows as they were before it.
type Change struct {
	// ID is unique, and grows with time, byte by byte. A store remembers the IDs that it
	// applied for at least ReceiptLifetime, and answers a repeat with
	// AlreadyApplied whatever has happened to the rows since.
	ID        [16]byte
	Namespace string

	Workflow *WorkflowWrite
	// Runs and Messages are inserted or replaced whole. Events are inserted;
	// one that exists already makes the change Rejected.
	Runs     []Run
	Events   []Event
	Messages []Message
	Tasks    []TaskWrite
	Records  []RecordWrite
	Worker   *WorkerWrite

	// DeleteRuns removes runs with their attributes and events, but not their
	// tasks. Missing rows are ignored, here and in DeleteMessages.
	DeleteRuns     []string
	DeleteMessages []MessageKey

	// Checks are guards on records that the change does not write.
	Checks []RecordCheck
	Fence  *Fence
}

// ReceiptLifetime is how long a change can be sent again safely.
const ReceiptLifetime = 10 * time.Minute

// A write's Expect is the version that the row must have, or one of these.
// Versions are positive and chosen by the host, which never uses one twice for
// the same key.
const (
	// Absent expects that the row does not exist.
	Absent int64 = 0
	// Any expects nothing.
	Any int64 = -1
)

// WorkflowWrite puts or deletes a workflow's row, and nothing else.
type WorkflowWrite struct {
	Workflow
	Expect int64
	Delete bool
}

// TaskWrite puts or deletes a task. A delete needs only the task's key.
type TaskWrite struct {
	Task
	Expect int64
	Delete bool
}

// RecordWrite puts or deletes a record. A delete needs only the record's key.
type RecordWrite struct {
	Record
	Expect int64
	Delete bool
}

// WorkerWrite puts or deletes a worker. Expect is compared with Incarnation.
type WorkerWrite struct {
	Worker
	Expect int64
	Delete bool
}

// MessageKey names a message within its namespace.
type MessageKey struct {
	WorkflowID string
	Seq        int64
}

// RecordCheck requires a record to have a version, or to be Absent. It sees
// every write to the record that returned before Commit was called, and need
// not hold off later ones.
type RecordCheck struct {
	RecordKey
	Expect int64
}

// Fence ties a change to one registration of a worker. The store holds the
// worker's row locked from the check until the change is committed, so that no
// fenced change is applied after the write that replaced the worker.
type Fence struct {
	Worker      string
	Incarnation int64
	// PollKey, if set, also requires that no task has this Worker, Incarnation
	// and PollKey with a DueAt after Now: a poll request holds one live lease.
	PollKey string
	Now     int64
}

// Result is what became of a change.
type Result struct {
	Outcome Outcome
	// Reason says why a change was Rejected.
	Reason string
}

// Outcome is applied, already applied, or why not. If several guards fail, it
// is the first of them in the order below. A key that is too long is Rejected
// before anything else is looked at, and an event that exists after all else.
type Outcome int

// The outcomes of a change.
const (
	Applied Outcome = iota + 1
	AlreadyApplied
	// WorkerConflict means that the fence or the worker's write met another
	// incarnation, or none.
	WorkerConflict
	// PollConflict means that the fence's poll request holds a live lease.
	PollConflict
	WorkflowConflict
	TaskConflict
	// RecordConflict means that a record's write or check failed.
	RecordConflict
	// Rejected means that the change can never be applied, for instance
	// because a key is too long.
	Rejected
)

// OK reports whether the change is in the store.
func (r Result) OK() bool { return r.Outcome == Applied || r.Outcome == AlreadyApplied }
