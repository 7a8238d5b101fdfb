package client

import (
	"context"
	"net/http"

	"github.com/reprise-engine/reprise/sdk/api"
)

// Cancel cancels the context of the run's code, and returns once that is in the
// run's history. The run ends when its code does. The reason may be empty.
func (w *Workflow) Cancel(ctx context.Context, reason string, opts ...Option) error {
	return w.stop(ctx, "/cancel", reason, opts)
}

// Terminate closes the run at once, and runs none of its code. The reason may be empty.
func (w *Workflow) Terminate(ctx context.Context, reason string, opts ...Option) error {
	return w.stop(ctx, "/terminate", reason, opts)
}

func (w *Workflow) stop(ctx context.Context, route, reason string, opts []Option) error {
	b := newBody()
	b.field("reason", reason)
	return w.command(ctx, route, b, forStop, opts, nil)
}

// Delete removes a workflow that has no open run, with all its runs and messages. Through a
// pinned handle it removes only that run, which must be an earlier one. It counts the runs that have gone.
func (w *Workflow) Delete(ctx context.Context) (runs int, err error) {
	path, err := w.path("")
	if err != nil {
		return 0, err
	}
	var reply api.DeletedRuns
	err = w.client.call(ctx, &request{method: http.MethodDelete, path: path}, &reply)
	return reply.Count, err
}
