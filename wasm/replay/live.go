package replay

import (
	"context"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// Host takes the commands and the log of an input that has not been seen before.
type Host interface {
	// Command is called for each command in order. An error stops the guest,
	// and is returned by Live.
	Command(command *history.Event) error
	// Log must not keep text.
	Log(text []byte)
}

// Reaction is how the code stands after an input.
type Reaction struct {
	// WakeAt is when the code wants to be woken, or zero.
	WakeAt int64
	// UnreadSignals counts those that the code was given and has not read.
	UnreadSignals int64
	// Refusal is set if the code turned the input down.
	Refusal *abi.Error
}

// Live delivers a new input to a guest that has settled.
func (g *Guest) Live(ctx context.Context, input *history.Event, host Host) (Reaction, error) {
	refusal, err := g.deliver(ctx, input, live{host})
	return Reaction{WakeAt: g.wakeAt, UnreadSignals: g.unread, Refusal: refusal}, err
}

type live struct{ Host }

func (live) replaying() bool { return false }
