package replay

import (
	"context"
	"encoding/json"
	"time"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// Rehearsal is what an update would return and do, up to where the code would next wait.
type Rehearsal struct {
	// Outcome is would_complete, would_fail, or would_wait for a handler that needs a later event.
	Outcome string          `json:"outcome"`
	Result  json.RawMessage `json:"result,omitempty"`
	Failure *abi.Error      `json:"failure,omitempty"`
	// Commands are those of the handler, and of any other code that it would wake.
	Commands []Command `json:"commands"`
	// WakeAt is set if the run would then sleep.
	WakeAt *time.Time `json:"wake_at,omitempty"`
}

// Command is something that a run would do. Type is that of the event which would record it.
type Command struct {
	Type   history.Type    `json:"type"`
	Step   int64           `json:"step,omitempty"`
	Name   string          `json:"name,omitempty"`
	Target string          `json:"target,omitempty"`
	Value  json.RawMessage `json:"value,omitempty"`
}

// Rehearse gives the guest an update that has passed validation and will not be recorded,
// so call it on a Clone and close that. serve is as Host.Command.
func (g *Guest) Rehearse(ctx context.Context, update *history.Event, serve func(*history.Event) error) (Rehearsal, error) {
	r := Rehearsal{Outcome: "would_wait", Commands: []Command{}}
	reaction, err := g.Live(ctx, update, silent(func(c *history.Event) error {
		if err := serve(c); err != nil {
			return err
		}
		switch {
		case c.Type != history.UpdateCompleted || c.Update != update.Seq:
			r.Commands = append(r.Commands, Command{Type: c.Type, Step: c.Step, Name: c.Name, Target: c.Target, Value: c.Payload.Data})
		case c.Error != nil:
			r.Outcome, r.Failure = "would_fail", c.Error
		default:
			r.Outcome, r.Result = "would_complete", c.Payload.Data
		}
		return nil
	}))
	if g.closed && r.Outcome == "would_wait" {
		r.Outcome, r.Failure = "would_fail", &abi.Error{Type: abi.ErrorClosed, Message: "the run would end before the update had finished"}
	} else if reaction.WakeAt != 0 && !g.closed {
		r.WakeAt = new(time.UnixMicro(reaction.WakeAt).UTC())
	}
	return r, err
}
