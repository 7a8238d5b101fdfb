// Package machine holds the rules of a workflow. Given its state and an input,
// it decides which events are recorded and which tasks follow. It does no I/O
// and has no clock: all times are arguments, in microseconds since the epoch.
package machine

import (
	"cmp"
	"maps"
	"slices"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// State is all that the rules need to know of one workflow ID.
type State struct {
	Namespace string
	ID        string
	Workflow
	// Run is the current run, or nil before the first. Of a run that had
	// closed when it was loaded, only the Summary is known.
	Run *Run
}

// Workflow is the part of the state that no history holds. It is stored in the
// workflow's row.
type Workflow struct {
	RunID string `json:"run,omitempty"`
	Runs  int64  `json:"runs,omitempty"`
	Open  bool   `json:"open,omitempty"`
	// LastSeq is the current run's last event.
	LastSeq int64 `json:"last_seq,omitempty"`
	// WakeAt and Backlog are what the run's code last reported.
	WakeAt  int64       `json:"wake_at,omitempty"`
	Backlog abi.Backlog `json:"backlog,omitzero"`
	// Deliveries counts the deliveries that the workflow has written, and so orders them.
	Deliveries int64 `json:"deliveries,omitempty"`
	// Messages counts the workflow's messages of any kind, and Pending those that wait in the inbox.
	Messages int64 `json:"messages,omitempty"`
	Pending  int64 `json:"pending,omitempty"`
	// Decision is set if the current run is on a worker.
	Decision Decision `json:"decision,omitzero"`
	// Upgrades counts the upgrades of all its runs, so that a host can tell when its copy of the code is out of date.
	Upgrades int64 `json:"upgrades,omitempty"`
	// RetriesLeftOut is set once a retry of the current run has been left out of its history. From then on
	// an Activity may be behind its task, and must be given to CatchUp before it is used.
	RetriesLeftOut bool `json:"retries_left_out,omitempty"`
	// Snapshot is the current run's newest snapshot, or zero.
	Snapshot SnapshotRef `json:"snapshot,omitzero"`
}

// SnapshotRef describes a stored snapshot.
type SnapshotRef struct {
	Format int `json:"format"`
	// Seq and HistoryBytes say how much of the history it stands for.
	Seq          int64  `json:"seq"`
	HistoryBytes int64  `json:"history_bytes"`
	Parts        int    `json:"parts"`
	Checksum     uint32 `json:"checksum"`
}

// Status is how a run stands.
type Status string

// The statuses of a run.
const (
	Running    Status = "running"
	Blocked    Status = "blocked"
	Completed  Status = "completed"
	Failed     Status = "failed"
	Cancelled  Status = "cancelled"
	Terminated Status = "terminated"
)

// Statuses lists them.
var Statuses = []Status{Running, Blocked, Completed, Failed, Cancelled, Terminated}

// Bucket is Running, Completed or Failed.
func (s Status) Bucket() Status {
	switch s {
	case Blocked:
		return Running
	case Cancelled, Terminated:
		return Failed
	default:
		return s
	}
}

// Open reports whether a run with this status can still change.
func (s Status) Open() bool { return s == Running || s == Blocked }

// Summary is what a listing shows of a run. It is stored in the run's row.
type Summary struct {
	RunID      string `json:"-"`
	WorkflowID string `json:"-"`
	Type       string `json:"-"`
	Status     Status `json:"-"`
	Module     string `json:"-"`

	Number     int64  `json:"number"`
	Deployment string `json:"deployment,omitempty"`
	Queue      string `json:"queue,omitempty"`
	Request    string `json:"request,omitempty"`
	StartedAt  int64  `json:"started_at"`
	ClosedAt   int64  `json:"closed_at,omitempty"`
	// StartSeq and CloseSeq find the events that hold the input and the result.
	StartSeq int64            `json:"start_seq"`
	CloseSeq int64            `json:"close_seq,omitempty"`
	Blocked  *history.Blocked `json:"blocked,omitempty"`
	// ContinuedTo is the next run of one that continued as new.
	ContinuedTo string `json:"continued_to,omitempty"`
	history.Pin
	history.Labels
	history.Lineage
}

// IsDamaged reports whether a damaged row of the run has been found.
func (s *Summary) IsDamaged() bool { return s.Blocked != nil && s.Blocked.Kind == BlockedByDamage }

// Run is what a run's history adds up to. A snapshot holds it as JSON.
type Run struct {
	Summary
	// Seq is the last event applied, and Clock its time.
	Seq   int64
	Clock int64
	Bytes int64
	// Activities has the open activities by step.
	Activities map[int64]Activity
	// Calls holds the open children and outgoing signals by step.
	Calls map[int64]Call
	// Updates has the updates whose callers wait, by the Seq that accepted them.
	Updates map[int64]Update
	// Awaited holds the streams that the code found empty, with the time when.
	Awaited map[string]int64
	// CancelReason is not nil once the run has been asked to stop.
	CancelReason *string
	// WaitingSignals counts the signals recorded since the run was blocked.
	WaitingSignals int64
	WorkerState
}

// Activity is a step that has been scheduled and has no outcome yet.
type Activity struct {
	Step   int64
	Name   string
	Remote bool
	Queue  string
	Policy abi.Policy
	// Retry is set if a worker scheduled the activity.
	Retry *history.Retry
	// Scheduled finds the event that holds the arguments.
	Scheduled EventRef
	// KiB is their size, rounded down.
	KiB int64
	// Attempt is the one that is running or due next.
	Attempt   int64
	LastError *abi.Error
	RetryAt   int64
	// BegunAt is when the first attempt was due.
	BegunAt int64
	// Deadline is the end of the total time-out, or zero.
	Deadline        int64
	CancelRequested bool
}

// EventRef names a stored event.
type EventRef struct {
	RunID string `json:"run"`
	Seq   int64  `json:"seq"`
}

// Clone returns a run that later events change apart from this one.
func (r *Run) Clone() *Run {
	clone := *r
	clone.Activities, clone.Calls = maps.Clone(r.Activities), maps.Clone(r.Calls)
	clone.Updates, clone.Awaited = maps.Clone(r.Updates), maps.Clone(r.Awaited)
	clone.WorkerState = r.cloneWorkerState()
	return &clone
}

// OpenSteps counts the steps and updates that wait for an outcome.
func (r *Run) OpenSteps() int64 {
	return int64(max(len(r.Activities)+len(r.Calls), r.openSteps) + len(r.Updates))
}

// InOrder returns a map's values by key, so that no effect depends on a map's order.
func InOrder[K cmp.Ordered, V any](m map[K]V) []V {
	values := make([]V, 0, len(m))
	for _, key := range slices.Sorted(maps.Keys(m)) {
		values = append(values, m[key])
	}
	return values
}

func set[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
