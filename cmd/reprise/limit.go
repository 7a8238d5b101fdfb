package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/sdk/client"
)

func limitCommand() *cobra.Command {
	return group("limit", "Bound how many attempts of an activity run at once", limitSetCommand(), limitListCommand(), limitRemoveCommand())
}

func limitSetCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "set ACTIVITY N", Short: "Let at most N attempts run at once, on all hosts and workers together"}
	return new(remote).clientAction(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		most := count{least: 1}
		if err := most.Set(args[1]); err != nil {
			return usagef("N is %q: %w", args[1], err)
		}
		return noteIfDone(c.LimitActivity(ctx, args[0], most.value), "Limited %s to %d at once", args[0], most.value)
	})
}

func limitListCommand() *cobra.Command {
	var server remote
	cmd := &cobra.Command{Use: "list", Short: "List the limits, and the attempts that each holds back"}
	return server.clientAction(cmd, func(ctx context.Context, c *client.Client, _ []string) error {
		heading := []string{"ACTIVITY", "LIMIT", "ADMITTED", "WAITING"}
		return printList(server.json, itemsOf(c.ActivityLimits(ctx)), "No activity has a limit.", heading, func(l client.ActivityLimit) []string {
			return []string{l.Activity, fmt.Sprint(l.MaxConcurrent), fmt.Sprint(l.Admitted), fmt.Sprint(l.Waiting)}
		})
	})
}

func limitRemoveCommand() *cobra.Command {
	return new(remote).clientAction(&cobra.Command{Use: "remove ACTIVITY", Short: "Lift a limit"}, func(ctx context.Context, c *client.Client, args []string) error {
		return noteIfDone(c.LiftActivityLimit(ctx, args[0]), "Lifted the limit on %s", args[0])
	})
}
