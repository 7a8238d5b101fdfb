package engine

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/replay"
	"github.com/reprise-engine/reprise/wasm/sandbox"
)

// Upgrade asks to move a run to a stored module.
type Upgrade struct {
	Module string
	// Settings is nil for those that the module is deployed with, or else the run's own.
	Settings                 *catalog.Settings
	AllowChangedArgs, DryRun bool
	// DropSettings keeps none of the run's own. Without it, an upgrade that would take any away is refused.
	DropSettings bool `json:",omitempty"`
}

// Upgraded is what came of that. The run has moved, or would, unless Needless or Finding is set.
type Upgraded struct {
	// Run is as it was before.
	Run      machine.Summary
	Needless bool
	Finding  *replay.Finding
	// BlockedAgain means that the run has moved, and a later input among those that waited has blocked it.
	BlockedAgain bool
}

// upgrade is new code that follows a run's history.
type upgrade struct {
	Upgraded
	engine     *Engine
	namespace  string
	deployment *catalog.Deployment
	guest      *replay.Guest
	replayed   int64
}

// moved is the receipt of an upgrade.
type moved struct {
	RunID string `json:"run"`
	From  struct {
		Module       string         `json:"module"`
		Status       machine.Status `json:"status"`
		BlockedAgain bool           `json:"blocked_again,omitempty"`
	} `json:"from"`
}

func (m moved) upgraded() Upgraded {
	run := machine.Summary{RunID: m.RunID, Module: m.From.Module, Status: m.From.Status}
	return Upgraded{Run: run, BlockedAgain: m.From.BlockedAgain}
}

// Upgrade replays the run on the module while the run goes on. Only the events
// that came meanwhile are replayed in the turn that moves it, whose guard
// then proves that the code has seen them all.
func (e *Engine) Upgrade(ctx context.Context, to Target, asked Upgrade) (upgraded Upgraded, err error) {
	content, _ := json.Marshal(asked) // It holds only text.
	if asked.DryRun {
		to.RequestID = ""
	}
	o := newOnce[moved](to, "upgrade", string(content))
	upgraded, err = e.upgradeOnce(ctx, to, asked, o)
	if problem.IsRefusal(err) || upgraded.Needless || upgraded.Finding != nil {
		// The refusal may be due to an earlier try of this request, which has moved the run.
		if first, found, err := o.find(ctx, e); found || err != nil {
			return first.upgraded(), err
		}
	}
	return upgraded, err
}

func (e *Engine) upgradeOnce(ctx context.Context, to Target, asked Upgrade, o once[moved]) (Upgraded, error) {
	run, lastSeq, err := e.readExtent(ctx, to)
	switch {
	case err != nil:
		return Upgraded{}, err
	case run.OnWorker():
		return Upgraded{}, errOnWorker
	case !run.Status.Open():
		return Upgraded{}, problem.New(problem.RunNotActive, "run %s of workflow %q has ended: it is %s", run.RunID, run.WorkflowID, run.Status)
	}
	u := &upgrade{Upgraded: Upgraded{Run: run}, engine: e, namespace: to.Namespace}
	u.deployment, err = e.Catalog.Successor(
		ctx, to.Namespace, run.Type, run.Deployment, asked.Module, asked.Settings, asked.DropSettings)
	if err != nil {
		return Upgraded{}, err
	}
	if u.Needless = u.isReached(&run); u.Needless {
		return u.Upgraded, nil
	}
	// The run's own module may differ from history in arguments that an earlier upgrade allowed.
	options := replay.Options{CompareArguments: !asked.AllowChangedArgs && asked.Module != run.Module}
	if u.guest, err = e.newGuest(ctx, to.Namespace, asked.Module, options); err != nil {
		return Upgraded{}, err
	}
	defer u.guest.Close()
	if err := u.catchUp(ctx, lastSeq); err != nil || u.Finding != nil || (asked.DryRun && run.Status == machine.Running) {
		return u.Upgraded, err
	}
	if !asked.DryRun {
		if err := e.Catalog.SaveDeployment(ctx, to.Namespace, u.deployment); err != nil {
			return Upgraded{}, err
		}
	}
	// The guest has one owner at a time, so the caller must not leave while it is in the turn.
	return Submit(ctx, e, to.Address, Needs{Fresh: true, OwnTurn: true, Uninterrupted: true}, func(t *Turn) (Upgraded, error) {
		if err := u.checkIn(t); err != nil || u.Needless || u.Finding != nil || asked.DryRun {
			return u.Upgraded, err
		}
		receipt, err := o.act(t, true, u.move)
		return receipt.upgraded(), err
	})
}

