package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/sdk/client"
)

func resultCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "result ID", Short: "Wait for a workflow to end, and print its result"}
	return new(remote).workflowAction(cmd, func(ctx context.Context, w *client.Workflow, _ []string) error {
		return printResult(ctx, w)
	})
}

// printResult waits for the run. If that has no result, the error tells all that is known.
func printResult(ctx context.Context, w *client.Workflow) error {
	var output json.RawMessage
	err := w.Result(ctx, &output)
	if err == nil {
		return printJSON(output)
	}
	if run, ok := errors.AsType[*client.RunError](err); ok {
		if f := run.Failure; f != nil && f.Type != "" && f.Type != run.Status {
			err = fmt.Errorf("%w (type %s)", err, f.Type)
		}
		if stack := stackOf(run.Failure, run.Blocked); stack != "" {
			err = fmt.Errorf("%w\n\n%s", err, stack)
		}
	}
	return err
}

func stackOf(f *client.Failure, b *client.Blocked) string {
	switch {
	case b != nil:
		return strings.TrimSpace(b.Stack)
	case f != nil:
		return strings.TrimSpace(f.Stack)
	}
	return ""
}
