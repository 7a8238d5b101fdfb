package client

import "context"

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
