package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/sdk/client"
)

func retryCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "retry ID", Short: "Try a run's failing activities again now, and not after their pause"}
	step := count{least: 1}
	cmd.Flags().Var(&step, "step", "only the activity at the step `N`, which describe shows")
	var request requestID
	request.register(cmd)
	return new(remote).workflowAction(cmd, func(ctx context.Context, w *client.Workflow, _ []string) error {
		hurried, err := w.RetryNow(ctx, step.value, request.options()...)
		return noteIfDone(err, "Retrying %s of %s", plural(int(hurried), "step"), w.ID)
	})
}
