package main

import (
	"context"
	"encoding/json"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/reprise-engine/reprise/sdk/client"
)

func scheduleCreateCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "create ID TYPE", Short: "Make a schedule that starts workflows of a type, by --cron or --every"}
	var given scheduleFlags
	given.register(cmd)
	paused := cmd.Flags().Bool("paused", false, "make it paused")
	return new(remote).clientAction(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		settings, err := given.read(ctx, client.ScheduleSpec{}, client.ScheduleAction{Type: args[1]})
		if err != nil {
			return err
		} else if len(given.cron) == 0 && given.every == 0 {
			return usagef("say when, with --cron '0 9 * * *' or --every 15m")
		}
		settings.Paused = *paused
		return printIfDone(c.CreateSchedule(ctx, args[0], settings))
	})
}

func scheduleUpdateCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "update ID [TYPE]", Short: "Change those of a schedule's settings that are given"}
	var given scheduleFlags
	given.register(cmd)
	return new(remote).clientAction(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		old, err := c.Schedule(ctx, args[0])
		if err != nil {
			return err
		}
		if len(args) > 1 {
			old.Action.Type = args[1]
		}
		settings, err := given.read(ctx, *old.Spec, *old.Action)
		if err != nil {
			return err
		}
		// An input in Avro would not come back from JSON as it was.
		if len(args) == 1 && !given.anyOf("input", "args", "queue", "run-timeout") {
			settings.Action = nil
		}
		return printIfDone(c.UpdateSchedule(ctx, args[0], settings))
	})
}

type scheduleFlags struct {
	flags                              *pflag.FlagSet
	cron                               []string
	every, jitter, catchUp, runTimeout span
	timezone, overlap, queue, note     string
	maxRuns                            count
	input                              inputFlags
}

func (f *scheduleFlags) register(cmd *cobra.Command) {
	f.flags = cmd.Flags()
	f.flags.StringArrayVar(&f.cron, "cron", nil, "fire by an `EXPRESSION` of minute, hour, day, month and weekday; repeatable")
	f.flags.Var(&f.every, "every", "fire at each multiple of a `LENGTH` of time, such as 15m")
	f.flags.StringVar(&f.timezone, "timezone", "", "the `ZONE` of --cron, such as Europe/Berlin; UTC by default")
	f.flags.StringVar(&f.overlap, "overlap", "", overlapUsage)
	f.flags.Var(&f.jitter, "jitter", "delay each firing by up to this `LENGTH` of time")
	f.flags.Var(&f.catchUp, "catch-up", "after an outage, fire times that are at most this `LENGTH` of time ago; 1d by default")
	f.flags.Var(&f.maxRuns, "max-runs", "stop after `N` runs")
	f.flags.StringVar(&f.queue, "queue", "", "the runs' task queue")
	f.flags.Var(&f.runTimeout, "run-timeout", "close a run that has been open for this `LENGTH` of time")
	f.flags.StringVar(&f.note, "note", "", "what it is for")
	f.input.register(cmd)
}

func (f *scheduleFlags) anyOf(names ...string) (given bool) {
	for _, name := range names {
		given = given || f.flags.Changed(name)
	}
	return given
}

// read lays the flags that were given over a spec and an action.
func (f *scheduleFlags) read(ctx context.Context, spec client.ScheduleSpec, action client.ScheduleAction) (client.ScheduleSettings, error) {
	settings := client.ScheduleSettings{
		Action: &action, Overlap: f.overlap, Note: ifGiven(f.flags, "note", f.note), MaxRuns: ifGiven(f.flags, "max-runs", f.maxRuns.value),
		JitterSeconds:  ifGiven(f.flags, "jitter", time.Duration(f.jitter).Seconds()),
		CatchUpSeconds: ifGiven(f.flags, "catch-up", time.Duration(f.catchUp).Seconds()),
	}
	if f.anyOf("cron", "every") {
		settings.Spec, spec.Cron, spec.Intervals = &spec, f.cron, nil
	}
	if f.anyOf("every") {
		spec.Intervals = []client.Interval{{Every: time.Duration(f.every).String()}}
	}
	if f.timezone != "" && len(spec.Cron) == 0 && len(spec.Intervals) > 0 {
		return settings, usagef("--timezone is for --cron: --every counts from midnight UTC, whatever the zone")
	}
	if f.anyOf("timezone") {
		settings.Spec, spec.Timezone = &spec, f.timezone
	}
	if f.anyOf("queue") {
		action.Queue = f.queue
	}
	if f.anyOf("run-timeout") {
		action.RunTimeoutSeconds = time.Duration(f.runTimeout).Seconds()
	}
	if !f.anyOf("input", "args") {
		return settings, nil
	}
	input, err := f.input.read(ctx)
	if err != nil {
		return settings, err
	}
	encoded, err := marshal(input)
	action.Input = json.RawMessage(encoded)
	return settings, err
}
