package engine

import (
	"context"

	"github.com/reprise-engine/reprise/host/internal/rows"
)

// Stopped says that a cancellation or a termination is committed.
type Stopped struct {
	rows.Receipt
	// OnWorker is set by a cancellation of a run on a worker, which closes at once.
	OnWorker bool `json:"on_worker,omitempty"`
}

// Cancel asks a run to stop, and returns once its code has been told.
func (e *Engine) Cancel(ctx context.Context, to Target, reason string) (Stopped, error) {
	return newOnce[Stopped](to, "cancel", reason).submit(ctx, e, to, Needs{Code: true}, func(t *Turn) (Stopped, error) {
		err := t.Machine.Cancel(to.RunID, reason)
		return Stopped{t.newReceipt(), err == nil && t.Machine.Run.OnWorker()}, err
	})
}

// Terminate closes a run at once. It runs none of the run's code.
func (e *Engine) Terminate(ctx context.Context, to Target, reason string) (Stopped, error) {
	return newOnce[Stopped](to, "terminate", reason).submit(ctx, e, to, Needs{Urgent: true}, func(t *Turn) (Stopped, error) {
		return Stopped{Receipt: t.newReceipt()}, t.Machine.Terminate(to.RunID, reason)
	})
}
