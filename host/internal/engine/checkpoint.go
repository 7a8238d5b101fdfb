package engine

import (
	"context"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/wasm/replay"
)

// checkpointEvery is the number of events that are cheaper to replay than a copy is to make.
const checkpointEvery = 32

// checkpoint is a copy of a run at a committed event. A turn that is lost goes
// back to it, and not to the start of the history.
type checkpoint struct {
	run   *machine.Run
	guest *replay.Guest
	// upgrades is how many times the workflow had been upgraded when the copy was made.
	upgrades int64
}

// saveCheckpoint copies the state, which must be committed, if the run is
// contended and the last copy is not recent.
func (a *actor) saveCheckpoint(ctx context.Context) {
	run := a.state.Run
	if !a.contention.hasLost || a.guest == nil || run.Status != machine.Running {
		return
	}
	if last := a.checkpoint; last != nil && last.run.RunID == run.RunID &&
		run.Seq-last.run.Seq < checkpointEvery+run.OpenSteps()/checkpointEvery {
		return
	}
	// Without a checkpoint a lost turn is only slower.
	if !a.account.TryReserve(a.guest.Size()) {
		return
	}
	if guest, err := a.guest.Clone(ctx); err == nil {
		a.dropCheckpoint()
		a.checkpoint = &checkpoint{run: run.Clone(), guest: guest, upgrades: a.state.Upgrades}
	}
}

// restoreCheckpoint returns a copy of the checkpoint, or nil if there is none of this run and its code.
func (a *actor) restoreCheckpoint(ctx context.Context, w *machine.Workflow) *checkpoint {
	if a.checkpoint == nil || a.checkpoint.run.RunID != w.RunID || a.checkpoint.upgrades != w.Upgrades {
		return nil
	}
	guest, err := a.checkpoint.guest.Clone(ctx)
	if err != nil {
		return nil
	}
	return &checkpoint{run: a.checkpoint.run.Clone(), guest: guest}
}

func (a *actor) dropCheckpoint() {
	if a.checkpoint != nil {
		a.checkpoint.guest.Close()
		a.checkpoint = nil
	}
}
