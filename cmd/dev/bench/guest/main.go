// The workloads, as a module for reprise.
package main

import (
	"context"

	"github.com/reprise-engine/reprise/sdk/worker"
	"github.com/reprise-engine/reprise/sdk/workflow"
)

var (
	step       = workflow.Activity("step", addMark)
	nativeStep = workflow.NativeActivity("native-step", addMark)
)

func init() {
	workflow.Register("W1", w1(step))
	workflow.Register("W1-native", w1(nativeStep))
}

func main() { worker.Main() }

func addMark(_ context.Context, text string) (string, error) { return text + "+", nil }

func w1(step workflow.ActivityRef[string, string]) func(context.Context, string) (string, error) {
	return func(ctx context.Context, text string) (_ string, err error) {
		for i := 0; i < 3 && err == nil; i++ {
			text, err = step.Run(ctx, text)
		}
		return text, err
	}
}
