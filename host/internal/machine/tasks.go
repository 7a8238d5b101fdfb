package machine

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// TaskKind says what is to be done when a task is due.
type TaskKind string

// The kinds of task.
const (
	// RunActivity makes one attempt, and answers with FinishAttempt.
	RunActivity TaskKind = "activity"
	// StopActivity passes a cancellation on to the step's RunActivity task.
	StopActivity TaskKind = "stop"
	// Wake, ExpireStep and ExpireRun are handed back to Fire.
	Wake       TaskKind = "wake"
	ExpireStep TaskKind = "expire"
	ExpireRun  TaskKind = "timeout"
	// Deliver takes a Delivery to another workflow.
	Deliver TaskKind = "deliver"
	// ExpireMessage takes the message that Step numbers out of the inbox.
	ExpireMessage TaskKind = "expire_message"
	// FireTimer is handed back to Fire, RetryChild to IssueAgain, and
	// ExpireQueued to ExpireQueued. Only runs on workers have them.
	FireTimer    TaskKind = "timer"
	RetryChild   TaskKind = "retry_child"
	ExpireQueued TaskKind = "expire_queued"
	// Decide asks a worker for a run's next commands.
	Decide TaskKind = "workflow"
	// Query and Validate ask a worker about a run, and are no part of it.
	Query    TaskKind = "query"
	Validate TaskKind = "update_validation"
)

// Route says which workers may take a task.
type Route struct {
	Kind TaskKind `json:"kind"`
	// Queue is empty for an activity that any worker of its type may take.
	Queue string `json:"queue,omitempty"`
	// Type names the activity or the workflow, and Update what is to be validated.
	Type   string `json:"type"`
	Update string `json:"update,omitempty"`
	// NativeTo is the workflow type that calls a native activity. Only the worker
	// of that type's project may take it, since other projects may use the same name.
	NativeTo string `json:"native_to,omitempty"`
	history.Pin
}

// TaskKey names a task.
type TaskKey struct {
	RunID string   `json:"-"`
	Kind  TaskKind `json:"kind"`
	Step  int64    `json:"step,omitempty"`
	// Part tells apart the deliveries that concern one step.
	Part history.Type `json:"part,omitempty"`
}

// ID is unique within the run.
func (k TaskKey) ID() string {
	id := string(k.Kind) + "/" + strconv.FormatInt(k.Step, 10)
	if k.Part != "" {
		id += "/" + string(k.Part)
	}
	return id
}

// WireID is what workers call the task.
func (k TaskKey) WireID() string { return fmt.Sprintf("%s.%s.%d", k.RunID, k.Kind, k.Step) }

// WireID is that of the key, except that each of an activity's attempts has its own.
func (t *Task) WireID() string {
	if t.Attempt == nil {
		return t.TaskKey.WireID()
	}
	return fmt.Sprint(t.TaskKey.WireID(), ".", t.Attempt.Number)
}

// Task is work that outlives the turn which asked for it.
type Task struct {
	TaskKey
	// WorkflowID is the workflow that the task's outcome goes to.
	WorkflowID string    `json:"workflow"`
	DueAt      int64     `json:"-"`
	Attempt    *Attempt  `json:"attempt,omitempty"`
	Delivery   *Delivery `json:"delivery,omitempty"`
	// Route is set on a task for workers.
	Route *Route `json:"route,omitempty"`
	// Tries counts the leases that workers have had. On ExpireQueued it is the attempt to time out.
	Tries int64 `json:"tries,omitempty"`
	// Update is set on a Decide task that asks for that update alone.
	Update string `json:"update,omitempty"`
}

