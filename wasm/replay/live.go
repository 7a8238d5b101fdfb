package replay

import (
	"context"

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

// Live delivers a new input to a guest that has settled, or else the first
// that SettleBefore left. Of that one, host gets only the commands that come
// after the recorded ones.
func (g *Guest) Live(ctx context.Context, input *history.Event, host Host) (Reaction, error) {
	m := &matcher{options: &g.options, input: input, then: host}
	if len(g.waiting) > 0 && g.waiting[0].event.Seq == input.Seq {
		m.recorded = g.takeWaiting().commands
	}
	refusal, err := g.deliver(ctx, input, m)
	return Reaction{WakeAt: g.wakeAt, Backlog: g.backlog, Refusal: refusal}, err
}
