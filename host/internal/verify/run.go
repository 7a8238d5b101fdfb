package verify

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/limits"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/host/internal/search"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/replay"
	"github.com/reprise-engine/reprise/wasm/sandbox"
)

// run checks a run's row, its tasks and its code against its history.
func (a *audit) run(w *machine.Workflow, row store.Run, replayed bool) error {
	stored, err := rows.DecodeRun(row)
	if err != nil {
		return err
	}
	a.Runs++
	if stored.IsDamaged() {
		a.flaw(row.ID, "the run is blocked since %s", stored.Blocked.Reason)
	}
	if err := a.index(row); err != nil {
		return err
	}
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
	if want, err := encodeRun(&run.Summary); err != nil || !sameRun(want, row) {
		a.flaw(row.ID, "the run's row is not what events 1 to %d add up to: they leave it %s", lastSeq, run.Status)
	}
	if run.Status.Open() && !run.OnWorker() {
		if _, err := a.Catalog.Deployment(a.ctx, a.Namespace, run.Deployment); err != nil {
			return err
		}
	}
	if err := a.tasks(w, run); err != nil || !replayed || run.OnWorker() {
		return err
	}
	// An upgrade may have been allowed to change arguments.
	return explainReplay(a.replay(&stored, lastSeq, replay.Options{CompareArguments: !upgraded}))
}

func (a *audit) replay(run *machine.Summary, lastSeq int64, options replay.Options) error {
	instance, err := a.Catalog.NewInstance(a.ctx, a.Namespace, run.Module)
	if err != nil {
		return err
	}
	guest := replay.New(instance, options)
	defer guest.Close()
	err = a.Store.History(a.Namespace, run).EachPage(a.ctx, 0, lastSeq, func(events []history.Event) error { return guest.Feed(a.ctx, events) })
	if err == nil {
		err = guest.Settle(a.ctx)
	}
	if err == nil {
		a.Replayed++
	}
	return err
}

func explainReplay(err error) error {
	const prefix, hint = "the run's code cannot be replayed: ", "; if the hosts have higher limits, give the same here"
	if fault, ok := errors.AsType[*sandbox.Fault](err); ok {
		if setting := limits.SettingBehind(string(fault.Kind)); setting != "" {
			return errors.New(prefix + fault.Reason + setting + hint)
		}
		return errors.New(prefix + fault.Reason)
	}
	if _, ok := errors.AsType[*replay.Mismatch](err); ok {
		return fmt.Errorf(prefix+"%w", err)
	}
	if _, ok := errors.AsType[*sandbox.LoadError](err); ok {
		return fmt.Errorf("%w"+hint, err)
	}
	return err
}

func encodeRun(run *machine.Summary) (store.Run, error) {
	return rows.EncodeRun(run, search.Index(&run.Labels))
}

// isHalfPurged reports whether retention has taken the events that a closed redrive shares, and has yet to take the run.
func (a *audit) isHalfPurged(run *machine.Summary) (bool, error) {
	if run.Status.Open() || len(run.Shared) == 0 {
		return false, nil
	}
	n, err := a.Catalog.Namespace(a.ctx, a.Namespace)
	if err != nil || n.RetentionMS == 0 {
		return false, err
	}
	first, err := a.Store.RunRow(a.ctx, a.Namespace, run.Shared[0].RunID)
	return first.ID == "", err
}

// sameRun passes the rows through their type, so that an earlier release's spelling of one makes no difference.
func sameRun(a, b store.Run) bool {
	canonical := func(row store.Run) store.Run {
		summary, _ := rows.DecodeRun(row) // Both have been read or written as one.
		row, _ = encodeRun(&summary)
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
	err = a.Store.History(a.Namespace, of).EachPage(a.ctx, 0, lastSeq, func(events []history.Event) error {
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
	later, err := a.Store.History(a.Namespace, of).Page(a.ctx, lastSeq, 1)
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
