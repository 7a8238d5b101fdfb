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

// inheritance is what a successor takes over from the history after the cut.
type inheritance struct {
	// shared is the run as it stood at the cut.
	shared   *machine.Run
	seed     []byte
	inputs   []history.Event
	consumed []int64
	// failedCalls holds the children and signals to issue again, by step.
	failedCalls map[int64]machine.Call
}

func (t *turn) redrive(fromStep int64) (Accepted, error) {
	a, failed := t.actor, t.Run.Summary
	cut, err := t.findCut(&failed, fromStep)
	if err != nil {
		return Accepted{}, err
	}
	id, err := t.identity(failed.Type, storage.NewID().String())
	if err != nil {
		return Accepted{}, err
	}
	a.dropGuest()
	if a.guest, err = a.engine.newGuest(t.ctx, t.Namespace, id.Module, replay.Options{CompareArguments: true}); err != nil {
		return Accepted{}, err
	}
	heir, resumed, err := t.replayToCut(&failed, cut)
	if why := blame(err); why != nil {
		return Accepted{}, codeChanged(why, cut)
	} else if err != nil {
		return Accepted{}, err
	}
	if err := t.takeHeldOutcomes(heir); err != nil {
		return Accepted{}, err
	}
	for _, seq := range heir.consumed {
		if err := t.mail().PutBack(seq); err != nil {
			return Accepted{}, err
		}
	}
	id.Seed = heir.seed
	t.Redrive(heir.shared, resumed, id)
	if err := t.drive(); err != nil {
		return Accepted{}, err
	}
	if t.RunID == id.RunID && t.Run.Blocked != nil {
		return Accepted{}, codeChanged(t.Run.Blocked, cut)
	}
	return Accepted{RunID: id.RunID, Step: cut.Step}, t.inherit(heir, id.RunID)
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
func (t *turn) replayToCut(failed *machine.Summary, cut machine.Cut) (heir *inheritance, resumed []history.Event, err error) {
	a := t.actor
	heir = &inheritance{shared: &machine.Run{}, failedCalls: map[int64]machine.Call{}}
	err = a.engine.eachEventPage(t.ctx, t.Namespace, failed, 0, cut.Through, func(events []history.Event) error {
		for i := range events {
			if heir.shared.Apply(&events[i]); events[i].Start != nil {
				heir.seed = events[i].Start.Seed
			}
		}
		return a.guest.Feed(t.ctx, events)
	})
	if err != nil {
		return nil, nil, err
	}
	if heir.shared.Status != machine.Running {
		return nil, nil, problem.New(problem.UnsupportedHistory, "the run was blocked before it failed: name a step from before that with --from-step")
	}
	if resumed, err = a.guest.SettleBefore(t.ctx, cut.ResumeAt); err != nil {
		return nil, nil, err
	}
	return heir, resumed, a.engine.eachEventPage(t.ctx, t.Namespace, failed, cut.Through, failed.CloseSeq, func(events []history.Event) error {
		for _, e := range events {
			heir.sort(e)
		}
		return nil
	})
}

// sort decides what becomes of an event that is not shared.
func (h *inheritance) sort(e history.Event) {
	call, isCall := h.shared.Calls[e.Step]
	_, isActivity := h.shared.Activities[e.Step]
	switch {
	case e.Type == history.MessagesReceived:
		h.consumed = append(h.consumed, e.Consumed...)
	case e.Type == history.SignalReceived || e.Type == history.UpdateAccepted:
		h.inputs = append(h.inputs, e)
	case isCall && e.Type.FailsStep():
		h.failedCalls[e.Step] = call
	case (isCall || isActivity) && (e.Type.CompletesStep() || e.Type == history.ChildRunStarted):
		h.inputs = append(h.inputs, e)
		delete(h.failedCalls, e.Step)
	}
}

// inherit gives the successor, once its code has caught up, all that came after the cut.
func (t *turn) inherit(heir *inheritance, runID string) error {
	for _, input := range heir.inputs {
		// Signals go on to a run that the successor has continued as. Steps do not.
		if input.Step == 0 || t.RunID == runID {
			t.Inherit(input)
		}
		if err := t.drive(); err != nil {
			return err
		}
	}
	if !t.Open || t.RunID != runID {
		return nil
	}
	for _, step := range slices.Sorted(maps.Keys(heir.failedCalls)) {
		call := heir.failedCalls[step]
		command, err := t.actor.engine.readEvent(t.ctx, t.Namespace, &machine.Summary{RunID: call.RunID}, call.Seq)
		if err != nil {
			return err
		}
		t.IssueAgain(call, *command)
	}
	for _, stream := range slices.Sorted(maps.Keys(t.Run.Awaited)) {
		if pending, err := t.mail().Count(stream); err != nil {
			return err
		} else if pending > 0 {
			t.NoteMessage(stream)
		}
		if err := t.drive(); err != nil {
			return err
		}
	}
	return nil
}

func (t *turn) holdOutcome(d *machine.Delivery) error {
	data, err := d.MarshalJSON()
	// The keys sort by sender and position, so a child's start stays before its result.
	key := fmt.Sprintf("%s%s%020d", t.actor.topic, storage.Digest(d.From), d.Position)
	t.records = append(t.records, storage.Put(store.RecordKey{Kind: kindHeld, Key: key}, store.Any, data))
	return err
}

func (t *turn) takeHeldOutcomes(heir *inheritance) error {
	query := store.RecordQuery{Namespace: t.Namespace, Kind: kindHeld, KeyPrefix: t.actor.topic}
	return t.actor.engine.Storage.EachRecord(t.ctx, query, func(record store.Record) error {
		var d machine.Delivery
		if err := d.UnmarshalJSON(record.Data); err != nil {
			return err
		}
		if call := heir.shared.Calls[d.Step.Step]; call.StepRef == d.Step {
			heir.sort(call.Outcome(&d))
		}
		t.records = append(t.records, storage.Delete(record.RecordKey))
		return nil
	})
}
