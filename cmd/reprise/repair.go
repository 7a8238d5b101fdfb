package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/sdk/client"
)

func repairCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "repair ID", Short: "Give a run that is stuck on a worker a new workflow task"}
	var request requestID
	request.register(cmd)
	return new(remote).workflowAction(cmd, func(ctx context.Context, w *client.Workflow, _ []string) error {
		needed, err := w.Repair(ctx, request.options()...)
		switch {
		case err != nil:
		case needed:
			note("%s has a new workflow task", w.ID)
		default:
			note("%s is not stuck, so nothing was done", w.ID)
		}
		return err
	})
}
