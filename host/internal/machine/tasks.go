package machine

import (
	"encoding/json"
	"strconv"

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
	// Wake and ExpireStep are handed back to Fire.
	Wake       TaskKind = "wake"
	ExpireStep TaskKind = "expire"
)

// TaskKey names a task. A run has at most one of a kind for each step.
type TaskKey struct {
	RunID string   `json:"-"`
	Kind  TaskKind `json:"kind"`
	Step  int64    `json:"step,omitempty"`
}

// ID is unique within the run.
func (k TaskKey) ID() string { return string(k.Kind) + "/" + strconv.FormatInt(k.Step, 10) }

// Task is work that outlives the turn which asked for it.
type Task struct {
	TaskKey
	WorkflowID string   `json:"workflow"`
	DueAt      int64    `json:"-"`
	Attempt    *Attempt `json:"attempt,omitempty"`
}

// Attempt is what is needed to try an activity once.
type Attempt struct {
	Name               string `json:"name"`
	Number             int64  `json:"number"`
	Deployment         string `json:"deployment,omitempty"`
	Remote             bool   `json:"remote,omitempty"`
	Queue              string `json:"queue,omitempty"`
	TimeoutMS          int64  `json:"timeout_ms"`
	HeartbeatTimeoutMS int64  `json:"heartbeat_timeout_ms,omitempty"`
	// Scheduled finds the arguments. Arguments saves that read for the host
	// that scheduled the step, and is not stored.
	Scheduled EventRef        `json:"scheduled"`
	Arguments history.Payload `json:"-"`
	Heartbeat json.RawMessage `json:"heartbeat,omitempty"`
}

// Key is the same for every attempt of a step, and differs between steps.
func (t *Task) Key() string { return t.Attempt.Scheduled.RunID + "-" + strconv.FormatInt(t.Step, 10) }

// TaskEffect puts a task, replacing any with its key, or removes one.
type TaskEffect struct {
	Task
	Remove bool
}

func (t *Turn) putTask(kind TaskKind, step, dueAt int64, attempt *Attempt) {
	key := TaskKey{RunID: t.RunID, Kind: kind, Step: step}
	t.setTask(TaskEffect{Task: Task{TaskKey: key, WorkflowID: t.ID, DueAt: dueAt, Attempt: attempt}})
}

func (t *Turn) removeTask(key TaskKey) { t.setTask(TaskEffect{Task: Task{TaskKey: key}, Remove: true}) }

func (t *Turn) setTask(effect TaskEffect) {
	if t.tasks == nil {
		t.tasks = map[TaskKey]TaskEffect{}
	}
	t.tasks[effect.TaskKey] = effect
}

// Fire takes a Wake or ExpireStep task that has come due. It may be stale.
func (t *Turn) Fire(key TaskKey) {
	switch {
	case !t.Open || key.RunID != t.RunID:
		t.removeTask(key)
	case key.Kind == Wake:
		t.WakeIfDue()
		// The claim moved the task's time, so write it back even if it stands.
		if _, written := t.tasks[key]; !written {
			t.writeWakeTask()
		}
	default:
		t.removeTask(key)
		t.expireActivity(key.Step)
	}
}
