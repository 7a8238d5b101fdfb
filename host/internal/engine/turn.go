package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/access"
	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/guestlog"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/mail"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/snapshot"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
)

// maxContinuations stops code that continues as new for ever without waiting.
const maxContinuations = 100

// turn is a turn of the machine, with the code that it drives and all else
// that goes into its change.
type turn struct {
	*machine.Turn
	ctx   context.Context
	actor *actor
	// fresh means that the state was read after the turn's requests arrived.
	fresh bool
	// request is the one in hand, and continuations counts the runs that it has led to.
	request       *request
	continuations int
	// offered is the ID of the signal that the code is given next, if the code may refuse it.
	offered string

	// routes is set once the turn has looked up a workflow type, and box once it has needed messages.
	routes   *catalog.Routes
	box      *mail.Box
	records  []store.RecordWrite
	receipts map[string]receipt
	// delivered holds the last position that the turn has taken from each lane.
	delivered map[string]int64
	// log is held back until the turn is committed, so that no line shows twice.
	log guestlog.Buffer
	// snapshot is one to store, and snapshotBefore the one that the store has.
	snapshot       *snapshot.Snapshot
	snapshotBefore machine.SnapshotRef
}

func (a *actor) begin(ctx context.Context, batch []*request) (*turn, error) {
	fresh, err := a.load(ctx, batch)
	if err != nil {
		return nil, err
	}
	t := &turn{Turn: a.state.Begin(a.engine.now(), a.engine.Limits), ctx: ctx, actor: a, fresh: fresh, snapshotBefore: a.state.Snapshot}
	// A read that finds the run broken leaves it to an input to record that.
	if a.replayFailure != nil && t.Run.Status == machine.Running && slices.ContainsFunc(batch, func(r *request) bool { return r.needsGuest }) {
		t.Block(*a.replayFailure)
	}
	return t, nil
}

// full reports whether the turn should be committed before it takes more.
func (t *turn) full() bool {
	return t.actor.hurried.Load() || t.Bytes() >= maxTurnBytes || (t.box != nil && t.box.Bytes() >= maxTurnBytes)
}

func (t *turn) mail() *mail.Box {
	if t.box == nil {
		a := t.actor
		if a.streams == nil {
			a.streams = mail.Streams{}
		}
		t.box = mail.Open(t.ctx, a.engine.Mail(a.Address), a.engine.Limits, t.Now(), &t.Workflow, a.streams)
	}
	return t.box
}

// take applies one request, and lets the run's code react to it.
func (t *turn) take(r *request) error {
	t.request, t.continuations, t.By = r, 0, access.Actor(r.ctx)
	if r.needsGuest {
		t.WakeIfDue()
		if err := t.drive(); err != nil {
			return err
		}
	}
	if err := r.apply(t); err != nil {
		return err
	}
	return t.drive()
}

// drive gives the run's code the inputs that it has not seen, or has a worker do that.
func (t *turn) drive() error {
	for {
		input, waiting := t.NextInput()
		if !waiting {
			t.Dispatch()
			return nil
		}
		if err := t.deliver(&input); problem.IsRefusal(err) {
			return spoiled{err}
		} else if err != nil {
			return err
		}
	}
}

func (t *turn) deliver(input *history.Event) error {
	a := t.actor
	if a.guest == nil {
		return errLookAgain
	}
	if input.Repeat && input.RunID == t.RunID {
		if err := t.validateAgain(input); err != nil {
			return err
		}
	}
	if t.box != nil {
		t.box.Keep()
	}
	answer, logMark := &answer{turn: t}, t.log.Len()
	live, offered := a.guest.Live, t.offered != "" && t.offered == input.ID
	if offered {
		live, t.offered = a.guest.Offer, ""
	}
	reaction, err := live(t.ctx, input, answer)
	switch why := blame(err); {
	case offered && reaction.Refusal != nil:
		a.trialSignals = turnsOfTrialSignals
		return errLookAgain
	case why != nil:
		t.log.CutCrash(logMark)
		t.BlockAt(input, *why)
	case err != nil:
		return err
	case reaction.Refusal == nil:
		t.React(input, machine.Reaction{Commands: answer.commands, WakeAt: reaction.WakeAt, Backlog: reaction.Backlog})
	case t.Run.Parent == nil && t.Run.ContinuedFrom == "":
		return problem.New(problem.InvalidInput, "%s", reaction.Refusal.Message)
	default:
		t.RefuseStart(input, reaction.Refusal)
	}
	if t.Run.Status == machine.Blocked || reaction.Refusal != nil {
		// The guest is ahead of its history now.
		a.dropGuest()
		if t.box != nil {
			t.box.Undo()
		}
	} else if t.Run.ContinuedTo != "" {
		return t.continueRun(&answer.commands[len(answer.commands)-1])
	}
	return nil
}

func (t *turn) continueRun(command *history.Event) error {
	id, err := t.identity(new(t.Continuation(command)), command.TargetRun)
	if err != nil {
		return err
	}
	t.Continue(command, id)
	return t.loadCode()
}

func (t *turn) countContinuation() error {
	if t.continuations++; t.continuations > maxContinuations {
		return overLimit(fmt.Sprintf("the workflow continued as new %d times without waiting for anything", maxContinuations))
	}
	return nil
}
