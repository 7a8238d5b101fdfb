package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/sdk/client"
)

func startCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "start TYPE", Short: "Start a workflow, and print its IDs or its result"}
	var (
		id, policy       optional
		memo, attributes optional
		input            inputFlags
		request          requestID
	)
	flags := cmd.Flags()
	flags.Var(&id, "id", "the workflow's `ID`; a new one by default")
	flags.Var(&memo, "memo", "attach a `JSON` object to the run")
	flags.Var(&attributes, "attributes", "the run's search attributes, as a `JSON` object")
	wait := flags.Bool("wait", false, "wait for the result, and print that")
	useExisting := flags.Bool("use-existing", false, "if the ID has an open run, take that one")
	flags.Var(&policy, "if-id-taken", "the `POLICY` for an ID that has been started before: fail (the default), use-existing, reuse-closed, reuse-failed or terminate-existing")
	var runTimeout, executionTimeout time.Duration
	spanVar(flags, &runTimeout, "run-timeout", 0, "close a run that has been open this long, such as 90m or 2d")
	spanVar(flags, &executionTimeout, "execution-timeout", 0, "like --run-timeout, but counted across continue-as-new")
	queue := flags.String("queue", "", "the run's task queue")
	input.register(cmd)
	request.register(cmd)

	return new(remote).clientAction(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		if *useExisting && policy.given {
			return usagef("give --use-existing or --if-id-taken, not both")
		}
		in, err := input.read(ctx)
		if err != nil {
			return err
		}
		opts := append(request.options(),
			client.Queue(*queue), client.RunTimeout(runTimeout), client.ExecutionTimeout(executionTimeout))
		if id.given {
			opts = append(opts, client.ID(id.value))
		}
		if *useExisting {
			opts = append(opts, client.UseExisting())
		}
		if policy.given {
			opts = append(opts, client.IfIDTaken(policy.value))
		}
		if memo.given {
			value, err := readJSON(ctx, "--memo", memo.value)
			if err != nil {
				return err
			}
			opts = append(opts, client.Memo(value))
		}
		if attributes.given {
			value, err := readJSON(ctx, "--attributes", attributes.value)
			if err != nil {
				return err
			}
			opts = append(opts, client.SearchAttributes(value))
		}
		w, err := c.Start(ctx, args[0], in, opts...)
		if refusedFor(err, "instance_already_started") {
			return fmt.Errorf("%w (--if-id-taken)", err)
		} else if err != nil {
			return err
		}
		if *wait {
			note("Waiting for %s with the ID %s", args[0], w.ID)
			return printResult(ctx, w)
		}
		return printJSON(struct {
			WorkflowID string `json:"workflow_id"`
			RunID      string `json:"run_id"`
		}{w.ID, w.RunID})
	})
}
