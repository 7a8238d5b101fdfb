package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/sdk/client"
)

func followCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "follow ID STREAM",
		Short: "Print what a workflow publishes or its activities emit, as it comes",
		Long: "Print what a workflow publishes or its activities emit, one JSON object a line, until it closes.\n\n" +
			"When attempt rises, an activity has started over: drop the earlier chunks of its run_id and step.",
	}
	var after count
	cmd.Flags().Var(&after, "after", "begin after the offset `N`, and not at the start")
	return new(remote).clientAction(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		for chunk, err := range c.Workflow(args[0]).Follow(ctx, args[1], after.value) {
			if err := printIfDone(chunk, err); err != nil {
				return err
			}
		}
		return nil
	})
}
