package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/replay"
)

// Redriven says that a failed run has been taken up again.
type Redriven struct {
	// RunID is the new run's, and is empty after a dry run.
	RunID string `json:"run"`
	// Step is the one from which it resumed.
	Step int64 `json:"step,omitempty"`
}

// dryRun throws away the turn of a redrive that would have worked.
type dryRun struct{ step int64 }

func (dryRun) Error() string { return "the redrive was a dry run" }

// Redrive continues a failed run in a new one, on the current deployment. With
// fromStep zero it resumes at the step that failed.
func (e *Engine) Redrive(ctx context.Context, to Target, fromStep int64, isDryRun bool) (Redriven, error) {
	if isDryRun {
		to.RequestID = ""
	}
	o := newOnce[Redriven](to, "redrive", strconv.FormatInt(fromStep, 10))
	redriven, err := o.submit(ctx, e, to, Needs{Fresh: true, OwnTurn: true}, func(t *Turn) (Redriven, error) {
		if err := t.Machine.CheckRedrive(to.RunID); err != nil {
			return Redriven{}, err
		}
		redriven, err := t.redrive(fromStep)
		if err == nil && isDryRun {
			err = dryRun{redriven.Step}
		}
		return redriven, late(err)
	})
	if passed, ok := errors.AsType[dryRun](err); ok {
		return Redriven{Step: passed.step}, nil
	}
	return redriven, err
}

func (t *Turn) redrive(fromStep int64) (Redriven, error) {
	a, failed := t.actor, t.Machine.Run.Summary
	if failed.OnWorker() {
		return t.redriveOnWorker(&failed, fromStep)
	}
	cut, err := t.findCut(&failed, fromStep)
	if err != nil {
		return Redriven{}, err
	}
	id, err := t.identity(&machine.Start{Type: failed.Type}, t.NewRunID())
	if err != nil {
		return Redriven{}, err
	}
	started, err := a.engine.Store.History(a.Namespace, &failed).Event(t.ctx, failed.StartSeq)
	if err != nil {
		return Redriven{}, err
	}
	id.Seed = started.Start.Seed
	a.dropGuest()
	if a.guest, err = a.engine.newGuest(t.ctx, t.Machine.Namespace, id.Module, replay.Options{CompareArguments: true}); err != nil {
		return Redriven{}, err
	}
	successor, err := t.replayToCut(&failed, cut)
	if why := blockReason(err); why != nil {
		return Redriven{}, codeChanged(why, cut)
	}
	if err == nil {
		err = t.inherit(successor, id)
	}
	switch {
	case err != nil:
		return Redriven{}, err
	case t.Machine.RunID == id.RunID && t.Machine.Run.Blocked != nil:
		return Redriven{}, codeChanged(t.Machine.Run.Blocked, cut)
	case t.Machine.HasCancelled(id.RunID, cut.Step):
		return Redriven{}, problem.New(problem.UnsupportedHistory,
			"the workflow would cancel step %d at once, as it does when a deadline has passed: "+
				"with --from-step, name the first step that it makes after it sets that deadline", cut.Step)
	}
	return Redriven{RunID: id.RunID, Step: cut.Step}, nil
}

// redriveOnWorker cannot check the code, so a worker whose code differs blocks the new run.
func (t *Turn) redriveOnWorker(failed *machine.Summary, fromStep int64) (Redriven, error) {
	if fromStep != 0 {
		return Redriven{}, problem.New(problem.UnsupportedHistory, "a run on a worker resumes only at the step that failed: leave out --from-step")
	}
	cut, err := t.findCut(failed, 0)
	if problem.ReasonOf(err) == problem.LaterEffects {
		err = problem.New(problem.UnsupportedHistory, "the run went on to other steps after step %d had failed, and they may have undone earlier ones", cut.Step)
	}
	if err != nil {
		return Redriven{}, err
	}
	id, err := t.placeOnWorkers(&machine.Start{Type: failed.Type, Queue: failed.Queue}, t.NewRunID())
	if err != nil {
		return Redriven{}, err
	}
	successor, err := t.replayToCut(failed, cut)
	if err == nil {
		err = t.inherit(successor, id)
	}
	return Redriven{RunID: id.RunID, Step: cut.Step}, err
}

func codeChanged(why *history.Blocked, cut machine.Cut) error {
	return problem.New(problem.CodeChanged,
		"the deployed code cannot resume the run at step %d: %s. Deploy code that matches, or name an earlier step to do anew with --from-step", cut.Step, why.Reason)
}

