package machine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// Cancel asks the run's code to stop. A run on a worker closes at once instead.
// An empty runID means the current run.
func (t *Turn) Cancel(runID, reason string) error {
	err := t.RequireOpen(runID)
	if err == nil {
		t.requestCancel(reason)
	}
	return err
}

func (t *Turn) requestCancel(reason string) {
	if t.Run.CancelReason == nil {
		t.record(history.Event{Type: history.CancelRequested, Reason: reason})
	}
	if t.Run.OnWorker() {
		t.close(history.Event{Type: history.WorkflowCancelled})
	}
}

// Terminate closes the run without asking its code. An empty runID means the current run.
func (t *Turn) Terminate(runID, reason string) error {
	err := t.RequireOpen(runID)
	if err == nil {
		t.terminate(reason)
	}
	return err
}

func (t *Turn) terminate(reason string) {
	t.record(history.Event{Type: history.TerminateRequested, Reason: reason})
	t.close(history.Event{Type: history.WorkflowTerminated, Reason: reason})
}

// deadline returns when the run times out, or zero, and which time-out that is.
func (s *Summary) deadline() (at int64, which string) {
	if s.RunTimeoutMS > 0 {
		at, which = after(s.StartedAt, s.RunTimeoutMS), fmt.Sprint("run time-out of ", Duration(s.RunTimeoutMS))
	}
	if end := after(s.ExecutionStartedAt, s.ExecutionTimeoutMS); s.ExecutionTimeoutMS > 0 && (at == 0 || end < at) {
		at, which = end, fmt.Sprint("execution time-out of ", Duration(s.ExecutionTimeoutMS))
	}
	return at, which
}

func (t *Turn) timeOut() {
	_, which := t.Run.deadline()
	kind, _, _ := strings.Cut(which, " ")
	t.close(history.Event{
		Type: history.WorkflowTimedOut, Fields: With(nil, "timeout_kind", kind+"_timeout"),
		Error: &abi.Error{Type: abi.ErrorTimeout, Message: "the workflow did not finish within its " + which},
	})
}

// close records the run's last event, withdraws what it still waited for, and
// tells those who wait for it.
func (t *Turn) close(last history.Event) {
	run := t.Run
	for _, activity := range run.Activities {
		t.removeActivityTasks(activity)
	}
	if deadline, _ := run.deadline(); deadline != 0 {
		t.RemoveTask(TaskKey{RunID: t.RunID, Kind: ExpireRun})
	}
	t.setWakeAt(0)
	t.closeDecision()
	t.eachTimer(func(key TaskKey, _ int64) { t.RemoveTask(key) })
	t.leaveChildren()
	t.abandonUpdates(statusAfter[last.Type])
	if last.Type == history.WorkflowCancelled {
		last.Reason = *run.CancelReason
	}
	t.unseenSignals = slices.DeleteFunc(t.unhandled, func(e history.Event) bool { return e.Type != history.SignalReceived })
	t.record(last)
	if run.Parent != nil && last.Type != history.WorkflowContinuedAsNew {
		t.tellParent(&last)
	}
}
