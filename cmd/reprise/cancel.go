package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/sdk/client"
)

func cancelCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "cancel [ID]", Short: "Ask a run to stop, letting its code clean up"}
	reason := cmd.Flags().String("reason", "", "why, for the history")
	var request requestID
	request.register(cmd)
	cancel := func(ctx context.Context, w *client.Workflow) error {
		return w.Cancel(ctx, *reason, request.options()...)
	}
	b := &bulk{status: client.StatusRunning, verb: "Cancelled"}
	return b.action(cmd, func(ctx context.Context, w *client.Workflow, _ []string) error {
		if w == nil {
			return b.each(ctx, cancel)
		} else if err := cancel(ctx, w); err != nil {
			return err
		}
		note("Asked %s to cancel. In the sandbox it ends when its code does; on a worker it has ended.", w.ID)
		return nil
	})
}
