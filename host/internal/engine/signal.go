package engine

import (
	"context"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/storage"
	"github.com/reprise-engine/reprise/wasm/history"
)

// A signal that the run's code refuses costs the turn and the guest. So for
// this many turns after one, signals are first tried on a copy of the code.
const turnsOfTrialSignals = 16

// Signal records a signal, and returns once the run's code has handled it. If
// orStart is set and no run is open, one is started with the signal waiting.
func (e *Engine) Signal(ctx context.Context, to Target, name string, arguments history.Payload, orStart *machine.Start) (Accepted, error) {
	signal := machine.Signal{ID: storage.NewID().String(), RunID: to.RunID, Name: name, Arguments: arguments}
	o := newOnce(to, "signal", name, string(arguments.Data), startContent(orStart))
	return e.command(ctx, to.Address, o, &request{needsGuest: true}, func(t *turn) (_ Accepted, err error) {
		if signal.Early, err = t.launchIfClosed(orStart); err != nil {
			return Accepted{}, err
		}
		if err := t.signal(signal); err != nil {
			return Accepted{}, spoilIf(signal.Early, err)
		}
		accepted, listened := Accepted{RunID: t.RunID, CommandID: signal.ID, Started: signal.Early}, t.MayListen(name)
		if err := t.drive(); err != nil {
			return Accepted{}, err
		}
		for _, skipped := range t.Backlog.Skipped {
			if signal.Early && skipped.Name == name {
				// A new run has had no other signal.
				return Accepted{}, spoiled{machine.Misfit(name, skipped.Reason)}
			}
		}
		if unread := t.Backlog.Signals > 0 || t.Backlog.Unread[name] > 0; unread && !listened && !t.MayListen(name) {
			accepted.Unheard, accepted.Listening = true, t.Backlog.Listening
		}
		return accepted, nil
	})
}

// signal records a signal that the run's code may yet refuse, when it is next driven.
func (t *turn) signal(s machine.Signal) error {
	a := t.actor
	mayRefuse := a.guest != nil && t.RequireOpen(s.RunID) == nil && t.Run.Status == machine.Running && !s.Early
	if mayRefuse && a.trialSignals > 0 {
		if err := t.trySignal(s); err != nil {
			return err
		}
		mayRefuse = false
	}
	err := t.Signal(s)
	if err == nil && mayRefuse {
		t.offered = s.ID
	}
	return err
}

func (t *turn) trySignal(s machine.Signal) error {
	copied, err := t.actor.guest.Clone(t.ctx)
	if err != nil {
		return err
	}
	defer copied.Close()
	event := &history.Event{Type: history.SignalReceived, RunID: t.RunID, Seq: t.LastSeq + 1, Time: t.Now(), Name: s.Name, Payload: s.Arguments}
	if refusal := copied.Refuses(t.ctx, event); refusal != nil {
		return machine.Misfit(s.Name, refusal.Message)
	}
	return nil
}
