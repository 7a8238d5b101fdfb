package engine

import (
	"context"
	"errors"

	"github.com/reprise-engine/reprise/host/internal/limits"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/planted"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/replay"
	"github.com/reprise-engine/reprise/wasm/sandbox"
)

// load makes the state ready for a batch. It reports whether the state was
// read just now, as opposed to cached or assumed.
func (a *actor) load(ctx context.Context, batch []*request) (fresh bool, err error) {
	if a.state == nil && batch[0].New && !batch[0].Fresh {
		a.version, a.state = store.Absent, &machine.State{Namespace: a.Namespace, ID: a.WorkflowID}
		return false, nil
	}
	var needs Needs
	for _, r := range batch {
		needs.Code, needs.Copy = needs.Code || r.Code, needs.Copy || r.Copy
		needs.Fresh, needs.Urgent = needs.Fresh || r.Fresh, needs.Urgent || r.Urgent
	}
	if a.damage != nil || (needs.Urgent && a.version == store.Absent) {
		a.dropState()
	}
	if a.state != nil && a.state.Run != nil && a.guest == nil && a.replayFailure == nil && needs.code(&a.state.Run.Summary) {
		a.dropState()
	}
	noticed := a.stale.Load()
	if noticed {
		a.published.Store(nil)
		a.stale.Store(false)
	}
	if stale := noticed || a.contention.expectsChange(); a.state != nil && !stale && !needs.Fresh {
		return false, nil
	}
	workflow, version, err := a.engine.Store.Workflow(ctx, a.Address)
	if err == nil && version == store.Absent && needs.Urgent {
		// Only what ends a run pays for this read, so that a run which has lost that row can still be ended.
		err = a.lostItsRow(ctx)
	}
	if damage := ownDamage(err); damage != nil {
		return true, a.salvage(ctx, nil, version, damage)
	}
	if err != nil || (a.state != nil && version == a.version) {
		return true, err
	}
	a.dropLatest()
	if a.state != nil {
		a.contention.readFirst = readFirstTurns
	}
	run, err := a.loadRun(ctx, workflow, needs)
	if damage := ownDamage(err); damage != nil {
		// Retention may have deleted the run since the workflow's row was read.
		if _, now, err := a.engine.Store.Workflow(ctx, a.Address); err == nil && now != version {
			a.dropState()
			return a.load(ctx, batch)
		}
		return true, a.salvage(ctx, &workflow, version, damage)
	}
	a.version, a.streams = version, nil
	a.state = &machine.State{Namespace: a.Namespace, ID: a.WorkflowID, Workflow: workflow, Run: run}
	if err == nil {
		a.saveCheckpoint(ctx)
	}
	return true, err
}

// loadRun brings the current run up to date from the nearest point that the
// actor has: its state, its checkpoint, a snapshot, or the start of the history.
func (a *actor) loadRun(ctx context.Context, w machine.Workflow, needs Needs) (*machine.Run, error) {
	sameRun := w.RunID != "" && a.state != nil && a.state.RunID == w.RunID
	if sameRun && (a.state.Upgrades == w.Upgrades || planted.On(planted.OldCodeKept)) && (w.Open || needs.Copy) {
		return a.state.Run, a.catchUp(ctx, a.state.Run, a.state.Run.Summary, w.LastSeq)
	}
	a.dropGuest()
	if w.RunID == "" {
		return nil, nil
	}
	if w.Open {
		if restored := a.restoreCheckpoint(ctx, &w); restored != nil {
			a.guest = restored.guest
			return restored.run, a.catchUp(ctx, restored.run, restored.run.Summary, w.LastSeq)
		}
	}
	a.dropCheckpoint()
	summary, err := a.engine.Store.ExistingRun(ctx, a.Namespace, w.RunID)
	if err != nil || (!w.Open && !needs.code(&summary)) {
		return &machine.Run{Summary: summary, Seq: w.LastSeq, Clock: summary.ClosedAt}, err
	}
	run, err := a.startFrom(ctx, w, &summary, needs.code(&summary))
	if err != nil {
		return nil, err
	}
	return run, a.catchUp(ctx, run, summary, w.LastSeq)
}

// catchUp applies the events that run lacks, and replays them if there is a guest.
func (a *actor) catchUp(ctx context.Context, run *machine.Run, of machine.Summary, lastSeq int64) error {
	err := a.engine.Store.History(a.Namespace, &of).EachPage(ctx, run.Seq, lastSeq, func(events []history.Event) error {
		for i := range events {
			run.Apply(&events[i])
			if sent := events[i]; planted.On(planted.SendRepeatedInReplay) && a.guest != nil && sent.Type == history.MessageSent {
				call := machine.Call{StepRef: history.StepRef{WorkflowID: a.WorkflowID, RunID: sent.RunID, Step: sent.Step}, Target: sent.Target}
				go a.engine.Do(ctx, a.Address, Needs{}, func(t *Turn) error { t.Machine.Issue(call, sent); return nil }) //nolint:errcheck,unparam // It is a bug.
			}
		}
		if a.guest == nil {
			return nil
		}
		a.engine.Metrics.ReplayedEvents.Add(int64(len(events)))
		return a.noteReplayFailure(a.guest.Feed(ctx, events), lastSeq)
	})
	if err != nil || a.guest == nil {
		return err
	}
	return a.noteReplayFailure(a.guest.Settle(ctx), lastSeq)
}

// noteReplayFailure keeps an error that is the code's fault for the next turn
// to record, and returns any other.
func (a *actor) noteReplayFailure(err error, lastSeq int64) error {
	why := blockReason(err)
	if why == nil {
		return err
	}
	if limits.SettingBehind(why.Kind) != "" {
		// Some host has handled the event before, so this one must have a lower limit.
		return problem.New(problem.Unavailable, "this host cannot replay workflow %q within its limits: %s", a.WorkflowID, why.Reason)
	}
	a.dropGuest()
	// All inputs so far have been handled, so code that unblocks the run must replay them all.
	why.Handled = lastSeq
	a.replayFailure = why
	return nil
}

// blockReason returns why a run must be blocked, or nil if err is the fault of neither its code nor its rows.
func blockReason(err error) *history.Blocked {
	if fault, ok := errors.AsType[*sandbox.Fault](err); ok {
		return &history.Blocked{Kind: string(fault.Kind), Reason: fault.Reason + limits.SettingBehind(string(fault.Kind)), Stack: fault.Stack}
	}
	if mismatch, ok := errors.AsType[*replay.Mismatch](err); ok {
		return &history.Blocked{Kind: "mismatch", Reason: mismatch.Error(), Stack: mismatch.Stack}
	}
	if damage := ownDamage(err); damage != nil {
		return &history.Blocked{Kind: machine.BlockedByDamage, Reason: damage.Error()}
	}
	if over, ok := errors.AsType[overLimit](err); ok {
		return &history.Blocked{Kind: machine.BlockedByLimit, Reason: string(over)}
	}
	return nil
}

func (e *Engine) newGuest(ctx context.Context, namespace, module string, options replay.Options) (*replay.Guest, error) {
	instance, err := e.Catalog.NewInstance(ctx, namespace, module)
	if err != nil {
		return nil, err
	}
	return replay.New(instance, options), nil
}
