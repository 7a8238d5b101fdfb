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
	"github.com/reprise-engine/reprise/host/internal/storage"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/replay"
)

// kindHeld keeps the outcomes that reach a failed run, for its successor.
const kindHeld = "held"

// errDryRun throws away the turn of a redrive that would have worked.
var errDryRun = errors.New("the redrive was a dry run")

// Redrive continues a failed run in a new one, on the current deployment. With
// fromStep zero it resumes at the step that failed.
func (e *Engine) Redrive(ctx context.Context, to Target, fromStep int64, dryRun bool) (Accepted, error) {
	o := newOnce(to, "redrive", strconv.FormatInt(fromStep, 10))
	if dryRun {
		o = once{}
	}
	var step int64
	accepted, err := e.command(ctx, to.Address, o, &request{again: true}, func(t *turn) (accepted Accepted, err error) {
		if err := t.CheckRedrive(to.RunID); err != nil {
			return accepted, err
		}
		if t.Bytes() > 0 || len(t.records) > 0 {
			// What a redrive reads from the store must all be there.
			return accepted, errNextTurn
		}
		if accepted, err = t.redrive(fromStep); err == nil && dryRun {
			step, err = accepted.Step, errDryRun
		}
		return accepted, spoilIf(true, err)
	})
	if errors.Is(err, errDryRun) {
		return Accepted{Step: step}, nil
	}
	return accepted, err
}

func (t *turn) redrive(fromStep int64) (Accepted, error) {
	a, failed := t.actor, t.Run.Summary
	if failed.OnWorker() {
		return t.redriveOnWorker(&failed, fromStep)
	}
	cut, err := t.findCut(&failed, fromStep)
	if err != nil {
		return Accepted{}, err
	}
	id, err := t.identity(&machine.Start{Type: failed.Type}, t.newRunID())
	if err != nil {
		return Accepted{}, err
	}
	started, err := a.engine.readEvent(t.ctx, t.Namespace, &failed, failed.StartSeq)
	if err != nil {
		return Accepted{}, err
	}
	id.Seed = started.Start.Seed
	a.dropGuest()
	if a.guest, err = a.engine.newGuest(t.ctx, t.Namespace, id.Module, replay.Options{CompareArguments: true}); err != nil {
		return Accepted{}, err
	}
	heir, err := t.replayToCut(&failed, cut)
	if why := blame(err); why != nil {
		return Accepted{}, codeChanged(why, cut)
	}
	if err == nil {
		err = t.inherit(heir, id)
	}
	switch {
	case err != nil:
		return Accepted{}, err
	case t.RunID == id.RunID && t.Run.Blocked != nil:
		return Accepted{}, codeChanged(t.Run.Blocked, cut)
	case t.HasCancelled(id.RunID, cut.Step):
		return Accepted{}, problem.New(problem.UnsupportedHistory,
			"the workflow would cancel step %d at once, as it does when a deadline has passed: "+
				"with --from-step, name the first step that it makes after it sets that deadline", cut.Step)
	}
	return Accepted{RunID: id.RunID, Step: cut.Step}, nil
}

// redriveOnWorker cannot check the code, so a worker whose code differs blocks the new run.
func (t *turn) redriveOnWorker(failed *machine.Summary, fromStep int64) (Accepted, error) {
	if fromStep != 0 {
		return Accepted{}, problem.New(problem.UnsupportedHistory, "a run on a worker resumes only at the step that failed: leave out --from-step")
	}
	cut, err := t.findCut(failed, 0)
	if problem.ReasonOf(err) == problem.LaterEffects {
		err = problem.New(problem.UnsupportedHistory, "the run went on to other steps after step %d had failed, and they may have undone earlier ones", cut.Step)
	}
	if err != nil {
		return Accepted{}, err
	}
	id, err := t.placeOnWorkers(&machine.Start{Type: failed.Type, Queue: failed.Queue}, t.newRunID())
	if err != nil {
		return Accepted{}, err
	}
	heir, err := t.replayToCut(failed, cut)
	if err == nil {
		err = t.inherit(heir, id)
	}
	return Accepted{RunID: id.RunID, Step: cut.Step}, err
}

func codeChanged(why *history.Blocked, cut machine.Cut) error {
	return problem.New(problem.CodeChanged,
		"the deployed code cannot resume the run at step %d: %s. Deploy code that matches, or name an earlier step to do anew with --from-step", cut.Step, why.Reason)
}

