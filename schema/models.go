// Package schema defines the tables of a SQL store, as bun models, and the
// migrations that make them.
//
// Keys and payloads are bytes in binary columns, the one type that every
// database keeps and orders exactly. Times are integers, in microseconds since
// the Unix epoch. A column that is mostly empty holds NULL when it is, which
// keeps the row out of that column's partial index.
package schema

import "github.com/uptrace/bun"

// Workflow is a row of store.Workflow.
type Workflow struct {
	bun.BaseModel `bun:"table:reprise_workflows,alias:t"`

	Namespace []byte `bun:",pk"`
	ID        []byte `bun:",pk"`
	Version   int64
	Data      []byte
}

// Run is a row of store.Run.
type Run struct {
	bun.BaseModel `bun:"table:reprise_runs,alias:t"`

	Namespace  []byte `bun:",pk"`
	ID         []byte `bun:",pk"`
	WorkflowID []byte
	Type       []byte
	Status     []byte
	Module     []byte
	// Attributes repeats the run's Attribute rows, so that a run is read whole
	// from one row: each name and value follows its length as a uvarint.
	Attributes []byte
	Data       []byte
}

// Attribute makes a run searchable by one name and value.
type Attribute struct {
	bun.BaseModel `bun:"table:reprise_attributes,alias:a"`

	Namespace []byte `bun:",pk"`
	RunID     []byte `bun:",pk"`
	Name      []byte `bun:",pk"`
	Value     []byte `bun:",pk"`
}

// Event is a row of store.Event.
type Event struct {
	bun.BaseModel `bun:"table:reprise_events,alias:t"`

	Namespace []byte `bun:",pk"`
	RunID     []byte `bun:",pk"`
	Seq       int64  `bun:",pk"`
	Data      []byte
}

// Task is a row of store.Task.
type Task struct {
	bun.BaseModel `bun:"table:reprise_tasks,alias:t"`

	Namespace    []byte `bun:",pk"`
	RunID        []byte `bun:",pk"`
	ID           []byte `bun:",pk"`
	Version      int64
	Queue        []byte
	DueAt        int64
	Lane         []byte `bun:",nullzero"`
	LanePosition int64
	Worker       []byte `bun:",nullzero"`
	Incarnation  int64
	PollKey      []byte
	Data         []byte
}

// Message is a row of store.Message.
type Message struct {
	bun.BaseModel `bun:"table:reprise_messages,alias:t"`

	Namespace  []byte `bun:",pk"`
	WorkflowID []byte `bun:",pk"`
	Seq        int64  `bun:",pk"`
	Stream     []byte
	State      []byte
	MessageKey []byte `bun:",nullzero"`
	ExpiresAt  int64
	Data       []byte
}

// Worker is a row of store.Worker.
type Worker struct {
	bun.BaseModel `bun:"table:reprise_workers,alias:t"`

	Namespace   []byte `bun:",pk"`
	ID          []byte `bun:",pk"`
	Incarnation int64
	Data        []byte
}

// Record is a row of store.Record.
type Record struct {
	bun.BaseModel `bun:"table:reprise_records,alias:t"`

	Namespace []byte `bun:",pk"`
	Kind      []byte `bun:",pk"`
	RecordKey []byte `bun:",pk"`
	Version   int64
	DueAt     int64 `bun:",nullzero"`
	Data      []byte
}

// Receipt remembers that a change was applied. IDs grow with time, so receipts
// are added at one end of the table and pruned from the other.
type Receipt struct {
	bun.BaseModel `bun:"table:reprise_receipts,alias:t"`

	ID        []byte `bun:",pk"`
	AppliedAt int64
}

// Migration records that the schema was brought to a version.
type Migration struct {
	bun.BaseModel `bun:"table:reprise_migrations,alias:t"`

	Version int64 `bun:",pk"`
}
