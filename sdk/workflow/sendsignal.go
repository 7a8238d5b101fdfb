package workflow

import (
	"context"

	"github.com/reprise-engine/reprise/sdk/internal/codec"
	"github.com/reprise-engine/reprise/sdk/internal/guest"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// SendSignal signals another workflow, and waits until that has the signal. It
// fails if the workflow has no open run. To reach one that has not started
// yet, use an [Outbox].
func SendSignal(ctx context.Context, workflowID, name string, in any) error {
	if err := enter(ctx, "workflow.SendSignal"); err != nil {
		return err
	}
	args, err := codec.MarshalArgs(in)
	if err != nil {
		return invalid("the input of signal %q cannot be encoded: %v", name, err)
	}
	step, err := guest.StartStep(abi.FuncSignal, &abi.Signal{Target: workflowID, Name: name}, args)
	if err == nil {
		_, err = awaitStep(ctx, step)
	}
	return err
}
