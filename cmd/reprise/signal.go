package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/sdk/client"
)

func signalCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "signal [ID] NAME", Short: "Send a signal to a workflow, or to many"}
	var input inputFlags
	var orStart orStartFlags
	var request requestID
	input.register(cmd)
	orStart.register(cmd)
	request.register(cmd)
	b := &bulk{status: client.StatusRunning, verb: "Signalled"}
	return b.action(cmd, func(ctx context.Context, w *client.Workflow, args []string) error {
		in, err := input.read(ctx)
		if err != nil {
			return err
		}
		start, err := orStart.options(ctx)
		if err != nil {
			return err
		}
		opts := append(start, request.options()...)
		send := func(ctx context.Context, w *client.Workflow) error {
			receipt, err := w.SignalWithReceipt(ctx, args[0], in, opts...)
			if receipt.Warning != "" {
				note("%s: %s", w.ID, receipt.Warning)
			}
			return err
		}
		if w == nil && len(start) > 0 {
			return usagef("--or-start needs an ID")
		} else if w == nil {
			return b.each(ctx, send)
		}
		return noteIfDone(send(ctx, w), "Sent the signal %s to %s", args[0], w.ID)
	})
}
