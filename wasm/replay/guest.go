// Package replay checks workflow code against recorded runs, with no server:
// see [Checker]. It is the only place where commands are matched against recorded ones.
//
// [Guest], [Log] and what their methods take and return, [Finding] and [Rehearsal]
// aside, are exported for the host. They are not promised to stay as they are.
package replay

import (
	"context"
	"slices"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/sandbox"
)

// Guest is one run's code, at some point of its history. It is not safe for
// concurrent use, and after any error it can only be closed.
type Guest struct {
	instance *sandbox.Instance
	options  Options
	position
	// waiting holds the inputs that Feed has seen and not given to the guest yet.
	waiting []recordedInput
	// reached means that history has gone on to inputs after Options.Until.
	reached bool
}

// Options say how a history is replayed.
type Options struct {
	// CompareArguments compares arguments and results with history too, as
	// values. Set it when the code may not be the code that was recorded.
	CompareArguments bool
	// Until, if set, is the last input that the code is given.
	Until int64
	// Log, if set, gets what the code prints while it answers a replayed input.
	// It must not keep text.
	Log func(input *history.Event, text []byte)
}

// position is what the guest's memory does not hold of its state.
type position struct {
	started *history.Event
	// input is the event in hand, or the last one, without its payload.
	input   history.Event
	steps   int64
	wakeAt  int64
	backlog abi.Backlog
	closed  bool
	// cancelled means that the code has been asked to stop.
	cancelled bool
	// blocked means that history stops before the waiting inputs.
	blocked bool
}

// recordedInput is an input with the commands that answered it.
type recordedInput struct {
	event    history.Event
	commands []history.Event
}

// New returns a guest that has seen no event. It takes over the instance.
func New(instance *sandbox.Instance, options Options) *Guest {
	return &Guest{instance: instance, options: options}
}

// Feed replays the next events of the history. An input is given to the guest only once
// it is known which commands answered it, so call Settle after the last event.
// The error is a *Mismatch or a *sandbox.Fault if the code is at fault.
func (g *Guest) Feed(ctx context.Context, events []history.Event) error {
	for i := range events {
		if err := g.feed(ctx, &events[i]); err != nil {
			return err
		}
	}
	return nil
}

func (g *Guest) feed(ctx context.Context, e *history.Event) error {
	switch until := g.options.Until; {
	case g.reached:
	case e.Early:
		return g.replay(ctx, recordedInput{event: *e})
	case until != 0 && e.Cause > until:
		g.reached = true
	case e.IsInput():
		if until == 0 || e.Seq <= until {
			g.waiting = append(g.waiting, recordedInput{event: *e})
		}
	case e.IsCommand():
		if err := g.replayThrough(ctx, e.Cause-1); err != nil {
			return err
		}
		if len(g.waiting) == 0 || g.waiting[0].event.Seq != e.Cause {
			return &Mismatch{Input: e.Cause, Recorded: e}
		}
		g.waiting[0].commands = append(g.waiting[0].commands, *e)
	case e.Type == history.WorkflowBlocked:
		g.blocked = true
		return g.replayThrough(ctx, e.Blocked.Handled)
	case e.Type == history.WorkflowFailed:
		// It is no command, so the code refused the start, and handled nothing.
		g.waiting = nil
	case e.Type == history.WorkflowUpgraded:
		g.blocked = false
	}
	return nil
}

// Reached reports whether the rest of the history is of no use, since it answers inputs after Options.Until.
func (g *Guest) Reached() bool { return g.reached }

// Settle gives the guest the inputs that Feed has held back, unless the run was
// blocked before them. The history must end where a turn did.
func (g *Guest) Settle(ctx context.Context) error {
	if g.blocked || len(g.waiting) == 0 {
		return nil
	}
	return g.replayThrough(ctx, g.waiting[len(g.waiting)-1].event.Seq)
}

// SettleBefore is Settle for a history that was cut short. It returns the
// inputs from seq on, whose commands may go on past the cut, for Live.
func (g *Guest) SettleBefore(ctx context.Context, seq int64) ([]history.Event, error) {
	err := g.replayThrough(ctx, seq-1)
	return g.waitingInputs(), err
}

func (g *Guest) waitingInputs() []history.Event {
	inputs := make([]history.Event, len(g.waiting))
	for i := range g.waiting {
		inputs[i] = g.waiting[i].event
	}
	return inputs
}

func (g *Guest) replayThrough(ctx context.Context, seq int64) error {
	for len(g.waiting) > 0 && g.waiting[0].event.Seq <= seq {
		if err := g.replay(ctx, g.takeWaiting()); err != nil {
			return err
		}
	}
	return nil
}

func (g *Guest) takeWaiting() recordedInput {
	next := g.waiting[0]
	g.waiting[0] = recordedInput{}
	g.waiting = g.waiting[1:]
	return next
}

func (g *Guest) replay(ctx context.Context, input recordedInput) error {
	if g.closed {
		return nil
	}
	_, err := g.handle(ctx, &input.event, &matcher{options: &g.options, input: &input.event, recorded: input.commands})
	return err
}

// Clone returns a guest at the same point that shares nothing with this one.
func (g *Guest) Clone(ctx context.Context) (*Guest, error) {
	instance, err := g.instance.Clone(ctx)
	if err != nil {
		return nil, err
	}
	return &Guest{instance: instance, options: g.options, position: g.position, waiting: slices.Clone(g.waiting)}, nil
}

// MemoryBytes is what it costs to keep the guest.
func (g *Guest) MemoryBytes() int64 { return g.instance.MemoryBytes() }

// Size is what a clone is charged.
func (g *Guest) Size() int64 { return g.instance.Size() }

// Shrink has a guest that will get no event for a while hold as little as it can.
func (g *Guest) Shrink() { g.instance.Shrink() }

// Close releases the guest's instance.
func (g *Guest) Close() { g.instance.Close() }
