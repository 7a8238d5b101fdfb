package main

import (
	"context"
	"iter"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/reprise-engine/reprise/sdk/client"
)

func listCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List runs, newest first"}
	var server remote
	var filter client.Filter
	var limit count
	registerFilterFlags(cmd.Flags(), &filter, &limit)

	return server.clientAction(cmd, func(ctx context.Context, c *client.Client, _ []string) error {
		return printList(server.json, listRuns(ctx, c, filter, limit.value), "There are no such runs.", []string{"ID", "TYPE", "STATUS", "STARTED", "RUN"},
			func(r client.Run) []string {
				if r.Damage != "" {
					r.Status = "damaged"
				}
				return []string{r.WorkflowID, r.Type, r.Status, timeText(r.StartedAt), r.RunID}
			})
	})
}

func registerFilterFlags(flags *pflag.FlagSet, filter *client.Filter, limit *count) {
	flags.StringVar(&filter.Status, "status", "", "only runs that are running, blocked, completed, failed, cancelled or terminated")
	flags.StringVar(&filter.Type, "type", "", "only runs of this workflow type")
	flags.StringVar(&filter.Module, "module", "", "only runs on the module whose `HASH` begins so")
	flags.StringVar(&filter.Query, "query", "", "only runs that meet an `EXPRESSION` such as 'Tier = \"gold\" AND Total > 100', or have this text in their IDs")
	flags.Var((*moment)(&filter.StartedFrom), "since", "only runs that started at or after a `TIME`, or a length of time ago, such as 2h")
	flags.Var((*moment)(&filter.StartedBefore), "until", "only runs that started before a `TIME`")
	flags.Var(limit, "limit", "at most `N` runs; all by default")
}

// listRuns yields the newest n runs that match, or all of them if n is 0.
func listRuns(ctx context.Context, c *client.Client, filter client.Filter, n int64) iter.Seq2[client.Run, error] {
	return func(yield func(client.Run, error) bool) {
		if filter.Module != "" {
			module, err := findModule(ctx, c, filter.Module)
			if filter.Module = module.Hash; err != nil {
				yield(client.Run{}, err)
				return
			}
		}
		var yielded int64
		for run, err := range c.List(ctx, filter) {
			if yielded++; !yield(run, err) || yielded == n {
				return
			}
		}
	}
}
