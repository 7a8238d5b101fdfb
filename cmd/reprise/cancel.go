package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/sdk/client"
)

func cancelCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "cancel ID", Short: "Ask a run to stop, letting its code clean up"}
	reason := cmd.Flags().String("reason", "", "why, for the history")
	var request requestID
	request.register(cmd)
	return new(remote).workflowAction(cmd, func(ctx context.Context, w *client.Workflow, _ []string) error {
		if err := w.Cancel(ctx, *reason, request.options()...); err != nil {
			return err
		}
		note("Asked %s to cancel. In the sandbox it ends when its code does; on a worker it has ended.", w.ID)
		return nil
	})
}
