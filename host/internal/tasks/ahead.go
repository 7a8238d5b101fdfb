package tasks

import (
	"context"

	"github.com/reprise-engine/reprise/host/internal/machine"
)

// MayTry implements engine.Ahead. If it cannot read what it needs, the turn's commit will meet the same error.
func (r *Runner) MayTry(ctx context.Context, namespace string, attempt *machine.Task) bool {
	capped := r.engine.Limits.Activities > 0 || r.engine.Limits.FanOutActivities > 0
	// Leases are closed while a host stops, and on a test bed, whose tests choose how each attempt goes.
	if capped || attempt.Route != nil || !r.leases.isOpen() || !r.activities.MayEndAhead(ctx, namespace, attempt) {
		return false
	}
	limits, err := r.Limiter.of(ctx, namespace)
	return err == nil && limits[attempt.Attempt.Name].Most == 0
}

// Try implements engine.Ahead.
func (r *Runner) Try(ctx context.Context, namespace string, attempt *machine.Task, room int64) *machine.EndedAhead {
	return r.activities.TryAhead(ctx, namespace, attempt, room)
}