func (t *Turn) findCut(failed *machine.Summary, fromStep int64) (machine.Cut, error) {
	var outline []history.Event
	err := t.actor.engine.Store.History(t.Machine.Namespace, failed).Each(t.ctx, 0, failed.CloseSeq, func(e *history.Event) error {
		e.Payload, e.Message = history.Payload{}, nil
		outline = append(outline, *e)
		return nil
	})
	if err != nil {
		return machine.Cut{}, err
	}
	return machine.FindCut(outline, fromStep)
}

// replayToCut replays the shared history on the actor's guest, and gathers what the new run inherits from the rest.
func (t *Turn) replayToCut(failed *machine.Summary, cut machine.Cut) (successor *machine.Inheritance, err error) {
	a := t.actor
	events := a.engine.Store.History(a.Namespace, failed)
	successor = &machine.Inheritance{Cut: cut, Shared: &machine.Run{}}
	err = events.EachPage(t.ctx, 0, cut.Through, func(events []history.Event) error {
		for i := range events {
			successor.Shared.Apply(&events[i])
		}
		if failed.OnWorker() {
			return nil
		}
		return a.guest.Feed(t.ctx, events)
	})
	if err != nil {
		return nil, err
	}
	if successor.Shared.Status == machine.Blocked {
		return nil, problem.New(problem.UnsupportedHistory, "the run was blocked before it failed: name a step from before that with --from-step")
	}
	if !failed.OnWorker() {
		if successor.Resumed, err = a.guest.SettleBefore(t.ctx, cut.ResumeAt); err != nil {
			return nil, err
		}
	}
	return successor, events.Each(t.ctx, cut.Through, failed.CloseSeq, func(e *history.Event) error {
		successor.Sort(*e)
		return nil
	})
}

// inherit opens the successor with all that came after the cut, and lets its code catch up.
func (t *Turn) inherit(successor *machine.Inheritance, id machine.Identity) error {
	if err := t.takeKeptOutcomes(successor); err != nil {
		return err
	}
	if err := successor.CheckChildren(); err != nil {
		return err
	}
	for _, seq := range successor.Consumed {
		if err := t.Mail().PutBack(seq); err != nil {
			return err
		}
	}
	t.Machine.Redrive(successor, id)
	for _, call := range machine.InOrder(successor.FailedCalls) {
		if err := t.IssueAgain(call); err != nil {
			return err
		}
	}
	for _, stream := range slices.Sorted(maps.Keys(t.Machine.Run.Awaited)) {
		if pending, err := t.Mail().Count(stream); err != nil {
			return err
		} else if pending > 0 {
			t.Machine.NoteMessage(stream)
		}
	}
	if err := t.Drive(); err != nil {
		return err
	}
	t.Machine.WakeIfDue()
	return t.Drive()
}

// IssueAgain repeats the command of a child or a signal that has failed.
func (t *Turn) IssueAgain(call machine.Call) error {
	command, err := t.actor.engine.Store.Event(t.ctx, t.Machine.Namespace, machine.EventRef{RunID: call.RunID, Seq: call.Seq})
	if err == nil {
		t.Machine.IssueAgain(call, command)
	}
	return err
}

// validateAgain refuses a redrive that would give an update to code which, at
// that point, does not take it.
func (t *Turn) validateAgain(update *history.Event) error {
	err := t.validate(update.Name, update.Payload)
	if !problem.IsRefusal(err) {
		return err
	}
	return problem.New(problem.UnsupportedHistory,
		"update %q (ID %q) came after the step to resume from, and the workflow would reject it now (%v): name a later step with --from-step",
		update.Name, update.ID, err)
}

// keepOutcome stores an outcome that has reached a failed run, for a redrive.
func (t *Turn) keepOutcome(d *machine.Delivery) error {
	data, err := d.MarshalJSON()
	// The keys sort by sender and position, so a child's start stays before its result.
	key := fmt.Sprintf("%s%s%020d", t.actor.key, rows.Digest(d.From), d.Position)
	t.records = append(t.records, rows.Put(store.RecordKey{Kind: rows.KindKeptOutcome, Key: key}, store.Any, data))
	return err
}

func (t *Turn) takeKeptOutcomes(successor *machine.Inheritance) error {
	query := store.RecordQuery{Namespace: t.Machine.Namespace, Kind: rows.KindKeptOutcome, KeyPrefix: t.actor.key}
	return t.actor.engine.Store.EachRecord(t.ctx, query, func(record store.Record) error {
		var d machine.Delivery
		if err := d.UnmarshalJSON(record.Data); err != nil {
			return err
		}
		if call := successor.Shared.Calls[d.Step.Step]; call.StepRef == d.Step {
			successor.Sort(call.Outcome(&d))
		}
		t.records = append(t.records, rows.Delete(record.RecordKey))
		return nil
	})
}
