package main

import (
	"context"
	"iter"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/sdk/client"
)

func listCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List runs, newest first"}
	var server remote
	var filter client.Filter
	cmd.Flags().StringVar(&filter.Status, "status", "", "only runs that are running, blocked, completed, failed, cancelled or terminated")
	cmd.Flags().StringVar(&filter.Type, "type", "", "only runs of this workflow type")
	var limit count
	cmd.Flags().Var(&limit, "limit", "at most `N` runs; all by default")

	return server.clientAction(cmd, func(ctx context.Context, c *client.Client, _ []string) error {
		runs := first(c.List(ctx, filter), limit.value)
		if server.json {
			return printArray(runs)
		}
		return printTable(runs, "There are no such runs.", []string{"ID", "TYPE", "STATUS", "STARTED", "RUN"},
			func(r client.Run) []string {
				return []string{r.WorkflowID, r.Type, r.Status, timeText(r.StartedAt), r.RunID}
			})
	})
}

// first yields the first n runs, or all of them if n is 0.
func first(runs iter.Seq2[client.Run, error], n int64) iter.Seq2[client.Run, error] {
	return func(yield func(client.Run, error) bool) {
		var yielded int64
		for run, err := range runs {
			if yielded++; !yield(run, err) || yielded == n {
				return
			}
		}
	}
}
