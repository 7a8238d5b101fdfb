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
	cmd.Long = cmd.Short + ".\n\nIf the run continues as new, it waits for the last run."
	return new(remote).workflowAction(cmd, func(ctx context.Context, w *client.Workflow, _ []string) error {
		return printResult(ctx, w)
	})
}

func printResult(ctx context.Context, w *client.Workflow) error {
	var output json.RawMessage
	if err := w.Result(ctx, &output); err != nil {
		return explain(err)
	}
	return printJSON(output)
}

// explain adds the type and the stack to an error that comes from a workflow's code.
func explain(err error) error {
	var from client.RunError
	if run, ok := errors.AsType[*client.RunError](err); ok {
		from = *run
	} else if refusal, ok := errors.AsType[*client.Error](err); ok {
		from.Failure = refusal.Failure
	}
	if f := from.Failure; f != nil && f.Type != "" && f.Type != from.Status {
		err = fmt.Errorf("%w (type %s)", err, f.Type)
	}
	if stack := stackOf(from.Failure, from.Blocked); stack != "" {
		err = fmt.Errorf("%w\n\n%s", err, stack)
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
