package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/terminal"
	"github.com/reprise-engine/reprise/sdk/client"
)

func logsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "logs ID", Short: "Print the log of a run's code, made again by replay"}
	cmd.Long = cmd.Short + ".\n\nActivities' lines are only in the server's log."
	var server remote
	return server.workflowAction(cmd, func(ctx context.Context, w *client.Workflow, _ []string) error {
		log, err := w.Logs(ctx)
		switch {
		case err != nil:
			return err
		case server.json:
			return printJSON(log)
		case log.Truncated:
			note("The log is too long, so its first lines are left out.")
		case len(log.Lines) == 0:
			note("The run has logged nothing.")
		}
		for _, line := range log.Lines {
			if _, err := fmt.Println(timeText(line.Time), terminal.Line(strings.ReplaceAll(line.Text, "\t", "    "))); err != nil {
				return err
			}
		}
		return nil
	})
}
