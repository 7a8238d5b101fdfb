// The workloads, as a module for reprise.
package main

import (
	"context"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

var step = workflow.Activity("step", func(_ context.Context, text string) (string, error) { return text + "+", nil })

var remoteStep = workflow.RemoteActivity[string, string]("remote-step")

func init() {
	workflow.Register("W1", w1(step))
	workflow.Register("W1-remote", w1(remoteStep, workflow.Queue("bench")))
}

func main() {}

func w1(step workflow.ActivityRef[string, string], options ...workflow.Option) func(context.Context, string) (string, error) {
	return func(ctx context.Context, text string) (_ string, err error) {
		for i := 0; i < 3 && err == nil; i++ {
			text, err = step.Run(ctx, text, options...)
		}
		return text, err
	}
}
