package engine

import (
	"context"

	"github.com/reprise-engine/reprise/host/internal/storage"
)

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
