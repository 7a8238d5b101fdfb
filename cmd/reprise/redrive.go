package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/sdk/client"
)

func redriveCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "redrive [ID]", Short: "Take a failed run up again where it failed, on the current deployment"}
	cmd.Long = cmd.Short + ".\n\nIt prints the new run_id and the step. See docs/replay.md#redrive."
	fromStep := count{least: 1}
	cmd.Flags().Var(&fromStep, "from-step", "start over at the step `N`, which history shows")
	dryRun := cmd.Flags().Bool("dry-run", false, "check that it would work, and change nothing")
	var request requestID
	request.register(cmd)

	b := &bulk{status: client.StatusFailed, verb: "Redrove"}
	return b.action(cmd, func(ctx context.Context, w *client.Workflow, _ []string) error {
		opts := request.options()
		if fromStep.value != 0 {
			opts = append(opts, client.FromStep(fromStep.value))
		}
		if *dryRun {
			opts = append(opts, client.DryRun())
			b.confirmed, b.verb = true, "Could redrive"
		}
		if w == nil {
			return b.each(ctx, func(ctx context.Context, w *client.Workflow) error {
				_, err := w.Redrive(ctx, opts...)
				return err
			})
		}
		redriven, err := w.Redrive(ctx, opts...)
		if err != nil {
			return err
		}
		return printJSON(struct {
			WorkflowID string `json:"workflow_id"`
			RunID      string `json:"run_id,omitempty"`
			Step       int64  `json:"step"`
			DryRun     bool   `json:"dry_run,omitempty"`
		}{w.ID, redriven.RunID, redriven.Step, *dryRun})
	})
}
