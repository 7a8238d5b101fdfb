package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/sdk/client"
)

func terminateCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "terminate [ID]", Short: "Close a run at once, without running its code"}
	reason := cmd.Flags().String("reason", "", "why, for the history")
	var request requestID
	request.register(cmd)
	terminate := func(ctx context.Context, w *client.Workflow) error {
		return w.Terminate(ctx, *reason, request.options()...)
	}
	b := &bulk{status: client.StatusRunning, verb: "Terminated"}
	return b.action(cmd, func(ctx context.Context, w *client.Workflow, _ []string) error {
		if w == nil {
			return b.each(ctx, terminate)
		} else if err := terminate(ctx, w); err != nil {
			return err
		}
		note("Terminated %s", w.ID)
		return nil
	})
}
