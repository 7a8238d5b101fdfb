package engine

import (
	"context"
	"sync"

	"github.com/reprise-engine/reprise/host/internal/budget"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/snapshot"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/replay"
)

// maxSnapshotsAtOnce bounds the copies of guests, and the processors, that snapshots take.
const maxSnapshotsAtOnce = 2

// A fan-out gets this many times fewer snapshots, since each is large and soon out of date.
const fanOutRounds = 20

// snapshotter compresses snapshots beside the turns.
type snapshotter struct {
	slots   chan struct{}
	working sync.WaitGroup
}

// snapshotNotes are what an actor knows of its run's snapshots beyond the workflow's row.
type snapshotNotes struct {
	runID    string
	upgrades int64
	// tried is the last that this host began, and useless the last that it could not restore.
	tried, useless machine.SnapshotRef
}

func (a *actor) notesOn(w *machine.Workflow) *snapshotNotes {
	if a.snapshots.runID != w.RunID || a.snapshots.upgrades != w.Upgrades {
		a.snapshots = snapshotNotes{runID: w.RunID, upgrades: w.Upgrades}
	}
	return &a.snapshots
}

// snapshotIsDue weighs the history since the last one against the cost of another.
func (a *actor) snapshotIsDue() bool {
	const usualStateBytes, stateBytesPerStep, usualEventBytes = 16 << 20, 512, 32 << 10
	run, last := a.state.Run, a.state.Snapshot
	notes := a.notesOn(&a.state.Workflow)
	if last == notes.useless {
		last = machine.SnapshotRef{}
	}
	if notes.tried.Seq > last.Seq {
		last = notes.tried
	}
	rounds := max(run.Seq-last.Seq, (run.Bytes-last.HistoryBytes)/usualEventBytes) / a.engine.Limits.SnapshotEvents
	if run.IsFanningOut() {
		rounds /= fanOutRounds
	}
	return rounds > 0 && rounds > (a.guest.MemoryBytes()+run.OpenSteps()*stateBytesPerStep)/usualStateBytes
}

// beginSnapshot copies the state, which a turn has just committed, if a snapshot is due.
func (a *actor) beginSnapshot(ctx context.Context) {
	e := a.engine
	if a.guest == nil || !a.snapshotIsDue() {
		return
	}
	select {
	case e.snapshotter.slots <- struct{}{}:
	default:
		return
	}
	// A snapshot can wait for a later turn. It takes a copy of the guest, and at most as much again compressed.
	account := e.Budget.Open(budget.Runs, a.Namespace)
	var guest *replay.Guest
	if account.TryReserve(2 * a.guest.Size()) {
		guest, _ = a.guest.Clone(account.In(ctx))
	}
	if guest == nil {
		account.Close()
		<-e.snapshotter.slots
		return
	}
	ctx = e.lifetime
	at, run, upgrades := a.Address, a.state.Run.Clone(), a.state.Upgrades
	a.snapshots.tried = machine.SnapshotRef{Seq: run.Seq, HistoryBytes: run.Bytes}
	e.snapshotter.working.Go(func() {
		defer func() { <-e.snapshotter.slots }()
		taken, err := snapshot.Take(run, guest)
		guest.Close()
		account.Close()
		if err == nil {
			err = e.Do(ctx, at, Needs{}, func(t *Turn) error {
				if t.Machine.Open && t.Machine.RunID == run.RunID && t.Machine.Upgrades == upgrades && t.Machine.Snapshot.Seq < run.Seq {
					t.Machine.Snapshot, t.snapshot = taken.Ref, taken
				}
				return nil
			})
		}
		e.LogFailure(ctx, "save a snapshot", err, "namespace", at.Namespace, "workflow_id", at.WorkflowID)
	})
}

// snapshotWrites brings the stored parts in line with the workflow's row.
func (t *Turn) snapshotWrites() []store.RecordWrite {
	writes := snapshot.Removals(t.actor.key, t.snapshotBefore, t.Machine.Snapshot)
	if t.snapshot != nil && t.snapshot.Ref == t.Machine.Snapshot {
		writes = append(writes, t.snapshot.Writes(t.actor.key)...)
	}
	return writes
}

// startFrom returns the run as of its snapshot, or else before its first event. It gives the actor a guest at that point, if asked to.
func (a *actor) startFrom(ctx context.Context, w machine.Workflow, summary *machine.Summary, withGuest bool) (run *machine.Run, err error) {
	e := a.engine
	if withGuest {
		if a.guest, err = e.newGuest(ctx, a.Namespace, summary.Module, replay.Options{}); err != nil {
			return nil, err
		}
	}
	if w.Snapshot.Parts == 0 {
		return &machine.Run{}, nil
	}
	// The snapshot is held while its guest waits for the memory to grow, and many runs may wake at once.
	held := snapshot.MostBytes(w.Snapshot)
	if err := a.account.Take(ctx, held); err != nil {
		a.dropGuest()
		return nil, err
	}
	defer a.account.Add(-held)
	saved, err := snapshot.Read(ctx, e.Store, a.Namespace, a.key, w.Snapshot)
	if err == nil {
		run, err = saved.Restore(ctx, summary, a.guest)
	}
	if err == nil {
		e.Metrics.RestoredSnapshots.Add(1)
		return run, nil
	}
	e.LogFailure(ctx, "use a snapshot, so the run is replayed from its start", err, "namespace", a.Namespace, "workflow_id", a.WorkflowID)
	a.notesOn(&w).useless, w.Snapshot = w.Snapshot, machine.SnapshotRef{}
	a.dropGuest()
	return a.startFrom(ctx, w, summary, withGuest)
}
