package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/limits"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/replay"
	"github.com/reprise-engine/reprise/wasm/sandbox"
)

// load makes the state ready for a batch. It reports whether the state was
// read just now, as opposed to cached or assumed.
func (a *actor) load(ctx context.Context, batch []*request) (fresh bool, err error) {
	if a.state == nil && batch[0].expectsNew && !batch[0].again {
		a.version, a.state = store.Absent, &machine.State{Namespace: a.Namespace, ID: a.WorkflowID}
		return false, nil
	}
	needsGuest := slices.ContainsFunc(batch, func(r *request) bool { return r.needsGuest })
	if needsGuest && a.state != nil && a.guest == nil && a.state.Open && a.state.Run.Status == machine.Running {
		a.dropState()
	}
	if stale := a.stale.Swap(false); a.state != nil && !stale {
		return false, nil
	}
	workflow, version, err := a.engine.readWorkflow(ctx, a.Address)
	if err != nil || (a.state != nil && version == a.version) {
		return true, err
	}
	a.latest.Store(nil)
	run, err := a.loadRun(ctx, workflow, needsGuest)
	a.version, a.state = version, &machine.State{Namespace: a.Namespace, ID: a.WorkflowID, Workflow: workflow, Run: run}
	if err == nil {
		a.tidy(ctx)
	}
	return true, err
}

// loadRun brings the current run up to date from the nearest point that the
// actor has: its state, its checkpoint, or the start of the history.
func (a *actor) loadRun(ctx context.Context, w machine.Workflow, needsGuest bool) (*machine.Run, error) {
	if w.Open && a.state != nil && a.state.RunID == w.RunID {
		return a.state.Run, a.catchUp(ctx, a.state.Run, w)
	}
	a.dropGuest()
	if w.RunID == "" {
		return nil, nil
	}
	if w.Open {
		if restored := a.restoreCheckpoint(ctx, w.RunID); restored != nil {
			a.guest = restored.guest
			return restored.run, a.catchUp(ctx, restored.run, w)
		}
	}
	summary, err := a.engine.readRun(ctx, a.Address, w.RunID)
	if err != nil || !w.Open {
		return &machine.Run{Summary: summary, Seq: w.LastSeq, Clock: summary.ClosedAt}, err
	}
	if needsGuest && summary.Status == machine.Running {
		if a.guest, err = a.engine.newGuest(ctx, a.Namespace, summary.Module); err != nil {
			return nil, err
		}
	}
	run := &machine.Run{}
	return run, a.catchUp(ctx, run, w)
}

// catchUp applies the events that run lacks, and replays them if there is a guest.
func (a *actor) catchUp(ctx context.Context, run *machine.Run, w machine.Workflow) error {
	err := a.engine.eachEventPage(ctx, a.Namespace, w.RunID, run.Seq, w.LastSeq, func(events []history.Event) error {
		for i := range events {
			run.Apply(&events[i])
		}
		if a.guest == nil {
			return nil
		}
		a.engine.counters.replayedEvents.Add(int64(len(events)))
		return a.noteReplayFailure(a.guest.Feed(ctx, events), w.LastSeq)
	})
	if err != nil || a.guest == nil {
		return err
	}
	return a.noteReplayFailure(a.guest.Settle(ctx), w.LastSeq)
}

// noteReplayFailure keeps an error that is the code's fault for the next turn
// to record, and returns any other.
func (a *actor) noteReplayFailure(err error, lastSeq int64) error {
	why := blame(err)
	if why == nil {
		return err
	}
	a.dropGuest()
	// Every input so far was handled once, and other code will have to replay them all.
	why.Handled = lastSeq
	a.replayFailure = why
	return nil
}

// blame returns why a run must be blocked, or nil if err is not its code's fault.
func blame(err error) *history.Blocked {
	if fault, ok := errors.AsType[*sandbox.Fault](err); ok {
		return &history.Blocked{Kind: string(fault.Kind), Reason: fault.Reason + limits.SettingBehind(string(fault.Kind)), Stack: fault.Stack}
	}
	if mismatch, ok := errors.AsType[*replay.Mismatch](err); ok {
		return &history.Blocked{Kind: "mismatch", Reason: mismatch.Error()}
	}
	if over, ok := errors.AsType[overLimit](err); ok {
		return &history.Blocked{Kind: machine.BlockedByLimit, Reason: string(over)}
	}
	return nil
}

func (e *Engine) newGuest(ctx context.Context, namespace, module string) (*replay.Guest, error) {
	instance, err := e.Catalog.NewInstance(ctx, namespace, module)
	if err != nil {
		return nil, err
	}
	return replay.New(instance), nil
}
