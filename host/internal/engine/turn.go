package engine

import (
	"context"

	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/guestlog"
	"github.com/reprise-engine/reprise/host/internal/limits"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
)

// turn is a turn of the machine, with the code that it drives and all else
// that goes into its change.
type turn struct {
	*machine.Turn
	ctx   context.Context
	actor *actor
	// fresh means that the state was read after the turn's requests arrived.
	fresh bool
	// request is the one in hand.
	request *request

	// routes is set once the turn has looked up a workflow type.
	routes   *catalog.Routes
	records  []store.RecordWrite
	receipts map[string]receipt
	// log is held back until the turn is committed, so that no line shows twice.
	log guestlog.Buffer
}

func (a *actor) begin(ctx context.Context, batch []*request) (*turn, error) {
	fresh, err := a.load(ctx, batch)
	if err != nil {
		return nil, err
	}
	t := &turn{Turn: a.state.Begin(a.engine.now(), a.engine.Limits), ctx: ctx, actor: a, fresh: fresh}
	if a.replayFailure != nil {
		t.Block(*a.replayFailure)
		a.replayFailure = nil
	}
	return t, nil
}

// take applies one request, and lets the run's code react to it.
func (t *turn) take(r *request) error {
	t.request = r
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

// drive gives the run's code the inputs that it has not seen.
func (t *turn) drive() error {
	for {
		input, waiting := t.NextInput()
		if !waiting {
			return nil
		}
		if err := t.deliver(&input); err != nil {
			return err
		}
	}
}

func (t *turn) deliver(input *history.Event) (err error) {
	a := t.actor
	if input.Type == history.WorkflowStarted {
		a.dropGuest()
		if a.guest, err = a.engine.newGuest(t.ctx, a.Namespace, input.Start.Module); err != nil {
			return err
		}
	}
	if a.guest == nil {
		return errLookAgain
	}
	answer := &answer{limits: a.engine.Limits, log: &t.log}
	reaction, err := a.guest.Live(t.ctx, input, answer)
	if why := blame(err); why != nil {
		why.Handled = input.Seq - 1
		a.dropGuest()
		t.Block(*why)
		return nil
	}
	if err != nil {
		return err
	}
	if reaction.Refusal != nil {
		return spoiled{problem.New(problem.InvalidInput, "%s", reaction.Refusal.Message)}
	}
	t.React(input.Seq, machine.Reaction{Commands: answer.commands, WakeAt: reaction.WakeAt, UnreadSignals: reaction.UnreadSignals})
	return nil
}

// answer gathers the commands for one input.
type answer struct {
	limits   *limits.Limits
	log      *guestlog.Buffer
	commands []history.Event
	bytes    int64
}

// overLimit stops a guest whose commands would fill the host's memory.
type overLimit string

func (o overLimit) Error() string { return string(o) }

func (a *answer) Command(command *history.Event) error {
	a.commands = append(a.commands, *command)
	a.bytes += command.Size()
	l := a.limits
	if count := int64(len(a.commands)); count > l.Commands {
		return overLimit(l.Over(&l.Commands, problem.Backlog, "the workflow made %d commands in answer to one event", count).Message)
	}
	if a.bytes > l.CommandBytes {
		return overLimit(l.Over(&l.CommandBytes, problem.TooLarge, "the workflow made %d bytes of commands in answer to one event", a.bytes).Message)
	}
	return nil
}

func (a *answer) Log(text []byte) { a.log.Write(text) }
