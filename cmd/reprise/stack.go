package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/terminal"
	"github.com/reprise-engine/reprise/sdk/client"
)

func stackCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "stack ID", Short: "Print where a run's code is waiting, or was blocked"}
	var server remote
	return server.workflowAction(cmd, func(ctx context.Context, w *client.Workflow, _ []string) error {
		stack, err := w.Stack(ctx)
		switch {
		case err != nil:
			return err
		case server.json:
			return printJSON(map[string]string{"stack": stack})
		}
		_, err = fmt.Println(terminal.Lines(strings.TrimSpace(stack)))
		return err
	})
}
