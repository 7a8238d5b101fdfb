package machine

import (
	"crypto/sha256"
	"encoding/json"
	"maps"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// WorkerState is what the history of a run on a worker adds to a Run.
type WorkerState struct {
	Contract *history.Contract
	LastStep int64
	// Steps holds the activities, children, timers and waits that are open, and
	// those that a worker could still send again.
	Steps map[int64]Step
	// Wait is the step of the open condition or signal wait, or zero.
	Wait int64

	// openSteps counts those that are open, and openInGroup those of each parallel group.
	openSteps   int
	openInGroup map[int64]int
	// batch is the Cause of the latest commands.
	batch int64
}

// Step is a command of a worker that takes time.
type Step struct {
	Type history.Type
	Name string
	// Fields are repeated on every event about the step.
	Fields history.Fields
	// DueAt is when its timer fires, or when a child is started again. It may be zero.
	DueAt int64
	// EndedAt is the Seq of its outcome, or zero.
	EndedAt int64
	// Group is the first step of the parallel group that it is in, or zero.
	Group int64

	batch     int64
	arguments [sha256.Size]byte
	// The rest is for a child.
	attempt int64
	policy  *abi.Policy
	retry   *history.Retry
}

func (w WorkerState) cloneWorkerState() WorkerState {
	w.Steps, w.openInGroup = maps.Clone(w.Steps), maps.Clone(w.openInGroup)
	return w
}

// OpenTimers returns the timers and the wait that are open, by step.
func (w *WorkerState) OpenTimers() map[int64]Step {
	open := maps.Clone(w.Steps)
	maps.DeleteFunc(open, func(_ int64, s Step) bool { return s.EndedAt != 0 || s.Type.HasEffect() })
	return open
}

func opensStep(t history.Type) bool {
	return t == history.ActivityScheduled || t == history.ChildWorkflowScheduled || t == history.TimerScheduled || opensWait(t)
}

func opensWait(t history.Type) bool {
	return t == history.ConditionWaitOpened || t == history.SignalWaitOpened
}

func endsStep(t history.Type) bool {
	return t.CompletesStep() || t.FailsStep() || t == history.TimerFired || t == history.ConditionWaitSatisfied || t == history.SignalApplied
}

func (r *Run) applyOnWorker(e *history.Event) {
	if e.Cause > r.batch {
		r.batch = e.Cause
		r.forgetSeenSteps()
	}
	step, known := r.Steps[e.Step]
	r.LastStep = max(r.LastStep, e.Step)
	switch {
	case opensStep(e.Type) && !known:
		r.openStep(e)
	case endsStep(e.Type) && known && step.EndedAt == 0:
		step.EndedAt, r.openSteps = e.Seq, r.openSteps-1
		if r.Steps[e.Step] = step; step.Group != 0 {
			if r.openInGroup[step.Group]--; r.openInGroup[step.Group] == 0 {
				delete(r.openInGroup, step.Group)
			}
		}
		if r.Wait == e.Step {
			r.Wait = 0
		}
	case e.Type == history.ChildRetryScheduled:
		step.attempt, step.DueAt = e.Attempt+1, e.DueAt
		r.Steps[e.Step] = step
	case e.Type == history.RepairRequested:
		r.Status, r.Blocked = Running, nil
	case e.Type.Closes():
		r.WorkerState = WorkerState{Contract: r.Contract}
	}
}

func (r *Run) openStep(e *history.Event) {
	set(&r.Steps, e.Step, Step{
		Type: e.Type, Name: e.Name, Fields: e.Fields, DueAt: e.DueAt, Group: e.Group,
		batch: e.Cause, arguments: sha256.Sum256(e.Payload.Data), attempt: 1, policy: e.Policy, retry: e.Retry,
	})
	if r.openSteps++; e.Group != 0 {
		set(&r.openInGroup, e.Group, r.openInGroup[e.Group]+1)
	}
	if opensWait(e.Type) {
		r.Wait = e.Step
	}
}

// pendingBatches finds the tasks that had a step open when a worker looked at the history.
func (r *Run) pendingBatches(seen int64) map[int64]bool {
	pending := map[int64]bool{}
	for _, step := range r.Steps {
		if step.EndedAt == 0 || step.EndedAt > seen {
			pending[step.batch] = true
		}
	}
	return pending
}

func (r *Run) forgetSeenSteps() {
	pending := r.pendingBatches(r.batch)
	maps.DeleteFunc(r.Steps, func(_ int64, step Step) bool { return !pending[step.batch] })
}

// mergeAttributes lays one JSON object over another. A null removes its name.
func mergeAttributes(current, changes json.RawMessage) json.RawMessage {
	all := map[string]json.RawMessage{}
	_, _ = json.Unmarshal(current, &all), json.Unmarshal(changes, &all) // Each is an object, or empty.
	maps.DeleteFunc(all, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	data, _ := json.Marshal(all)
	return data
}

// With returns a copy of the fields that has one more.
func With(fields history.Fields, name string, value any) history.Fields {
	data, _ := json.Marshal(value) // Callers pass only plain values.
	return merged(fields, history.Fields{name: data})
}

func merged(under, over history.Fields) history.Fields {
	if len(over) == 0 {
		return under
	}
	all := make(history.Fields, len(under)+len(over))
	maps.Copy(all, under)
	maps.Copy(all, over)
	return all
}
