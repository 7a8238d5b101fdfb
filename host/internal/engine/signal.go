package engine

import (
	"context"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/wasm/history"
)

// A signal that the run's code refuses costs the turn and the guest. So for
// this many turns after one, signals are first tried on a copy of the code.
const turnsOfTrialSignals = 16

// Signalled says that a signal is committed.
type Signalled struct {
	rows.Receipt
	// Started means that it began a run.
	Started bool `json:"started,omitempty"`
	// Unheard means that the run's code has not asked for the signal's name, but only for those in Listening.
	Unheard   bool     `json:"unheard,omitempty"`
	Listening []string `json:"listening,omitempty"`
}

// Signal records a signal, and returns once the run's code has handled it. If
// orStart is set and no run is open, one is started with the signal waiting.
func (e *Engine) Signal(ctx context.Context, to Target, name string, arguments history.Payload, orStart *machine.Start) (Signalled, error) {
	o := newOnce[Signalled](to, "signal", name, string(arguments.Data), startContent(orStart))
	return o.submit(ctx, e, to, Needs{Code: true}, func(t *Turn) (result Signalled, err error) {
		if result.Started, err = t.launchIfClosed(orStart); err != nil {
			return result, err
		}
		result.Receipt = t.newReceipt()
		err = t.signal(machine.Signal{ID: result.CommandID, RunID: to.RunID, Name: name, Arguments: arguments, Early: result.Started})
		if err != nil && result.Started {
			return result, late(err)
		} else if err != nil {
			return result, err
		}
		m := t.Machine
		listened := m.MayListen(name)
		if err := t.Drive(); err != nil {
			return result, err
		}
		for _, skipped := range m.Backlog.Skipped {
			if result.Started && skipped.Name == name {
				// A new run has had no other signal.
				return result, late(machine.Misfit(name, skipped.Reason))
			}
		}
		if unread := m.Backlog.Signals > 0 || m.Backlog.Unread[name] > 0; unread && !listened && !m.MayListen(name) {
			result.Unheard, result.Listening = true, m.Backlog.Listening
		}
		return result, nil
	})
}

// signal records a signal that the run's code may yet refuse, when it is next driven.
func (t *Turn) signal(s machine.Signal) error {
	a := t.actor
	mayRefuse := a.guest != nil && t.Machine.RequireOpen(s.RunID) == nil && t.Machine.Run.Status == machine.Running && !s.Early
	if mayRefuse && a.trialSignals > 0 {
		if err := t.trySignal(s); err != nil {
			return err
		}
		mayRefuse = false
	}
	err := t.Machine.Signal(s)
	if err == nil && mayRefuse {
		t.offered = s.ID
	}
	return err
}

func (t *Turn) trySignal(s machine.Signal) error {
	copied, err := t.actor.guest.Clone(t.ctx)
	if err != nil {
		return err
	}
	defer copied.Close()
	event := &history.Event{Type: history.SignalReceived, RunID: t.Machine.RunID, Seq: t.Machine.LastSeq + 1, Time: t.Machine.Now(), Name: s.Name, Payload: s.Arguments}
	if refusal := copied.Refuses(t.ctx, event); refusal != nil {
		return machine.Misfit(s.Name, refusal.Message)
	}
	return nil
}
