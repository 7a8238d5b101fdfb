package replay

import (
	"context"
	"errors"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// Host takes the commands and the log of an input that has not been seen before.
type Host interface {
	// Command is called for each command in order, and fills in the answer of
	// one that has any. An error stops the guest, and is returned by Live.
	Command(command *history.Event) error
	// Log must not keep text.
	Log(text []byte)
}

// Reaction is how the code stands after an input.
type Reaction struct {
	// WakeAt is when the code wants to be woken, or zero.
	WakeAt int64
	// Backlog is what the code last said of its signals.
	Backlog abi.Backlog
	// Refusal is set if the code turned the input down.
	Refusal *abi.Error
}

// Live gives the guest a new input to a guest that has settled, or else the first
// that SettleBefore left. Of that one, host gets only the commands that come
// after the recorded ones.
func (g *Guest) Live(ctx context.Context, input *history.Event, host Host) (Reaction, error) {
	m := &matcher{options: &g.options, input: input, then: host}
	if len(g.waiting) > 0 && g.waiting[0].event.Seq == input.Seq {
		m.recorded = g.takeWaiting().commands
	}
	return g.react(ctx, m)
}

// Offer is Live for a signal that the code may refuse, since no history has it
// yet. After a refusal the guest can only be closed.
func (g *Guest) Offer(ctx context.Context, signal *history.Event, host Host) (Reaction, error) {
	return g.react(ctx, &matcher{options: &g.options, input: signal, then: host, offered: true})
}

// Refuses returns the code's refusal of a signal, or nil. Call it on a Clone, and close that.
func (g *Guest) Refuses(ctx context.Context, signal *history.Event) *abi.Error {
	// A refusal comes before any command, and a crash is recorded when the real guest gets the signal.
	reaction, _ := g.Offer(ctx, signal, silent(func(*history.Event) error { return errTaken }))
	return reaction.Refusal
}

var errTaken = errors.New("the code has taken the signal")

func (g *Guest) react(ctx context.Context, m *matcher) (Reaction, error) {
	refusal, err := g.handle(ctx, m.input, m)
	return Reaction{WakeAt: g.wakeAt, Backlog: g.backlog, Refusal: refusal}, err
}

// TryWaiting gives the guest the input that blocked the run, to see whether this code
// gets through it. Close the guest afterwards. serve is as Host.Command.
func (g *Guest) TryWaiting(ctx context.Context, serve func(*history.Event) error) error {
	if len(g.waiting) == 0 {
		return nil
	}
	input := g.waiting[0].event
	reaction, err := g.Live(ctx, &input, loggedAs{silent(serve), &g.options, &input})
	if err == nil && reaction.Refusal != nil {
		return &Mismatch{Input: input.Seq, Refusal: reaction.Refusal}
	}
	return err
}

// loggedAs prints a live input's log where that of a replayed one goes.
type loggedAs struct {
	silent
	options *Options
	input   *history.Event
}

func (l loggedAs) Log(text []byte) {
	if l.options.Log != nil {
		l.options.Log(l.input, text)
	}
}

// TakeOver makes a guest that has replayed a history the run's own code. It
// returns how that stands, and the inputs of a blocked run that wait for Live.
func (g *Guest) TakeOver() (Reaction, []history.Event) {
	g.options, g.blocked = Options{}, false
	return Reaction{WakeAt: g.wakeAt, Backlog: g.backlog}, g.waitingInputs()
}
