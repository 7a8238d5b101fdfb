package client

import (
	"context"

	"github.com/reprise-engine/reprise/sdk/api"
)

// Logs returns the log of the workflow's own code, without its activities'. The
// server makes it again by replaying the run from its start.
func (w *Workflow) Logs(ctx context.Context) (Log, error) {
	return getRun[Log](ctx, w, "/logs")
}

// Stack returns where the run's code is waiting, or where it was blocked.
func (w *Workflow) Stack(ctx context.Context) (string, error) {
	reply, err := getRun[api.RunStack](ctx, w, "/stack")
	return reply.Stack, err
}
