package store

// DefaultLimit is the size of a page when a query does not give one.
const DefaultLimit = 1000

// WorkflowQuery reads a namespace's workflows in order of ID.
type WorkflowQuery struct {
	Namespace string
	ID        string
	AfterID   string
	Limit     int
}

// RunQuery reads a namespace's runs in order of ID, greatest first unless
// OldestFirst is set.
type RunQuery struct {
	Namespace  string
	ID         string
	WorkflowID string
	Type       string
	Module     string
	// Statuses matches runs that have any of them.
	Statuses   []string
	Attributes []AttributeRange
	// AfterID and BeforeID exclude the IDs that they name.
	AfterID     string
	BeforeID    string
	OldestFirst bool
	Limit       int
}

// AttributeRange matches runs with a value of that name from Min to Max, both
// included. Both are compared even when they are empty.
type AttributeRange struct {
	Name     string
	Min, Max string
}

// EventQuery reads one run's events in order of Seq.
type EventQuery struct {
	Namespace string
	RunID     string
	AfterSeq  int64
	Limit     int
}

// TaskQuery reads tasks in one of four ways, chosen by the first of Queues,
// Lane and Worker that is set, or else by key.
type TaskQuery struct {
	// Queues reads the tasks of these queues in every namespace, in order of
	// DueAt. DueBy leaves out those that are due after it.
	Queues []string
	DueBy  int64

	// Namespace applies to the other three ways.
	Namespace string
	// Lane reads a lane in order of Position.
	Lane string
	// Worker reads the tasks leased to a worker, in any order. PollKey narrows
	// them to one poll request.
	Worker  string
	PollKey string
	// RunID, ID and After read by key, in order of run ID, then ID.
	RunID string
	ID    string
	After TaskKey

	Limit int
}

// MessageQuery reads the messages of one workflow ID in order of Seq. A host
// sets Stream and State together, or Key, or none of them.
type MessageQuery struct {
	Namespace  string
	WorkflowID string
	Stream     string
	State      string
	Key        string
	// LiveAt leaves out messages whose ExpiresAt is set and not after it.
	LiveAt   int64
	AfterSeq int64
	Limit    int
}

// WorkerQuery reads a namespace's workers in order of ID.
type WorkerQuery struct {
	Namespace string
	ID        string
	AfterID   string
	Limit     int
}

// RecordQuery reads a namespace's records in order of kind, then key.
type RecordQuery struct {
	Namespace string
	Kind      string
	// Key and KeyPrefix need Kind.
	Key       string
	KeyPrefix string
	After     RecordKey
	// DueBy reads instead the records of Kind, in every namespace, whose DueAt
	// is set and not after it, in order of DueAt.
	DueBy int64
	// OmitData returns the records without their Data.
	OmitData bool
	Limit    int
}
