package main

import (
	"context"
	"time"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

// docs/testing.md quotes this file.

var (
	remind = workflow.RemoteActivity[string, bool]("remind")
	charge = workflow.RemoteActivity[string, string]("charge")
)

func init() { workflow.Register("trial", trial) }

// trial reminds a user each day for 30 days, and then charges them, unless they quit.
func trial(ctx context.Context, user string) (string, error) {
	for range 30 {
		select {
		case reason := <-workflow.Signal[string]("quit"):
			return "quit: " + reason, nil
		case <-time.After(24 * time.Hour):
		}
		if _, err := remind.Run(ctx, user); err != nil {
			return "", err
		}
	}
	return charge.Run(ctx, user, workflow.AttemptTimeout(time.Minute))
}
