package rows

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
)

// Task is a task's row, decoded. Its JSON is the row's data.
type Task struct {
	machine.Task
	// Lease is a number that a host draws when it claims the task, or zero. It
	// tells that host that the task is still its own when the version has moved.
	Lease int64 `json:"lease,omitempty"`
	// Stop passes a cancellation on to whoever has the lease.
	Stop bool `json:"stop,omitempty"`
	// LacksMemory is set while the host that has the lease waits for the memory to begin the attempt.
	LacksMemory bool `json:"lacks_memory,omitempty"`
	// Slot is set on an attempt that has been let in under its activity's limit.
	Slot int64 `json:"slot,omitempty"`
	// Input repeats the arguments of an attempt that must queue, if they are small. It saves its claimer a read.
	Input *input `json:"input,omitempty"`
	// WorkerLease is the latest that a worker has had. Call is set on a query or a validation.
	WorkerLease *WorkerLease `json:"hold,omitempty"`
	Call        *RemoteCall  `json:"inquiry,omitempty"`

	Namespace string `json:"-"`
	Queue     string `json:"-"`
	Version   int64  `json:"-"`
}

type input struct {
	Codec history.Codec `json:"codec"`
	Data  []byte        `json:"data"`
}

// KeepInput has the row repeat an attempt's arguments, if they are small.
func (t *Task) KeepInput() {
	const maxBytes = 1 << 10
	if a := t.Attempt; a != nil && a.Arguments.Data != nil && len(a.Arguments.Data) <= maxBytes {
		t.Input = &input{a.Arguments.Codec, a.Arguments.Data}
	}
}

// Arguments reads what an attempt is to be given.
func (s Store) Arguments(ctx context.Context, t *Task) (history.Payload, error) {
	if t.Attempt.Arguments.Data != nil {
		return t.Attempt.Arguments, nil
	}
	if t.Input != nil {
		return history.Payload{Codec: t.Input.Codec, Data: t.Input.Data}, nil
	}
	scheduled, err := s.Event(ctx, t.Namespace, t.Attempt.Scheduled)
	return scheduled.Payload, err
}

// TaskRef names a task among all namespaces.
type TaskRef struct {
	Namespace string
	machine.TaskKey
}

// Ref names the task.
func (t *Task) Ref() TaskRef { return TaskRef{t.Namespace, t.TaskKey} }

// AttemptRef names the task that runs the activity of this task's step.
func (t *Task) AttemptRef() TaskRef {
	return TaskRef{t.Namespace, machine.TaskKey{RunID: t.RunID, Kind: machine.RunActivity, Step: t.Step}}
}

// Address is that of the workflow which gets the task's outcome.
func (t *Task) Address() Address { return Address{t.Namespace, t.WorkflowID} }

// DecodeTask reads what Put wrote.
func DecodeTask(row store.Task) (Task, error) {
	t := Task{Namespace: row.Namespace, Queue: row.Queue, Version: row.Version}
	if err := CheckTask(row); err != nil {
		return t, err
	}
	if err := json.Unmarshal(row.Data, &t); err != nil {
		return t, fmt.Errorf("read task %s of run %s: %w", row.ID, row.RunID, err)
	}
	t.RunID, t.DueAt = row.RunID, row.DueAt
	return t, nil
}

// Task reads a task, or returns nil if it is gone.
func (s Store) Task(ctx context.Context, ref TaskRef) (*Task, error) {
	row, err := First(s.Tasks(ctx, store.TaskQuery{Namespace: ref.Namespace, RunID: ref.RunID, ID: ref.ID(), Limit: 1}))
	if err != nil || row.Version == store.Absent {
		return nil, err
	}
	t, err := DecodeTask(row)
	return &t, err
}

// EachTask visits the tasks that match a query by key, but for damaged ones.
func (s Store) EachTask(ctx context.Context, query store.TaskQuery, visit func(*Task) error) error {
	return store.Each(ctx, s.Tasks, query, func(row store.Task) error {
		t, err := DecodeTask(row)
		if err != nil {
			return UnlessDamaged(err)
		}
		return visit(&t)
	})
}

// Put gives the task a new version, and returns the write that stores it in place of the version that it had.
func (t *Task) Put() store.TaskWrite {
	expect := t.Version
	t.Version = NewVersion()
	data, _ := json.Marshal(t) // Its raw JSON was checked on the way in.
	row := store.Task{
		TaskKey: store.TaskKey{RunID: t.RunID, ID: t.ID()}, Version: t.Version, Queue: t.Queue, DueAt: t.DueAt, Data: data,
	}
	if t.Delivery != nil {
		row.Lane, row.Position = Lane(&t.Task), t.Delivery.Position
	} else if t.Slot != 0 {
		row.Lane, row.Position = t.LimitQueue(), t.Slot
	}
	if l := t.WorkerLease; t.IsWithWorker() {
		row.Worker, row.Incarnation, row.PollKey = l.Worker, l.Incarnation, l.PollKey
	}
	return store.TaskWrite{Task: row, Expect: expect}
}

// Change is Put as a change of its own.
func (t *Task) Change() store.Change {
	return store.Change{Namespace: t.Namespace, Tasks: []store.TaskWrite{t.Put()}}
}

// RemoveTask is the removal of a task, whatever its version.
func RemoveTask(key machine.TaskKey) store.TaskWrite {
	row := store.Task{TaskKey: store.TaskKey{RunID: key.RunID, ID: key.ID()}}
	return store.TaskWrite{Task: row, Expect: store.Any, Delete: true}
}

// EditTasks changes tasks in the store, each only if nobody else has meanwhile.
func (s Store) EditTasks(ctx context.Context, tasks []Task, edit func(*Task)) ([]store.Result, error) {
	if len(tasks) == 0 {
		return nil, nil
	}
	changes := make([]store.Change, len(tasks))
	for i := range tasks {
		edit(&tasks[i])
		changes[i] = tasks[i].Change()
	}
	return s.Apply(ctx, changes...)
}
