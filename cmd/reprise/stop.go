package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/sdk/client"
)

func cancelCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "cancel [ID]", Short: "Ask a run to stop, letting its code clean up"}
	const done = "Asked %s to cancel. In the sandbox it ends when its code does; on a worker it has ended."
	return stopCommand(cmd, (*client.Workflow).Cancel, "Cancelled", done)
}

func terminateCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "terminate [ID]", Short: "Close a run at once, without running its code"}
	return stopCommand(cmd, (*client.Workflow).Terminate, "Terminated", "Terminated %s")
}

// stopCommand reports on many runs with verb, and on one with the format done.
func stopCommand(
	cmd *cobra.Command, stop func(*client.Workflow, context.Context, string, ...client.Option) error, verb, done string,
) *cobra.Command {
	reason := cmd.Flags().String("reason", "", "why, for the history")
	var request requestID
	request.register(cmd)
	act := func(ctx context.Context, w *client.Workflow) error {
		return stop(w, ctx, *reason, request.options()...)
	}
	b := &bulk{status: client.StatusRunning, verb: verb}
	return b.action(cmd, func(ctx context.Context, w *client.Workflow, _ []string) error {
		if w == nil {
			return b.each(ctx, act)
		}
		return noteIfDone(act(ctx, w), done, w.ID)
	})
}
