package machine

import (
	"slices"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/abi"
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
	if t.Run.OnWorker() {
		if err := checkSignal(t.Run.Contract, s.Name, s.Arguments); err != nil {
			return err
		}
	}
	if pending := t.Backlog.Signals + t.Run.WaitingSignals; pending >= t.limits.PendingInputs {
		return t.limits.Over(&t.limits.PendingInputs, problem.Backlog, "the workflow has %d signals that it has not read", pending)
	}
	// Unread signals are in the guest's memory, beside their decoded copies. One is always let in.
	if bytes := t.Backlog.Bytes + int64(len(s.Arguments.Data)); t.Backlog.Bytes > 0 && bytes > t.limits.GuestMemoryBytes/8 {
		return t.limits.Over(&t.limits.GuestMemoryBytes, problem.Backlog,
			"the workflow would hold %d bytes of signals that it has not read, and may use an eighth of its memory for them", bytes)
	}
	event := history.Event{Type: history.SignalReceived, ID: s.ID, Name: s.Name, Payload: s.Arguments, Early: s.Early}
	if err := t.checkRoom(1, event.Size()); err != nil {
		return err
	}
	t.record(event)
	return nil
}

// maxListening bounds the names that are kept in the workflow's row.
const maxListening = 32

func (t *Turn) setBacklog(b abi.Backlog) {
	names := slices.Clone(b.Listening[:min(len(b.Listening), maxListening)])
	b.Listening = slices.DeleteFunc(names, func(name string) bool { return int64(len(name)) > t.limits.NameBytes })
	t.Backlog = b
}
