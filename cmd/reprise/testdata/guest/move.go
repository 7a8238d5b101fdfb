package main

import (
	"context"
	"errors"
	"time"

	"github.com/reprise-engine/reprise/sdk/activity"
	"github.com/reprise-engine/reprise/sdk/workflow"
)

// Workflows that stay open while their store is copied.
func init() {
	// nap sleeps on and on until it has the signal "go", so it always has a timer.
	workflow.Register("nap", func(context.Context, any) (string, error) {
		for woken := workflow.Signal[string]("go"); ; {
			time.Sleep(time.Second)
			select {
			case text := <-woken:
				return text, nil
			default:
			}
		}
	})
	workflow.Register("insist", func(ctx context.Context, _ any) (string, error) {
		return reveal.Run(ctx, nil, workflow.Backoff(time.Second, time.Second), workflow.MaxAttempts(1000))
	})
}

// reveal fails until the secret "gate" is "open", and then returns the secret "key".
var reveal = workflow.Activity("reveal", func(ctx context.Context, _ any) (string, error) {
	if gate, err := activity.Secret(ctx, "gate"); gate != "open" {
		return "", errors.Join(errors.New("the gate is shut"), err)
	}
	return activity.Secret(ctx, "key")
})