// isReached reports whether the run is on the new code already. It is false for a
// blocked run, which the same code may get through once a limit has been raised.
func (u *upgrade) isReached(run *machine.Summary) bool {
	return run.Deployment == u.deployment.ID && run.Status == machine.Running
}

func (u *upgrade) history() rows.History { return u.engine.Store.History(u.namespace, &u.Run) }

func (u *upgrade) catchUp(ctx context.Context, lastSeq int64) error {
	err := u.history().EachPage(ctx, u.replayed, lastSeq, func(events []history.Event) error { return u.guest.Feed(ctx, events) })
	u.replayed = lastSeq
	if err == nil {
		err = u.guest.Settle(ctx)
	}
	return u.explain(ctx, u.guest, err)
}

// explain keeps an error that is the code's fault as the finding, and returns any other.
func (u *upgrade) explain(ctx context.Context, guest *replay.Guest, err error) (readErr error) {
	if over, ok := errors.AsType[overLimit](err); ok {
		err = &sandbox.Fault{Kind: machine.BlockedByLimit, Reason: string(over)}
	}
	u.Finding = guest.Explain(ctx, err, func(after, through int64) (around []history.Event) {
		readErr = u.history().EachPage(ctx, after, min(through, u.replayed), func(events []history.Event) error {
			around = append(around, events...)
			return nil
		})
		return around
	})
	if u.Finding == nil {
		return err
	}
	return readErr
}

// checkIn checks the new code against the run as the turn has it, and changes nothing.
func (u *upgrade) checkIn(t *Turn) error {
	if u.Finding != nil {
		return nil
	}
	if err := t.Machine.RequireOpen(u.Run.RunID); err != nil {
		return err
	}
	if u.Run, u.Needless = t.Machine.Run.Summary, u.isReached(&t.Machine.Run.Summary); u.Needless {
		return nil
	}
	if err := u.catchUp(t.ctx, t.Machine.LastSeq); err != nil || u.Finding != nil || u.Run.Status != machine.Blocked {
		return err
	}
	trial, err := u.guest.Clone(t.ctx)
	if err != nil {
		return err
	}
	defer trial.Close()
	return u.explain(t.ctx, trial, t.tryOut(func(serve func(*history.Event) error) error { return trial.TryWaiting(t.ctx, serve) }))
}

// move gives the actor a copy of the code, since a turn that is lost takes its guest with it.
func (u *upgrade) move(t *Turn) (receipt moved, err error) {
	receipt.RunID, receipt.From.Module, receipt.From.Status = u.Run.RunID, u.Run.Module, u.Run.Status
	a := t.actor
	a.dropGuest()
	a.dropCheckpoint()
	if a.guest, err = u.guest.Clone(t.ctx); err != nil {
		return receipt, err
	}
	stands, waiting := a.guest.TakeOver()
	t.Machine.Upgrade(u.deployment.Module, u.deployment.ID, machine.Reaction{WakeAt: stands.WakeAt, Backlog: stands.Backlog}, waiting)
	if err := t.moveAttempts(u.deployment.NativeActivities); err != nil {
		return receipt, err
	}
	if err := t.Drive(); err != nil {
		return receipt, err
	}
	t.Machine.WakeIfDue()
	err = t.Drive()
	receipt.From.BlockedAgain = t.Machine.Run.Status == machine.Blocked
	return receipt, err
}