func (t *turn) findCut(failed *machine.Summary, fromStep int64) (machine.Cut, error) {
	var outline []history.Event
	err := t.actor.engine.eachEventPage(t.ctx, t.Namespace, failed, 0, failed.CloseSeq, func(events []history.Event) error {
		for _, e := range events {
			e.Payload, e.Message = history.Payload{}, nil
			outline = append(outline, e)
		}
		return nil
	})
	if err != nil {
		return machine.Cut{}, err
	}
	return machine.FindCut(outline, fromStep)
}

// replayToCut replays the shared history on the actor's guest, and sorts out the rest.
func (t *turn) replayToCut(failed *machine.Summary, cut machine.Cut) (heir *machine.Inheritance, err error) {
	a := t.actor
	heir = &machine.Inheritance{Cut: cut, Shared: &machine.Run{}}
	err = a.engine.eachEventPage(t.ctx, t.Namespace, failed, 0, cut.Through, func(events []history.Event) error {
		for i := range events {
			heir.Shared.Apply(&events[i])
		}
		if failed.OnWorker() {
			return nil
		}
		return a.guest.Feed(t.ctx, events)
	})
	if err != nil {
		return nil, err
	}
	if heir.Shared.Status == machine.Blocked {
		return nil, problem.New(problem.UnsupportedHistory, "the run was blocked before it failed: name a step from before that with --from-step")
	}
	if !failed.OnWorker() {
		if heir.Resumed, err = a.guest.SettleBefore(t.ctx, cut.ResumeAt); err != nil {
			return nil, err
		}
	}
	return heir, a.engine.eachEventPage(t.ctx, t.Namespace, failed, cut.Through, failed.CloseSeq, func(events []history.Event) error {
		for _, e := range events {
			heir.Sort(e)
		}
		return nil
	})
}

// inherit opens the successor with all that came after the cut, and lets its code catch up.
func (t *turn) inherit(heir *machine.Inheritance, id machine.Identity) error {
	if err := t.takeHeldOutcomes(heir); err != nil {
		return err
	}
	if err := heir.CheckChildren(); err != nil {
		return err
	}
	for _, seq := range heir.Consumed {
		if err := t.mail().PutBack(seq); err != nil {
			return err
		}
	}
	t.Redrive(heir, id)
	for _, call := range machine.InOrder(heir.FailedCalls) {
		if err := t.issueAgain(call); err != nil {
			return err
		}
	}
	for _, stream := range slices.Sorted(maps.Keys(t.Run.Awaited)) {
		if pending, err := t.mail().Count(stream); err != nil {
			return err
		} else if pending > 0 {
			t.NoteMessage(stream)
		}
	}
	if err := t.drive(); err != nil {
		return err
	}
	t.WakeIfDue()
	return t.drive()
}

func (t *turn) issueAgain(call machine.Call) error {
	command, err := t.actor.engine.readEvent(t.ctx, t.Namespace, &machine.Summary{RunID: call.RunID}, call.Seq)
	if err == nil {
		t.IssueAgain(call, *command)
	}
	return err
}

// validateAgain refuses a redrive that would give an update to code which, at
// that point, does not take it.
func (t *turn) validateAgain(update *history.Event) error {
	err := t.validate(update.Name, update.Payload)
	if !problem.IsRefusal(err) {
		return err
	}
	return problem.New(problem.UnsupportedHistory,
		"update %q (ID %q) came after the step to resume from, and the workflow would reject it now (%v): name a later step with --from-step",
		update.Name, update.ID, err)
}

func (t *turn) holdOutcome(d *machine.Delivery) error {
	data, err := d.MarshalJSON()
	// The keys sort by sender and position, so a child's start stays before its result.
	key := fmt.Sprintf("%s%s%020d", t.actor.topic, storage.Digest(d.From), d.Position)
	t.records = append(t.records, storage.Put(store.RecordKey{Kind: kindHeld, Key: key}, store.Any, data))
	return err
}

func (t *turn) takeHeldOutcomes(heir *machine.Inheritance) error {
	query := store.RecordQuery{Namespace: t.Namespace, Kind: kindHeld, KeyPrefix: t.actor.topic}
	return t.actor.engine.Storage.EachRecord(t.ctx, query, func(record store.Record) error {
		var d machine.Delivery
		if err := d.UnmarshalJSON(record.Data); err != nil {
			return err
		}
		if call := heir.Shared.Calls[d.Step.Step]; call.StepRef == d.Step {
			heir.Sort(call.Outcome(&d))
		}
		t.records = append(t.records, storage.Delete(record.RecordKey))
		return nil
	})
}
