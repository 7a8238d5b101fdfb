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
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/host/internal/snapshot"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
)

const (
	// MaxTurnBytes ends a turn early, so that a change stays small enough to store.
	MaxTurnBytes = 8 << 20
	// maxContinuations stops code that continues as new for ever without waiting.
	maxContinuations = 100
)

// Turn is all that one commit does to a workflow. It may be used only within a request's function.
type Turn struct {
	// Machine has the workflow's state, and the rules that change it.
	Machine *machine.Turn

	ctx   context.Context
	actor *actor
	// fresh means that the state was read after the turn's requests arrived.
	fresh bool
	// request is the one being served, and continuations counts the runs that it has led to.
	request       *request
	continuations int
	// offered is the ID of the signal that the code is given next, if the code may refuse it.
	offered string

	// routes is set once the turn has looked up a workflow type, and box once it has needed messages.
	routes   *catalog.Routes
	box      *mail.Box
	records  []store.RecordWrite
	receipts map[string][]byte
	// delivered holds the last position that the turn has taken from each lane.
	delivered map[string]int64
	// assumed has the versions that tasks' rows must still have.
	assumed map[store.TaskKey]int64
	// log is kept until the turn is committed, so that no line shows twice.
	log         guestlog.Buffer
	attemptLogs []func()
	// snapshot is one to store, and snapshotBefore the one that the store has.
	snapshot       *snapshot.Snapshot
	snapshotBefore machine.SnapshotRef
}

func (a *actor) begin(ctx context.Context, batch []*request) (*Turn, error) {
	fresh, err := a.load(ctx, batch)
	if err != nil {
		return nil, err
	}
	t := &Turn{Machine: a.state.Begin(a.engine.Now(), a.engine.Limits), ctx: ctx, actor: a, fresh: fresh, snapshotBefore: a.state.Snapshot}
	// A read never blocks a run. The next input will meet the same failure and record it.
	switch {
	case a.replayFailure == nil || !slices.ContainsFunc(batch, func(r *request) bool { return r.Code }):
	case a.damage != nil:
		t.Machine.BlockDamaged(a.damage.Error())
	case t.Machine.Run.Status == machine.Running:
		t.Machine.Block(*a.replayFailure)
	}
	return t, nil
}

// Context outlives the turn's requests.
func (t *Turn) Context() context.Context { return t.ctx }

// full reports whether the turn should be committed before it takes more.
func (t *Turn) full() bool {
	return t.actor.hasUrgent.Load() || t.Machine.Bytes() >= MaxTurnBytes || (t.box != nil && t.box.Bytes() >= MaxTurnBytes)
}

func (t *Turn) changed() bool { return t.Machine.Changed() || len(t.records) > 0 }

// canTake reports whether a request may join the turn. Even the first may have to wait, as begin can block the run.
func (t *Turn) canTake(r *request) bool {
	// A request that blocks the run leaves no code to copy.
	needsNextTurn := r.OwnTurn || (r.Copy && t.actor.guest == nil)
	return !needsNextTurn || !t.changed()
}

// Mail has the workflow's messages as the turn leaves them.
func (t *Turn) Mail() *mail.Box {
	if t.box == nil {
		a := t.actor
		if a.streams == nil {
			a.streams = mail.Streams{}
		}
		t.box = mail.Open(t.ctx, mail.Reader{Store: a.engine.Store, Address: a.Address}, a.engine.Limits, t.Machine.Now(), &t.Machine.Workflow, a.streams)
	}
	return t.box
}

// AssumeTask has the commit fail if it writes the task, and the row is not as given. That
// saves a read. It reports false if the request is being served again, since that may be why.
func (t *Turn) AssumeTask(task *rows.Task) bool {
	if t.request.Fresh {
		return false
	}
	if t.assumed == nil {
		t.assumed = map[store.TaskKey]int64{}
	}
	t.assumed[store.TaskKey{RunID: task.RunID, ID: task.ID()}] = task.Version
	return true
}

// take applies one request, and lets the run's code react to it.
func (t *Turn) take(r *request) error {
	t.request, t.continuations, t.Machine.By = r, 0, access.Actor(r.ctx)
	if r.Code {
		t.Machine.WakeIfDue()
		if err := t.Drive(); err != nil {
			return err
		}
	}
	if err := r.act(t); err != nil {
		return err
	}
	return t.Drive()
}

// Drive gives the run's code the inputs that it has not seen, or has a worker do that.
func (t *Turn) Drive() error {
	for {
		input, waiting := t.Machine.NextInput()
		if !waiting {
			t.Machine.Dispatch()
			return nil
		}
		if err := t.react(&input); err != nil {
			return late(err)
		}
	}
}

// react gives one input to the code, and records its commands.
func (t *Turn) react(input *history.Event) error {
	a := t.actor
	if a.guest == nil {
		return errRedo
	}
	if input.Repeat && input.RunID == t.Machine.RunID {
		if err := t.validateAgain(input); err != nil {
			return err
		}
	}
	if t.box != nil {
		t.box.Keep()
	}
	answer, logMark := &commands{turn: t}, t.log.Len()
	live, offered := a.guest.Live, t.offered != "" && t.offered == input.ID
	if offered {
		live, t.offered = a.guest.Offer, ""
	}
	reaction, err := live(t.ctx, input, answer)
	switch why := blockReason(err); {
	case offered && reaction.Refusal != nil:
		a.trialSignals = turnsOfTrialSignals
		return errRedo
	case why != nil:
		t.log.CutCrash(logMark)
		t.Machine.BlockAt(input, *why)
	case err != nil:
		return err
	case reaction.Refusal == nil:
		t.Machine.React(input, machine.Reaction{Commands: answer.made, WakeAt: reaction.WakeAt, Backlog: reaction.Backlog})
	case t.Machine.Run.Parent == nil && t.Machine.Run.ContinuedFrom == "":
		return problem.New(problem.InvalidInput, "%s", reaction.Refusal.Message)
	default:
		t.Machine.RefuseStart(input, reaction.Refusal)
	}
	if t.Machine.Run.Status == machine.Blocked || reaction.Refusal != nil {
		// The guest is ahead of its history now.
		a.dropGuest()
		if t.box != nil {
			t.box.Undo()
		}
	} else if t.Machine.Run.ContinuedTo != "" {
		return t.ContinueAsNew(&answer.made[len(answer.made)-1])
	}
	return nil
}

// ContinueAsNew opens the run that a command, which has just been recorded, asks for.
func (t *Turn) ContinueAsNew(command *history.Event) error {
	id, err := t.identity(new(t.Machine.Continuation(command)), command.TargetRun)
	if err != nil {
		return late(err)
	}
	t.Machine.Continue(command, id)
	return late(t.loadCode())
}

func (t *Turn) countContinuation() error {
	if t.continuations++; t.continuations > maxContinuations {
		return overLimit(fmt.Sprintf("the workflow continued as new %d times without waiting for anything", maxContinuations))
	}
	return nil
}
