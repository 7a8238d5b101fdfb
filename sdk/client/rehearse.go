package client

import (
	"context"
	"encoding/json"
	"time"
)

// Rehearsal is what an update would return and do, up to where the workflow would next wait.
type Rehearsal struct {
	// Outcome is would_complete, would_fail, or would_wait for a handler that needs a later event.
	Outcome string          `json:"outcome"`
	Result  json.RawMessage `json:"result,omitempty"`
	Failure *Failure        `json:"failure,omitempty"`
	// Commands are those of the handler, and of any other code that it would wake.
	Commands []Command `json:"commands"`
	// WakeAt is set if the run would then sleep.
	WakeAt *time.Time `json:"wake_at,omitempty"`
}

// Command is something that a run would do. Type is that of the event which would record it.
type Command struct {
	Type   string          `json:"type"`
	Step   int64           `json:"step,omitempty"`
	Name   string          `json:"name,omitempty"`
	Target string          `json:"target,omitempty"`
	Value  json.RawMessage `json:"value,omitempty"`
}

// DryRunUpdate runs an update's validator and handler on a copy of a sandboxed
// run, and changes nothing. A rejection is the error that [Workflow.Update] gives.
func (w *Workflow) DryRunUpdate(ctx context.Context, name string, input any) (Rehearsal, error) {
	name, err := segment("the update's name", name)
	if err != nil {
		return Rehearsal{}, err
	}
	b := newBody()
	b.input(input)
	b.field("dry_run", true)
	var reply struct {
		Rehearsal Rehearsal `json:"dry_run"`
	}
	err = w.post(ctx, "/update/"+name, b, &reply)
	return reply.Rehearsal, err
}
