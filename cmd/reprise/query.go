package main

import (
	"context"
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/sdk/client"
)

func queryCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "query ID NAME", Short: "Ask a workflow something, and print its answer"}
	var input inputFlags
	input.register(cmd)
	var at count
	registerAtFlag(cmd, &at)
	return new(remote).workflowAction(cmd, func(ctx context.Context, w *client.Workflow, args []string) error {
		in, err := input.read(ctx)
		if err != nil {
			return err
		}
		var answer json.RawMessage
		if at.value == 0 {
			err = w.Query(ctx, args[0], in, &answer)
		} else {
			err = w.QueryAt(ctx, at.value, args[0], in, &answer)
		}
		if err != nil {
			return explain(err)
		}
		return printJSON(answer)
	})
}
