package workflow

import (
	"context"
	"time"

	"github.com/reprise-engine/reprise/sdk/internal/guest"
)

// Sleep waits for d, or until ctx ends, and then its error matches ctx.Err. If
// d is zero or negative it does not wait. time.Sleep is just as durable, but
// cannot be cancelled.
func Sleep(ctx context.Context, d time.Duration) error {
	if err := enter(ctx, "workflow.Sleep"); err != nil || d <= 0 {
		return err
	}
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return guest.ContextError(ctx)
	}
}
