package engine

import (
	"context"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/storage"
	"github.com/reprise-engine/reprise/wasm/history"
)

// Signal records a signal, and returns once the run's code has handled it. If
// orStart is set and no run is open, one is started with the signal waiting.
func (e *Engine) Signal(ctx context.Context, to Target, name string, arguments history.Payload, orStart *machine.Start) (Accepted, error) {
	signal := machine.Signal{ID: storage.NewID().String(), RunID: to.RunID, Name: name, Arguments: arguments}
	o := newOnce(to, "signal", name, string(arguments.Data), startContent(orStart))
	return e.command(ctx, to.Address, o, &request{needsGuest: true}, func(t *turn) (_ Accepted, err error) {
		if signal.Early, err = t.launchIfClosed(orStart); err == nil {
			err = spoilIf(signal.Early, t.Signal(signal))
		}
		return Accepted{RunID: t.RunID, CommandID: signal.ID, Started: signal.Early}, err
	})
}

// Cancel asks a run to stop, and returns once its code has been told.
func (e *Engine) Cancel(ctx context.Context, to Target, reason string) (Accepted, error) {
	commandID := storage.NewID().String()
	return e.command(ctx, to.Address, newOnce(to, "cancel", reason), &request{needsGuest: true}, func(t *turn) (Accepted, error) {
		err := t.Cancel(to.RunID, reason)
		return Accepted{RunID: t.RunID, CommandID: commandID, OnWorker: err == nil && t.Run.OnWorker()}, err
	})
}

// Terminate closes a run at once. It runs none of the run's code.
func (e *Engine) Terminate(ctx context.Context, to Target, reason string) (Accepted, error) {
	commandID := storage.NewID().String()
	return e.command(ctx, to.Address, newOnce(to, "terminate", reason), &request{urgent: true}, func(t *turn) (Accepted, error) {
		return Accepted{RunID: t.RunID, CommandID: commandID}, t.Terminate(to.RunID, reason)
	})
}
