package engine

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/replay"
	"github.com/reprise-engine/reprise/wasm/sandbox"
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
	if gone, err := a.isHalfPurged(&stored); gone || err != nil {
		return err
	}
	run, upgraded, err := a.fold(&stored, lastSeq)
	if err != nil {
		return err
	}
	if row.ID == w.RunID && w.Open != run.Status.Open() {
		a.flaw(row.ID, "after event %d the run is %s, and its workflow's row says otherwise", lastSeq, run.Status)
	}
	if want, err := runRow(&run.Summary); err != nil || !sameRun(want, row) {
		a.flaw(row.ID, "the run's row is not what events 1 to %d add up to: they leave it %s", lastSeq, run.Status)
	}
	if run.Status.Open() && !run.OnWorker() {
		if _, err := a.engine.Catalog.Deployment(a.ctx, a.Namespace, run.Deployment); err != nil {
			return err
		}
	}
	if err := a.tasks(w, run); err != nil || !replayed || run.OnWorker() {
		return err
	}
	// An upgrade may have been allowed to change arguments.
	guest, err := a.engine.replay(a.ctx, a.Namespace, &stored, lastSeq, replay.Options{CompareArguments: !upgraded})
	if err == nil {
		a.Replayed++
		guest.Close()
	} else if _, refused := errors.AsType[*sandbox.LoadError](err); refused || strings.Contains(err.Error(), "(--max-") {
		err = fmt.Errorf("%w; if the hosts have higher limits, give the same here", err)
	}
	return err
}

// isHalfPurged reports whether retention has taken the events that a closed redrive shares, and has yet to take the run.
func (a *audit) isHalfPurged(run *machine.Summary) (bool, error) {
	if run.Status.Open() || len(run.Shared) == 0 {
		return false, nil
	}
	n, err := a.engine.Catalog.Namespace(a.ctx, a.Namespace)
	if err != nil || n.RetentionMS == 0 {
		return false, err
	}
	first, err := a.engine.Storage.Runs(a.ctx, store.RunQuery{Namespace: a.Namespace, ID: run.Shared[0].RunID, Limit: 1})
	return len(first) == 0, err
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
func (a *audit) fold(of *machine.Summary, lastSeq int64) (run *machine.Run, upgraded bool, err error) {
	run = &machine.Run{}
	err = a.engine.eachEventPage(a.ctx, a.Namespace, of, 0, lastSeq, func(events []history.Event) error {
		for i := range events {
			if why := misfit(run, &events[i]); why != "" {
				return fmt.Errorf("event %d (%s) %s", events[i].Seq, events[i].Type, why)
			}
			run.Apply(&events[i])
			upgraded = upgraded || events[i].Type == history.WorkflowUpgraded
		}
		a.Events += int64(len(events))
		return nil
	})
	if err != nil {
		return nil, false, err
	}
	later, err := a.engine.readEvents(a.ctx, a.Namespace, of, lastSeq, 1)
	if len(later) > 0 {
		err = fmt.Errorf("the history should end at event %d, and goes on", lastSeq)
	}
	return run, upgraded, err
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
