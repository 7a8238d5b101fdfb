package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/sdk/client"
)

const overlapUsage = "the `POLICY` for a time that comes while the last run is open: skip, buffer_one, buffer_all, cancel_other, terminate_other or allow_all"

func scheduleCommand() *cobra.Command {
	return group("schedule", "Start workflows by the clock",
		scheduleCreateCommand(), scheduleUpdateCommand(), scheduleListCommand(), scheduleDescribeCommand(),
		scheduleSwitchCommand("pause ID", "Stop a schedule from firing", (*client.Client).PauseSchedule),
		scheduleSwitchCommand("resume ID", "Have a paused schedule go on from now", (*client.Client).ResumeSchedule),
		scheduleTriggerCommand(), scheduleBackfillCommand(), scheduleDeleteCommand())
}

func scheduleListCommand() *cobra.Command {
	var server remote
	return server.clientAction(&cobra.Command{Use: "list", Short: "List the schedules"}, func(ctx context.Context, c *client.Client, _ []string) error {
		heading := []string{"ID", "TYPE", "STATUS", "WHEN", "NEXT", "FIRED", "FAILED"}
		return printList(server.json, c.Schedules(ctx), "There are no schedules.", heading, func(s client.Schedule) []string {
			rules, next := slices.Clone(s.Spec.Cron), "-"
			for i := range rules {
				rules[i] += " " + s.Spec.Timezone
			}
			for _, interval := range s.Spec.Intervals {
				rules = append(rules, "every "+interval.Every)
			}
			if s.NextFireAt != nil {
				next = timeText(*s.NextFireAt)
			}
			return []string{s.ID, s.Action.Type, s.Status, strings.Join(rules, "; "), next, fmt.Sprint(s.Fires), fmt.Sprint(s.Failures)}
		})
	})
}

func scheduleDescribeCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "describe ID", Short: "Print a schedule's settings, and how it stands"}
	return new(remote).clientAction(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		return printIfDone(c.Schedule(ctx, args[0]))
	})
}

func scheduleSwitchCommand(use, short string, turn func(*client.Client, context.Context, string, string) (client.Schedule, error)) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short}
	why := cmd.Flags().String("note", "", "why, for others to read")
	return new(remote).clientAction(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		if !cmd.Flags().Changed("note") {
			old, err := c.Schedule(ctx, args[0])
			if err != nil {
				return err
			}
			why = cmp.Or(old.Note, why)
		}
		s, err := turn(c, ctx, args[0], *why)
		return noteIfDone(err, "The schedule %s is %s", s.ID, s.Status)
	})
}

func scheduleTriggerCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "trigger ID", Short: "Fire a schedule now"}
	overlap := cmd.Flags().String("overlap", "", overlapUsage)
	return new(remote).clientAction(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		fired, err := c.TriggerSchedule(ctx, args[0], *overlap)
		if err == nil && fired.Reason != "" {
			return fmt.Errorf("the schedule started no run: %s", cmp.Or(fired.Message, fired.Reason+" (see --overlap)"))
		}
		return printIfDone(fired, err)
	})
}

func scheduleBackfillCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "backfill ID --since TIME", Short: "Fire those of a schedule's past times that have no run"}
	var since, until moment
	cmd.Flags().Var(&since, "since", "the first `TIME` to take in")
	cmd.Flags().Var(&until, "until", "the `TIME` to stop before; now by default")
	overlap := cmd.Flags().String("overlap", "", overlapUsage)
	return new(remote).clientAction(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		if time.Time(since).IsZero() {
			return usagef("say where to begin, with --since TIME")
		}
		return printArray(itemsOf(c.BackfillSchedule(ctx, args[0], time.Time(since), time.Time(until), *overlap)))
	})
}

func scheduleDeleteCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "delete ID", Short: "Delete a schedule; its runs go on"}
	return new(remote).clientAction(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		return noteIfDone(c.DeleteSchedule(ctx, args[0]), "Deleted the schedule %s", args[0])
	})
}
