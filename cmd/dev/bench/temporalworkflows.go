package main

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
)

func addMark(_ context.Context, text string) (string, error) { return text + "+", nil }

// registerWithTemporal gives a worker the same workflows that the guest has.
func registerWithTemporal(w worker.Worker, localActivities bool) {
	w.RegisterActivityWithOptions(addMark, activity.RegisterOptions{Name: "step"})
	step := func(ctx workflow.Context, text string) workflow.Future {
		if localActivities {
			return workflow.ExecuteLocalActivity(workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{StartToCloseTimeout: time.Minute}), addMark, text)
		}
		return workflow.ExecuteActivity(workflow.WithStartToCloseTimeout(ctx, 5*time.Minute), "step", text)
	}
	marksOf := func(ctx workflow.Context, steps ...workflow.Future) (marks int, err error) {
		for i := 0; i < len(steps) && err == nil; i++ {
			var output string
			err = steps[i].Get(ctx, &output)
			marks += len(output) - len(chainInput)
		}
		return marks, err
	}
	for name, function := range map[string]any{
		"W1": func(ctx workflow.Context, text string) (_ string, err error) {
			for i := 0; i < 3 && err == nil; i++ {
				err = step(ctx, text).Get(ctx, &text)
			}
			return text, err
		},
		"chain": func(ctx workflow.Context, n int) (total int, _ error) {
			for range n {
				marks, err := marksOf(ctx, step(ctx, chainInput))
				if total += marks; err != nil {
					return 0, err
				}
			}
			return total, nil
		},
		"fan-out": func(ctx workflow.Context, n int) (int, error) {
			steps := make([]workflow.Future, n)
			for i := range steps {
				steps[i] = step(ctx, chainInput)
			}
			return marksOf(ctx, steps...)
		},
		"talk": temporalTalk,
	} {
		w.RegisterWorkflowWithOptions(function, workflow.RegisterOptions{Name: name})
	}
}

func temporalTalk(ctx workflow.Context, last int) error {
	err := errors.Join(
		workflow.SetQueryHandler(ctx, "last", func() (int, error) { return last, nil }),
		workflow.SetUpdateHandler(ctx, "tell", func(_ workflow.Context, n int) (int, error) { last = n; return last, nil }))
	for err == nil {
		workflow.GetSignalChannel(ctx, "in").Receive(ctx, &last)
	}
	return err
}
