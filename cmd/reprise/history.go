package main

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/sdk/client"
)

func historyCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "history ID", Short: "Print a run's events"}
	var server remote
	return server.workflowAction(cmd, func(ctx context.Context, w *client.Workflow, _ []string) error {
		if server.json {
			return printArray(w.History(ctx))
		}
		return printTable(w.History(ctx), "There are no events.", []string{"#", "TIME", "EVENT", "PAYLOAD"},
			func(e client.Event) []string {
				return []string{strconv.FormatInt(e.Sequence, 10), timeText(e.Time), e.Type, brief(e.Payload)}
			})
	})
}
