package verify

import (
	"errors"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
)

// strayTasks finds tasks that cannot be read, that nobody would take, or that need a run which is gone.
func (a *audit) strayTasks() error {
	var failure error
	err := store.Each(a.ctx, a.Store.Tasks, store.TaskQuery{Namespace: a.Namespace}, func(row store.Task) error {
		t, err := rows.DecodeTask(row)
		if err != nil {
			a.flaw(row.RunID, "%v", err)
			return nil
		}
		served, err := a.isServed(&t)
		if err != nil {
			return err
		}
		if !served {
			a.flaw(row.RunID, "the task %s is in the queue %q, where nobody looks for it", row.ID, t.Queue)
		}
		if slices.Contains([]machine.TaskKind{machine.RunActivity, machine.Wake, machine.Decide, machine.FireTimer}, t.Kind) && failure == nil {
			var run store.Run
			if run, failure = a.Store.RunRow(a.ctx, a.Namespace, t.RunID); failure == nil && run.ID == "" {
				a.flaws = append(a.flaws, Flaw{t.WorkflowID, t.RunID, "the run has the task " + row.ID + ", and is missing from the store"})
			}
		}
		return nil
	})
	return errors.Join(err, failure)
}

// isServed reports whether somebody looks for the task in the queue that it is in.
func (a *audit) isServed(t *rows.Task) (bool, error) {
	queues := []string{t.HomeQueue(), rows.InputQueue, rows.FanOutQueue, rows.ParkedQueue}
	b, found := t.Backlog()
	if !found {
		return slices.Contains(queues, t.Queue) || (t.Attempt != nil && t.Queue == t.LimitQueue()), nil
	}
	record, err := a.Store.Record(a.ctx, a.Namespace, b.Key())
	return record.Version != store.Absent && (b.Of == rows.Suspects || slices.Contains(queues, b.Of)), rows.UnlessDamaged(err)
}

// tasks checks that all which the run waits for will happen, and that no activity runs which it does not wait for.
func (a *audit) tasks(w *machine.Workflow, run *machine.Run) error {
	has := map[string]bool{}
	err := store.Each(a.ctx, a.Store.Tasks, store.TaskQuery{Namespace: a.Namespace, RunID: run.RunID}, func(row store.Task) error {
		has[row.ID] = true
		switch t, err := rows.DecodeTask(row); {
		case err != nil:
		case t.Kind == machine.RunActivity && run.Activities[t.Step].Step == 0:
			a.flaw(run.RunID, "after event %d step %d is no open activity, and it has the task %s", run.Seq, t.Step, row.ID)
		case t.Kind == machine.Wake && t.Lease == 0 && t.DueAt != w.WakeAt:
			a.flaw(run.RunID, "after event %d the task %s is due at another time than the run is", run.Seq, row.ID)
		}
		return nil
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
			t, err := a.Store.Task(a.ctx, rows.TaskRef{Namespace: a.Namespace, TaskKey: machine.TaskKey{RunID: call.RunID, Kind: machine.Deliver, Step: call.Step, Part: part}})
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
		children, _, err := a.Store.ListRuns(a.ctx, store.RunQuery{Namespace: a.Namespace, WorkflowID: call.Target, Statuses: rows.OpenStatuses, Limit: 1})
		if err != nil || (len(children) > 0 && children[0].Parent != nil && *children[0].Parent == call.StepRef) {
			return true, err
		}
	}
	return exists(history.ChildRunCompleted, history.ChildRunFailed, history.ChildRunCancelled, history.ChildRunTerminated,
		history.SignalDelivered, history.SignalUndelivered)
}
