package engine

import (
	"context"

	"github.com/reprise-engine/reprise/host/internal/rows"
)

// Repaired says that a repair is committed, or was not needed.
type Repaired struct {
	rows.Receipt
	NotNeeded bool `json:"existing,omitempty"`
}

// Repair gives a new workflow task to a run on a worker that is stuck.
func (e *Engine) Repair(ctx context.Context, to Target) (Repaired, error) {
	return newOnce[Repaired](to, "repair").submit(ctx, e, to, Needs{}, func(t *Turn) (Repaired, error) {
		repaired, err := t.Machine.Repair(to.RunID)
		return Repaired{t.newReceipt(), !repaired}, err
	})
}
