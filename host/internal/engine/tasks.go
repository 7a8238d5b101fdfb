package engine

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/storage"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
)

// The queues that hosts serve. Each has slots of its own, so that busy
// activities delay no timer, and one run's fan-out no other run's activity.
const (
	activityQueue = "activities"
	fanOutQueue   = "fan-outs"
	inputQueue    = "inputs"
	// parkedQueue holds deliveries that a later one of their lane will take along,
	// and inquiries that are over. Nothing sweeps it.
	parkedQueue = "parked"
)

// maxInputTasks is how many timers and other inputs a host delivers at once.
const maxInputTasks = 64

// task is a task's row, decoded. Its JSON is the row's data.
type task struct {
	machine.Task
	// Lease is a number that is drawn at each claim, or zero. It
	// tells the holder that the task is still its own when the version has moved.
	Lease int64 `json:"lease,omitempty"`
	// Stop passes a cancellation on to whoever holds the lease.
	Stop bool `json:"stop,omitempty"`
	// Slot is set on an attempt that has been let in at its activity's gate.
	Slot int64 `json:"slot,omitempty"`
	// Input repeats the arguments of an attempt that must queue, if they are small. It saves its claimer a read.
	Input *input `json:"input,omitempty"`
	// Hold is the latest lease of a worker. Inquiry is set on a query or a validation.
	Hold    *hold    `json:"hold,omitempty"`
	Inquiry *inquiry `json:"inquiry,omitempty"`

	namespace string
	queue     string
	version   int64
	// emitted is set once this try has offered a chunk to an output stream.
	emitted bool
}

type input struct {
	Codec history.Codec `json:"codec"`
	Data  []byte        `json:"data"`
}

const maxInputBytes = 1 << 10

func (t *task) keepInput() {
	if a := t.Attempt; a != nil && a.Arguments.Data != nil && len(a.Arguments.Data) <= maxInputBytes {
		t.Input = &input{a.Arguments.Codec, a.Arguments.Data}
	}
}

// taskRef names a task among all namespaces.
type taskRef struct {
	namespace string
	machine.TaskKey
}

func (t *task) ref() taskRef { return taskRef{t.namespace, t.TaskKey} }

func (t *task) address() Address { return Address{Namespace: t.namespace, WorkflowID: t.WorkflowID} }

func queueOf(namespace string, t *machine.Task) string {
	switch {
	case t.Route != nil:
		return workerQueue(namespace, *t.Route)
	case t.Kind != machine.RunActivity:
		return inputQueue
	case t.Attempt.FanOut:
		return fanOutQueue
	default:
		return activityQueue
	}
}

func decodeTask(row store.Task) (task, error) {
	t := task{namespace: row.Namespace, queue: row.Queue, version: row.Version}
	if err := json.Unmarshal(row.Data, &t); err != nil {
		return t, fmt.Errorf("read task %s of run %s: %w", row.ID, row.RunID, err)
	}
	t.RunID, t.DueAt = row.RunID, row.DueAt
	return t, nil
}

// readTask returns nil if the task is gone.
func (e *Engine) readTask(ctx context.Context, ref taskRef) (*task, error) {
	row, err := storage.First(e.Storage.Tasks(ctx, store.TaskQuery{Namespace: ref.namespace, RunID: ref.RunID, ID: ref.ID(), Limit: 1}))
	if err != nil || row.Version == store.Absent {
		return nil, err
	}
	t, err := decodeTask(row)
	return &t, err
}

// put gives the task a new version, and returns the write that stores it in
// place of the version that it had.
func (t *task) put() store.TaskWrite {
	expect := t.version
	t.version = storage.NewVersion()
	data, _ := json.Marshal(t) // Its raw JSON was checked on the way in.
	row := store.Task{TaskKey: store.TaskKey{RunID: t.RunID, ID: t.ID()}, Version: t.version, Queue: t.queue, DueAt: t.DueAt, Data: data}
	if t.Delivery != nil {
		row.Lane, row.Position = laneOf(&t.Task), t.Delivery.Position
	} else if t.Slot != 0 {
		row.Lane, row.Position = t.gate(), t.Slot
	}
	if t.isHeld() {
		row.Worker, row.Incarnation, row.PollKey = t.Hold.Worker, t.Hold.Incarnation, t.Hold.PollKey
	}
	return store.TaskWrite{Task: row, Expect: expect}
}

// change is put as a change of its own.
func (t *task) change() store.Change {
	return store.Change{Namespace: t.namespace, Tasks: []store.TaskWrite{t.put()}}
}

func removal(key machine.TaskKey) store.TaskWrite {
	return store.TaskWrite{Task: store.Task{TaskKey: store.TaskKey{RunID: key.RunID, ID: key.ID()}}, Expect: store.Any, Delete: true}
}

// eachTask visits the rows that match a query, page by page, and stops at the first error.
func (e *Engine) eachTask(ctx context.Context, query store.TaskQuery, visit func(store.Task) error) error {
	for {
		rows, err := e.Storage.Tasks(ctx, query)
		if err != nil || len(rows) == 0 {
			return err
		}
		for _, row := range rows {
			if err := visit(row); err != nil {
				return err
			}
		}
		query.After = rows[len(rows)-1].TaskKey
	}
}
