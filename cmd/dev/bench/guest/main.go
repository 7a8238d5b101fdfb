// The workloads, as a module for reprise.
package main

import (
	"context"

	"github.com/reprise-engine/reprise/cmd/dev/bench/work"
	"github.com/reprise-engine/reprise/sdk/activity"
	"github.com/reprise-engine/reprise/sdk/worker"
	"github.com/reprise-engine/reprise/sdk/workflow"
)

var step = workflow.Activity("step", work.AddMark)

func init() {
	register("W1", step)
	register("W1-native", workflow.NativeActivity("native-step", work.AddMark))
	register("W2", workflow.Activity("call", withStub(work.Call)))
	register("W2-native", workflow.NativeActivity("native-call", withStub(work.Call)))
	register("W3", workflow.Activity("revise", withStub(work.Revise)))
	register("W3-native", workflow.NativeActivity("native-revise", withStub(work.Revise)))
}

func main() { worker.Main() }

func register[T any](name string, step workflow.ActivityRef[T, T]) {
	workflow.Register(name, func(ctx context.Context, input T) (T, error) {
		return work.Thrice(input, func(value T) (T, error) { return step.Run(ctx, value) })
	})
}

func withStub[T any](do func(context.Context, string, T) (T, error)) func(context.Context, T) (T, error) {
	return func(ctx context.Context, value T) (T, error) {
		return do(ctx, activity.Env(ctx, work.StubVariable), value)
	}
}
