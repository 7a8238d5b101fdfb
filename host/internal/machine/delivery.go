package machine

import (
	"encoding/json"

	"github.com/reprise-engine/reprise/wasm/history"
)

// Delivery is what one workflow's change leaves for another's. It is the only
// way in which anything crosses between workflows.
type Delivery struct {
	From string
	// Position orders the deliveries of one sender.
	Position int64
	// Step is the one that the delivery concerns: the sender's for a request,
	// the receiver's for an outcome.
	Step history.StepRef
	// Event is the sender's command, or the event for the receiver to record.
	Event history.Event
	// RedoFrom is that of the sender's run.
	RedoFrom int64
	// Trace is the Span of a sender that starts a child.
	Trace string
}

// NeedsRoom reports whether the delivery is in the lane that a full inbox
// stops. Starts, outcomes and cancellations have a lane of their own.
func (d *Delivery) NeedsRoom() bool {
	return d.Event.Type == history.MessageSent || d.Event.Type == history.SignalSent
}

type storedDelivery struct {
	From     string          `json:"from"`
	Position int64           `json:"position"`
	Step     history.StepRef `json:"step"`
	Event    []byte          `json:"event"`
	RedoFrom int64           `json:"redo_from,omitempty"`
	Trace    string          `json:"trace,omitempty"`
}

// MarshalJSON keeps the event in its stored form, and so its payload exact.
func (d *Delivery) MarshalJSON() ([]byte, error) {
	event, err := d.Event.Encode()
	if err != nil {
		return nil, err
	}
	return json.Marshal(storedDelivery{d.From, d.Position, d.Step, event, d.RedoFrom, d.Trace})
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (d *Delivery) UnmarshalJSON(data []byte) (err error) {
	var stored storedDelivery
	if err = json.Unmarshal(data, &stored); err == nil {
		d.From, d.Position, d.Step, d.RedoFrom, d.Trace = stored.From, stored.Position, stored.Step, stored.RedoFrom, stored.Trace
		d.Event, err = history.Decode(stored.Step.RunID, 0, stored.Event)
	}
	return err
}

func (t *Turn) deliver(to string, step history.StepRef, event history.Event) {
	t.Deliveries++
	delivery := &Delivery{From: t.ID, Position: t.Deliveries, Step: step, Event: event}
	if t.Run != nil {
		delivery.RedoFrom = t.Run.RedoFrom
	}
	if event.Type == history.ChildWorkflowScheduled {
		delivery.Trace = t.Run.Span()
	}
	t.setTask(TaskEffect{Task: Task{
		TaskKey:    TaskKey{RunID: step.RunID, Kind: Deliver, Step: step.Step, Part: event.Type},
		WorkflowID: to, DueAt: t.now,
		Delivery: delivery,
	}})
}

func (t *Turn) sendMessage(command history.Event) {
	t.record(command)
	if command.Error == nil && !command.Repeat {
		t.deliver(command.Target, history.StepRef{WorkflowID: t.ID, RunID: t.RunID, Step: command.Step}, command)
	}
}

// NoteMessage tells the run's code of a pending message, if it waits for one on that stream.
func (t *Turn) NoteMessage(stream string) {
	if !t.Open {
		return
	}
	if _, awaited := t.Run.Awaited[stream]; awaited {
		t.record(history.Event{Type: history.MessageArrived, Name: stream})
	}
}
