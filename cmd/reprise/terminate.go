package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/sdk/client"
)

func terminateCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "terminate ID", Short: "Close a run at once, without running its code"}
	reason := cmd.Flags().String("reason", "", "why, for the history")
	var request requestID
	request.register(cmd)
	return new(remote).workflowAction(cmd, func(ctx context.Context, w *client.Workflow, _ []string) error {
		if err := w.Terminate(ctx, *reason, request.options()...); err != nil {
			return err
		}
		note("Terminated %s", w.ID)
		return nil
	})
}