// Attempt is what is needed to try an activity once.
type Attempt struct {
	Name   string `json:"name"`
	Number int64  `json:"number"`
	// FanOut means that the run has many activities open, and must not crowd out other runs.
	FanOut bool `json:"fan_out,omitempty"`
	// Lost counts the tries of the step that ended without an outcome, for whatever reason.
	Lost int64 `json:"lost,omitempty"`
	// Losses counts the tries of this attempt that were lost with a host or a worker.
	Losses             int64  `json:"losses,omitempty"`
	Deployment         string `json:"deployment,omitempty"`
	TimeoutMS          int64  `json:"timeout_ms"`
	HeartbeatTimeoutMS int64  `json:"heartbeat_timeout_ms,omitempty"`
	// MaxAttempts and Deadline are the step's, and are there only to be shown to a worker.
	MaxAttempts int64 `json:"max_attempts,omitempty"`
	Deadline    int64 `json:"deadline,omitempty"`
	// KiB is the size of the arguments, rounded down.
	KiB int64 `json:"kib,omitempty"`
	// Scheduled finds the arguments. Arguments saves that read for the host
	// that scheduled the step, and is not stored.
	Scheduled EventRef        `json:"scheduled"`
	Arguments history.Payload `json:"-"`
	Heartbeat json.RawMessage `json:"heartbeat,omitempty"`
	// LastError and RetryAt are set if history does not have the retry that led to this attempt.
	LastError *abi.Error `json:"last_error,omitempty"`
	RetryAt   int64      `json:"retry_at,omitempty"`
}

// Key is the same for every attempt of a step, and differs between steps.
func (t *Task) Key() string { return t.Attempt.Scheduled.RunID + "-" + strconv.FormatInt(t.Step, 10) }

// TaskEffect puts a task, replacing any with its key, or removes one.
type TaskEffect struct {
	Task
	Remove bool
}

func (t *Turn) putTask(kind TaskKind, step, dueAt int64) {
	key := TaskKey{RunID: t.RunID, Kind: kind, Step: step}
	t.setTask(TaskEffect{Task: Task{TaskKey: key, WorkflowID: t.ID, DueAt: dueAt}})
}

// RemoveTask withdraws a task, if there is one.
func (t *Turn) RemoveTask(key TaskKey) { t.setTask(TaskEffect{Task: Task{TaskKey: key}, Remove: true}) }

func (t *Turn) setTask(effect TaskEffect) {
	if t.tasks == nil {
		t.tasks = map[TaskKey]TaskEffect{}
	}
	t.tasks[effect.TaskKey] = effect
}

// WorkerTasks returns the tasks for workers that the turn has put so far.
func (t *Turn) WorkerTasks() map[TaskKey]*Task {
	tasks := map[TaskKey]*Task{}
	for key, effect := range t.tasks {
		if effect.Route != nil {
			tasks[key] = &effect.Task
		}
	}
	return tasks
}

// Fire takes a Wake, FireTimer, ExpireStep or ExpireRun task that has come due. It may be stale.
func (t *Turn) Fire(key TaskKey) {
	switch {
	case !t.Open || key.RunID != t.RunID:
		t.RemoveTask(key)
	case key.Kind == Wake:
		t.WakeIfDue()
		// The claim moved the task's time, so write it back even if it stands.
		if _, written := t.tasks[key]; !written {
			t.writeWakeTask()
		}
	case key.Kind == ExpireRun:
		t.timeOut()
	case key.Kind == FireTimer:
		t.RemoveTask(key)
		t.fireTimer(key.Step)
	default:
		t.RemoveTask(key)
		t.expireActivity(key.Step)
	}
}

// NeededTasks lists the tasks without which the open run would wait for ever, or miss a time-out.
func (s *State) NeededTasks() (keys []TaskKey) {
	need := func(needed bool, kind TaskKind, step int64) {
		if needed {
			keys = append(keys, TaskKey{RunID: s.RunID, Kind: kind, Step: step})
		}
	}
	deadline, _ := s.Run.deadline()
	need(deadline != 0, ExpireRun, 0)
	need(s.WakeAt != 0, Wake, 0)
	need(s.Decision.Open, Decide, s.Decision.Number)
	for _, a := range InOrder(s.Run.Activities) {
		need(true, RunActivity, a.Step)
		need(a.Deadline != 0, ExpireStep, a.Step)
	}
	timers := s.Run.OpenTimers()
	for _, step := range slices.Sorted(maps.Keys(timers)) {
		// A wait whose time has come is ended by the next workflow task.
		need(step != s.Run.Wait, FireTimer, step)
	}
	return keys
}
