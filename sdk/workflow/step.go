package workflow

import (
	"context"
	"errors"

	"github.com/reprise-engine/reprise/sdk/internal/guest"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// awaitStep returns the step's outcome, and passes the end of ctx on to it.
func awaitStep(ctx context.Context, step *guest.Step) ([]byte, error) {
	select {
	case <-step.Done:
		return step.Result, step.Err
	case <-ctx.Done():
	}
	if step.Open() && !ended {
		// The outcome comes whether or not the host can stop the step.
		_, _ = guest.Call(abi.FuncCancelStep, &abi.Step{Step: step.ID}, nil)
	}
	<-step.Done
	if errors.Is(step.Err, context.Canceled) && ctx.Err() == context.DeadlineExceeded {
		// The host does not know that the reason was a deadline. Returned as it
		// is, its error would make a run that timed out look cancelled.
		return nil, guest.ContextError(ctx)
	}
	return step.Result, step.Err
}
