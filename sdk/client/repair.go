package client

import (
	"context"

	"github.com/reprise-engine/reprise/sdk/api"
)

// Repair gives a new workflow task to a run on a worker that is blocked, or whose
// task keeps failing. It reports false if the run was neither.
func (w *Workflow) Repair(ctx context.Context, opts ...Option) (needed bool, err error) {
	var reply api.Receipt
	err = w.command(ctx, "/repair", newBody(), forStop, opts, &reply)
	return reply.Outcome == "repair_dispatched", err
}
