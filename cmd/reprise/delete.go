package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/sdk/client"
)

func deleteCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "delete ID --yes", Short: "Delete a workflow that has no open run, with all its runs and messages"}
	cmd.Long = cmd.Short + ".\n\nWith --run, it deletes only that earlier run."
	confirmed := cmd.Flags().Bool("yes", false, "go ahead: this cannot be undone")
	return new(remote).workflowAction(cmd, func(ctx context.Context, w *client.Workflow, _ []string) error {
		if !*confirmed {
			return usagef("this deletes history for good: add --yes to go ahead")
		}
		runs, err := w.Delete(ctx)
		return noteIfDone(err, "Deleted %s of %s", plural(runs, "run"), w.ID)
	})
}
