package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/sdk/client"
)

// remote holds the flags of a command that calls a server.
type remote struct {
	config client.Config
	// json matters only to commands that also have a form for reading.
	json bool
}

func (r *remote) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&r.config.Server, "server", client.DefaultServer, "the server's `URL`")
	flags.StringVar(&r.config.Namespace, "namespace", "", "the namespace, if not the default one")
	flags.StringVar(&r.config.Token, "token", "", "the server's token")
	fromEnvironment(flags, "server", "namespace", "token")
	flags.BoolVar(&r.json, "json", false, "print nothing but JSON on standard output")
}

func (r *remote) connect() (*client.Client, error) {
	r.config.OnOutage = func(cause error) { note("Waiting for the server to come back: %v", cause) }
	c, err := client.New(r.config)
	if err != nil {
		return nil, usageError{err}
	}
	return c, nil
}

// clientAction is action for a command that calls a server.
func (r *remote) clientAction(cmd *cobra.Command, do func(context.Context, *client.Client, []string) error) *cobra.Command {
	r.register(cmd)
	return action(cmd, func(ctx context.Context, args []string) error {
		c, err := r.connect()
		if err != nil {
			return err
		}
		return do(ctx, c, args)
	})
}

// workflowAction is clientAction for a command whose first argument is a
// workflow ID. do gets the other arguments.
func (r *remote) workflowAction(cmd *cobra.Command, do func(context.Context, *client.Workflow, []string) error) *cobra.Command {
	var run optional
	cmd.Flags().Var(&run, "run", "act on the run `RUN_ID`, and not on the current one")
	return r.clientAction(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		if run.given && strings.TrimSpace(run.value) == "" {
			return usagef("--run is blank")
		}
		w := c.Workflow(args[0])
		if run.given {
			w = w.Run(run.value)
		}
		return do(ctx, w, args[1:])
	})
}

// requestID is the flag of a command that writes.
type requestID struct{ optional }

func (r *requestID) register(cmd *cobra.Command) {
	cmd.Flags().Var(&r.optional, "request-id", "make repeats of this command with the same `ID` act once")
}

func (r *requestID) options() []client.Option {
	if !r.given {
		return nil
	}
	return []client.Option{client.RequestID(r.value)}
}
