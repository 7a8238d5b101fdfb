package machine

import (
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/history"
)

// Signal is a named input for a run's code.
type Signal struct {
	ID string
	// RunID is empty for whichever run is current.
	RunID     string
	Name      string
	Arguments history.Payload
	// Early gives it to the code before the start, which must be undelivered.
	Early bool
}

// Signal records a signal. A blocked run keeps it for later.
func (t *Turn) Signal(s Signal) error {
	if err := t.RequireOpen(s.RunID); err != nil {
		return err
	}
	if pending := t.UnreadSignals + t.Run.WaitingSignals; pending >= t.limits.PendingInputs {
		return t.limits.Over(&t.limits.PendingInputs, problem.Backlog, "the workflow has %d signals that it has not read", pending)
	}
	event := history.Event{Type: history.SignalReceived, ID: s.ID, Name: s.Name, Payload: s.Arguments, Early: s.Early}
	if err := t.checkRoom(1, event.Size()); err != nil {
		return err
	}
	t.record(event)
	return nil
}
