package machine

import (
	"bytes"

	"github.com/reprise-engine/reprise/wasm/history"
)

// This file has the timers and waits of a run on a worker, which are steps.

func (t *Turn) startTimer(command history.Event, delayMS int64) {
	command.DueAt = after(t.now, delayMS)
	t.record(command)
	t.putTask(FireTimer, command.Step, command.DueAt)
}

func (t *Turn) openWait(command history.Event, id string, timeoutMS *int64) {
	t.satisfyWait()
	idField, timerKind := "condition_wait_id", "condition_timeout"
	if command.Type == history.SignalWaitOpened {
		idField, timerKind = "signal_wait_id", "signal_timeout"
	}
	command.Fields = With(command.Fields, idField, id)
	if timeoutMS == nil {
		t.record(command)
		return
	}
	command.DueAt = after(t.now, *timeoutMS)
	// A wait that is opened again, after an input that did not end it, keeps its deadline.
	const occurrence = "condition_wait_occurrence_id"
	if was := t.lastWait; was.DueAt != 0 && was.Fields[occurrence] != nil && bytes.Equal(was.Fields[occurrence], command.Fields[occurrence]) {
		command.DueAt = was.DueAt
	}
	command.Fields = With(With(command.Fields, "timer_id", id), "timer_kind", timerKind)
	t.record(command)
	t.record(history.Event{
		Type: history.TimerScheduled, Step: command.Step, DueAt: command.DueAt, Fields: With(nil, "delay_seconds", command.Fields["timeout_seconds"]),
	})
	t.putTask(FireTimer, command.Step, command.DueAt)
}

// satisfyWait ends the open wait, since the code has moved on from it. Only the
// worker can tell whether the condition holds: if not, it opens another wait.
func (t *Turn) satisfyWait() {
	step := t.Run.Wait
	if step == 0 {
		return
	}
	t.lastWait = t.Run.Steps[step]
	end := history.Event{Type: history.ConditionWaitSatisfied, Step: step}
	if t.lastWait.Type == history.SignalWaitOpened {
		end.Type, end.Name = history.SignalApplied, t.lastWait.Name
	}
	t.record(end)
	if t.lastWait.DueAt != 0 {
		t.record(history.Event{Type: history.TimerCancelled, Step: step, DueAt: t.lastWait.DueAt})
		t.RemoveTask(TaskKey{RunID: t.RunID, Kind: FireTimer, Step: step})
	}
}

func (t *Turn) fireTimer(step int64) {
	timer, known := t.Run.Steps[step]
	if !known || timer.EndedAt != 0 {
		return
	}
	// The clock may have been set back since the task was claimed.
	if t.now = max(t.now, timer.DueAt); step == t.Run.Wait {
		t.endOverdueWait()
	} else {
		t.record(history.Event{Type: history.TimerFired, Step: step, DueAt: timer.DueAt})
	}
}

// endOverdueWait times the open wait out, unless an input that came in time may yet meet its condition.
func (t *Turn) endOverdueWait() {
	step := t.Run.Wait
	wait := t.Run.Steps[step]
	if wait.DueAt == 0 || wait.DueAt > t.now || t.Decision.Open || t.Decision.Oldest != 0 {
		return
	}
	t.RemoveTask(TaskKey{RunID: t.RunID, Kind: FireTimer, Step: step})
	t.record(history.Event{Type: history.TimerFired, Step: step, DueAt: wait.DueAt})
	if wait.Type == history.ConditionWaitOpened {
		t.record(history.Event{Type: history.ConditionWaitTimedOut, Step: step})
	}
}

// eachTimer visits the tasks that the open steps have of their own.
func (t *Turn) eachTimer(visit func(key TaskKey, dueAt int64)) {
	for number, step := range t.Run.Steps {
		if step.EndedAt != 0 || step.DueAt == 0 {
			continue
		}
		key := TaskKey{RunID: t.RunID, Kind: FireTimer, Step: number}
		if step.Type == history.ChildWorkflowScheduled {
			key.Kind = RetryChild
		}
		visit(key, step.DueAt)
	}
}
