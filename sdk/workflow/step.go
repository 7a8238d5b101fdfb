package workflow

import (
	"context"
	"errors"

	"github.com/reprise-engine/reprise/sdk/internal/codec"
	"github.com/reprise-engine/reprise/sdk/internal/guest"
)

// awaitStep returns the step's outcome, and passes the end of ctx on to it.
func awaitStep(ctx context.Context, step *guest.Step) ([]byte, error) {
	select {
	case <-step.Done:
		return step.Result, step.Err
	case <-ctx.Done():
	}
	stopStep(step)
	<-step.Done
	if errors.Is(step.Err, context.Canceled) && ctx.Err() == context.DeadlineExceeded {
		// The host does not know that the reason was a deadline. Returned as it
		// is, its error would make a run that timed out look cancelled.
		return nil, step.TimedOut()
	}
	return step.Result, step.Err
}

// awaitResult is awaitStep for a step that has a result. kind and name are for errors.
func awaitResult[Out any](ctx context.Context, step *guest.Step, kind, name string) (Out, error) {
	var out Out
	result, err := awaitStep(ctx, step)
	if err != nil || len(result) == 0 {
		return out, err
	}
	if err := codec.Unmarshal(result, &out); err != nil {
		return *new(Out), invalid("the result of %s %q does not fit: %v", kind, name, err)
	}
	return out, nil
}

func stopStep(step *guest.Step) {
	if !run.ended && !guest.ReadOnly() {
		step.Stop()
	}
}
