package engine

import (
	"context"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/mail"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
)

// A run that has a damaged row gets no guest. Its state is put together from the rows that are
// whole, which is enough to describe it, to block it and to terminate it. That state is never cached.

// ownDamage returns the damage behind err, unless that is in a row which workflows share, such as a module.
// Runs wait for such a row as they would for the store, and go on once it has been written again.
func ownDamage(err error) *rows.Damage {
	if damage := rows.DamageIn(err); damage != nil && !damage.Shared {
		return damage
	}
	return nil
}

// BlockIfDamaged blocks a workflow's run if err is due to a damaged row of that run, or of the workflow.
func (e *Engine) BlockIfDamaged(ctx context.Context, at rows.Address, err error) {
	damage := ownDamage(err)
	if damage == nil {
		return
	}
	err = e.Do(ctx, at, Needs{OwnTurn: true}, func(t *Turn) error {
		if damage.RunID == "" || damage.RunID == t.Machine.RunID {
			t.Machine.BlockDamaged(damage.Error())
		}
		return nil
	})
	e.LogFailure(ctx, "block a damaged run", err, "namespace", at.Namespace, "workflow_id", at.WorkflowID)
}

// salvage gives the actor what can be known of its workflow. w is nil if the workflow's own row is of no use.
func (a *actor) salvage(ctx context.Context, w *machine.Workflow, version int64, damage *rows.Damage) (err error) {
	a.dropState()
	a.dropCheckpoint()
	if w == nil {
		if w, err = a.guessWorkflow(ctx); err != nil {
			return err
		}
	}
	state := &machine.State{Namespace: a.Namespace, ID: a.WorkflowID, Workflow: *w}
	if w.RunID != "" {
		if state.Run, err = a.salvageRun(ctx, w); err != nil {
			return err
		}
		state.LastSeq, state.Open = state.Run.Seq, state.Run.Status.Open()
	}
	a.version, a.state, a.damage = version, state, damage
	a.replayFailure = &history.Blocked{Kind: machine.BlockedByDamage, Reason: damage.Error(), Handled: state.LastSeq}
	return nil
}

// settleDamage comes before the commit of a turn. One that has changed a salvaged run leaves it blocked, or
// else closed with none of its tasks, some of which may belong to steps that the salvage has missed.
func (t *Turn) settleDamage() error {
	a := t.actor
	if a.damage == nil || !t.changed() {
		return nil
	}
	t.Machine.BlockDamaged(a.damage.Error())
	if t.Machine.Open || t.Machine.RunID == "" {
		return nil
	}
	return a.engine.Store.EachTask(t.ctx, store.TaskQuery{Namespace: a.Namespace, RunID: t.Machine.RunID}, func(task *rows.Task) error {
		if task.Delivery == nil {
			t.Machine.RemoveTask(task.TaskKey)
		}
		return nil
	})
}

// guessWorkflow makes a workflow's row from its runs and messages.
func (a *actor) guessWorkflow(ctx context.Context) (*machine.Workflow, error) {
	s := a.engine.Store
	// These two only ever grow, and the time is greater than any count.
	w := &machine.Workflow{Deliveries: a.engine.Now(), Upgrades: a.engine.Now(), RetriesLeftOut: true}
	err := store.Each(ctx, s.Messages, store.MessageQuery{Namespace: a.Namespace, WorkflowID: a.WorkflowID}, func(m store.Message) error {
		w.Messages = m.Seq
		if mail.State(m.State) == mail.Pending {
			w.Pending++
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	newest, _, err := s.ListRuns(ctx, store.RunQuery{Namespace: a.Namespace, WorkflowID: a.WorkflowID, Limit: 1})
	if err != nil || len(newest) == 0 {
		return w, err
	}
	w.RunID, w.Runs, w.Open = newest[0].RunID, newest[0].Number, newest[0].Status.Open()
	err = store.Each(ctx, s.Events, store.EventQuery{Namespace: a.Namespace, RunID: w.RunID}, func(e store.Event) error {
		w.LastSeq = e.Seq
		return nil
	})
	return w, err
}

// salvageRun adds up the events that are whole. The run's own row, if that is whole, has the last word.
func (a *actor) salvageRun(ctx context.Context, w *machine.Workflow) (*machine.Run, error) {
	s := a.engine.Store
	summary, err := s.ExistingRun(ctx, a.Namespace, w.RunID)
	rowIsWhole := err == nil
	if ownDamage(err) != nil {
		summary, err = a.summaryFromStart(ctx, w.RunID)
	}
	if err != nil {
		return nil, err
	}
	// A damaged row stands for as many events as one may hold.
	const mostInRow = 32
	const mostSkipped = 100 * mostInRow
	run := &machine.Run{Summary: summary}
	for skipped := 0; run.Seq < w.LastSeq && skipped < mostSkipped; {
		err := s.History(a.Namespace, &summary).Each(ctx, run.Seq, w.LastSeq, func(e *history.Event) error {
			run.Apply(e)
			return nil
		})
		if ownDamage(err) != nil {
			run.Seq, skipped = run.Seq+1, skipped+1
		} else if err != nil {
			return nil, err
		}
	}
	if rowIsWhole {
		run.Summary = summary
	}
	// Damage may have given an event the number of one that is still to be recorded.
	const soon = 16
	run.Seq = w.LastSeq
	strays, err := s.Events(ctx, store.EventQuery{Namespace: a.Namespace, RunID: w.RunID, AfterSeq: w.LastSeq, Limit: soon + mostInRow})
	for _, stray := range strays {
		if rows.CheckEvent(stray) != nil && stray.Seq <= run.Seq+soon {
			run.Seq = stray.Seq
		}
	}
	return run, err
}

// summaryFromStart stands in for a run's row, so far as to find the events that the run shares.
func (a *actor) summaryFromStart(ctx context.Context, runID string) (machine.Summary, error) {
	summary := machine.Summary{RunID: runID, WorkflowID: a.WorkflowID, Status: machine.Running}
	own, err := a.engine.Store.Events(ctx, store.EventQuery{Namespace: a.Namespace, RunID: runID, Limit: 1})
	for _, row := range own {
		if first, err := history.Decode(row.RunID, row.Seq, row.Data); err == nil && first.Start != nil {
			summary.Lineage = first.Start.Lineage
		}
	}
	return summary, err
}

// lostItsRow returns damage if the workflow has an open run, although its own row was not found.
func (a *actor) lostItsRow(ctx context.Context) error {
	open, err := a.engine.Store.Runs(ctx, store.RunQuery{Namespace: a.Namespace, WorkflowID: a.WorkflowID, Statuses: rows.OpenStatuses, Limit: 1})
	if err != nil || len(open) == 0 {
		return err
	}
	// A start may have come between the two reads.
	if _, version, err := a.engine.Store.Workflow(ctx, a.Address); err != nil || version != store.Absent {
		return rows.UnlessDamaged(err)
	}
	return &rows.Damage{Row: rows.WorkflowRow(a.WorkflowID), Missing: true}
}
