package main

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/sdk/client"
)

func updateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "update ID NAME",
		Short: "Call an update handler, and print its result",
		Long: "Call an update handler, and print its result.\n\n" +
			"--request-id is the update's ID. Repeating an accepted update with its ID gets its outcome.",
	}
	var input inputFlags
	var request requestID
	input.register(cmd)
	request.register(cmd)
	waitFor := cmd.Flags().String("wait-for", "completed", "the `STAGE` to wait for: completed, or accepted to print the update's ID")
	dryRun := cmd.Flags().Bool("dry-run", false, "print what the update would return and do, and change nothing")

	return new(remote).workflowAction(cmd, func(ctx context.Context, w *client.Workflow, args []string) error {
		if *waitFor != "accepted" && *waitFor != "completed" {
			return usagef("--wait-for is %q: it must be accepted or completed", *waitFor)
		}
		in, err := input.read(ctx)
		if err != nil {
			return err
		}
		if *dryRun {
			rehearsal, err := w.DryRunUpdate(ctx, args[0], in)
			if err != nil {
				return explainUpdate(err)
			}
			return printJSON(rehearsal)
		}
		update, err := w.StartUpdate(ctx, args[0], in, request.options()...)
		if err != nil {
			return explainUpdate(err)
		}
		if *waitFor == "accepted" {
			return printJSON(map[string]string{"update_id": update.ID})
		}
		var result json.RawMessage
		switch err := update.Result(ctx, &result); {
		case err == nil:
			return printJSON(result)
		case ctx.Err() != nil:
			return fmt.Errorf("interrupted: the update goes on; for its result, give the same command with --request-id %s", shellWord(update.ID))
		default:
			return explainUpdate(err)
		}
	})
}

// explainUpdate tells a rejection from a failure, which the workflow's own message need not do.
func explainUpdate(err error) error {
	switch {
	case refusedFor(err, "update_validator_rejected"):
		err = fmt.Errorf("the update was rejected: %w", err)
	case refusedFor(err, "update_failed"):
		err = fmt.Errorf("the update failed: %w", err)
	}
	return explain(err)
}
