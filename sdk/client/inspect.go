package client

import (
	"context"

	"github.com/reprise-engine/reprise/sdk/api"
)

// Logs returns the log of the workflow's own code, without its activities'. The
// server makes it again by replaying the run from its start.
func (w *Workflow) Logs(ctx context.Context) (Log, error) {
	var log Log
	err := w.get(ctx, "/logs", &log)
	return log, err
}

// Stack returns where the run's code is waiting, or where it was blocked.
func (w *Workflow) Stack(ctx context.Context) (string, error) {
	var reply api.RunStack
	err := w.get(ctx, "/stack", &reply)
	return reply.Stack, err
}
