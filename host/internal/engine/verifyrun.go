package engine

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/replay"
)

// run checks a run's row, its tasks and its code against its history.
func (a *audit) run(w *machine.Workflow, row store.Run, replayed bool) error {
	stored, err := summaryOf(row)
	if err != nil {
		return err
	}
	a.Runs++
	lastSeq := stored.CloseSeq
	if row.ID == w.RunID {
		lastSeq = w.LastSeq
	} else if stored.Status.Open() {
		return errors.New("the run is open, and is not its workflow's current one")
	}
	run, err := a.fold(&stored, lastSeq)
	if err != nil {
		return err
	}
	if row.ID == w.RunID && w.Open != run.Status.Open() {
		a.flaw(row.ID, "after event %d the run is %s, and its workflow's row says otherwise", lastSeq, run.Status)
	}
	if want, err := runRow(&run.Summary); err != nil || !sameRun(want, row) {
		a.flaw(row.ID, "the run's row is not what events 1 to %d add up to: they leave it %s", lastSeq, run.Status)
	}
	if err := a.tasks(w, run); err != nil || !replayed || run.OnWorker() {
		return err
	}
	// An upgrade may have been allowed to change arguments.
	guest, err := a.engine.replay(a.ctx, a.Namespace, &stored, lastSeq, replay.Options{CompareArguments: w.Upgrades == 0})
	if err == nil {
		a.Replayed++
		guest.Close()
	}
	return err
}

// sameRun passes the rows through their type, so that an earlier release's spelling of one makes no difference.
func sameRun(a, b store.Run) bool {
	canonical := func(row store.Run) store.Run {
		summary, _ := summaryOf(row) // Both have been read or written as one.
		row, _ = runRow(&summary)
		return row
	}
	sameAttributes := len(a.Attributes) == len(b.Attributes) &&
		!slices.ContainsFunc(a.Attributes, func(x store.Attribute) bool { return !slices.Contains(b.Attributes, x) })
	return sameAttributes && a.ID == b.ID && a.WorkflowID == b.WorkflowID && a.Type == b.Type && a.Status == b.Status && a.Module == b.Module &&
		bytes.Equal(canonical(a).Data, canonical(b).Data)
}

// fold adds a history up, and stops at the first event that cannot follow those before it.
func (a *audit) fold(of *machine.Summary, lastSeq int64) (*machine.Run, error) {
	run := &machine.Run{}
	err := a.engine.eachEventPage(a.ctx, a.Namespace, of, 0, lastSeq, func(events []history.Event) error {
		for i := range events {
			if why := misfit(run, &events[i]); why != "" {
				return fmt.Errorf("event %d (%s) %s", events[i].Seq, events[i].Type, why)
			}
			run.Apply(&events[i])
		}
		a.Events += int64(len(events))
		return nil
	})
	if err != nil {
		return nil, err
	}
	later, err := a.engine.readEvents(a.ctx, a.Namespace, of, lastSeq, 1)
	if len(later) > 0 {
		err = fmt.Errorf("the history should end at event %d, and goes on", lastSeq)
	}
	return run, err
}

// misfit says why the event cannot be the run's next, or nothing.
func misfit(run *machine.Run, e *history.Event) string {
	_, isActivity := run.Activities[e.Step]
	_, isCall := run.Calls[e.Step]
	switch {
	case run.CloseSeq != 0:
		return "comes after the run has closed"
	case e.Time < run.Clock:
		return "is earlier than the one before it"
	case e.Type == history.TimerFired && e.Time < e.DueAt:
		return "is earlier than its timer was due"
	case (e.Type.CompletesStep() || e.Type.FailsStep()) && !isActivity && !isCall:
		return fmt.Sprintf("ends step %d, which is not open", e.Step)
	default:
		return ""
	}
}

// tasks checks that all which the run waits for will happen, and that no activity runs which it does not wait for.
func (a *audit) tasks(w *machine.Workflow, run *machine.Run) error {
	has := map[string]bool{}
	err := a.eachTask(run.RunID, func(row store.Task) {
		has[row.ID] = true
		if t, err := decodeTask(row); err == nil && t.Kind == machine.RunActivity && run.Activities[t.Step].Step == 0 {
			a.flaw(run.RunID, "after event %d step %d is no open activity, and it has the task %s", run.Seq, t.Step, row.ID)
		}
	})
	if err != nil || !run.Status.Open() {
		return err
	}
	for _, key := range (&machine.State{Workflow: *w, Run: run}).NeededTasks() {
		if !has[key.ID()] {
			a.flaw(run.RunID, "after event %d the run waits for the task %s, which is missing from the store", run.Seq, key.ID())
		}
	}
	for _, call := range machine.InOrder(run.Calls) {
		if has[machine.TaskKey{Kind: machine.RetryChild, Step: call.Step}.ID()] {
			continue
		}
		if underWay, err := a.isUnderWay(call); err != nil {
			return err
		} else if !underWay {
			a.flaw(run.RunID, "after event %d step %d waits for workflow %q, which will never answer", run.Seq, call.Step, call.Target)
		}
	}
	return nil
}

// isUnderWay reports whether a call's child is running, or the call or its outcome is on its way.
func (a *audit) isUnderWay(call machine.Call) (bool, error) {
	exists := func(parts ...history.Type) (bool, error) {
		for _, part := range parts {
			t, err := a.engine.readTask(a.ctx, taskRef{a.Namespace, machine.TaskKey{RunID: call.RunID, Kind: machine.Deliver, Step: call.Step, Part: part}})
			if t != nil || err != nil {
				return true, err
			}
		}
		return false, nil
	}
	// The reads are in the order in which a call moves on, so that it cannot slip between them.
	if sent, err := exists(history.ChildWorkflowScheduled, history.SignalSent); sent {
		return true, err
	}
	if call.IsChild() {
		open := []string{string(machine.Running), string(machine.Blocked)}
		children, _, err := a.engine.List(a.ctx, store.RunQuery{Namespace: a.Namespace, WorkflowID: call.Target, Statuses: open, Limit: 1})
		if err != nil || (len(children) > 0 && children[0].Parent != nil && *children[0].Parent == call.StepRef) {
			return true, err
		}
	}
	return exists(history.ChildRunCompleted, history.ChildRunFailed, history.ChildRunCancelled, history.ChildRunTerminated,
		history.SignalDelivered, history.SignalUndelivered)
}
