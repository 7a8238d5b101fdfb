package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/sdk/client"
)

func signalCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "signal ID NAME", Short: "Send a signal to a workflow"}
	var input inputFlags
	var orStart orStartFlags
	var request requestID
	input.register(cmd)
	orStart.register(cmd)
	request.register(cmd)
	return new(remote).workflowAction(cmd, func(ctx context.Context, w *client.Workflow, args []string) error {
		in, err := input.read(ctx)
		if err != nil {
			return err
		}
		start, err := orStart.options(ctx)
		if err != nil {
			return err
		}
		if err := w.Signal(ctx, args[0], in, append(start, request.options()...)...); err != nil {
			return err
		}
		note("Sent the signal %s to %s", args[0], w.ID)
		return nil
	})
}
