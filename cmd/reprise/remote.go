package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/hosting"
	"github.com/reprise-engine/reprise/sdk/client"
)

// remote holds the flags of a command that calls a server.
type remote struct {
	config client.Config
	// json matters only to commands that also have a form for reading.
	json bool
	// needsKey is for a command that, given --data, seals a secret.
	needsKey bool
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

// storeAction is clientAction for a command that, given --data, needs no server.
func (r *remote) storeAction(cmd *cobra.Command, do func(context.Context, *client.Client, []string) error) *cobra.Command {
	r.register(cmd)
	s := hosting.Settings{Logger: slog.New(&progressLog{out: os.Stderr}), NoSecretKey: !r.needsKey}
	flags := cmd.Flags()
	flags.StringVar(&s.Data, "data", "", "act on the data folder `DIR`, and not on a server")
	registerStoreFlag(flags, &s)
	registerSecretKeyFlag(flags, &s)

	return action(cmd, func(ctx context.Context, args []string) error {
		switch local := flags.Changed("data"); {
		case local && flags.Changed("server"):
			return usagef("--server does not go with --data")
		case local:
			s.Namespace = r.config.Namespace
			if err := resolveURLs(s.Logger, &s.Store); err != nil {
				return err
			}
			return hosting.InProcess(ctx, s, func(_ *hosting.Host, c *client.Client) error { return do(ctx, c, args) })
		case flags.Changed("store") || flags.Changed("secret-key-file"):
			return usagef("--store and --secret-key-file need --data: a server has its own")
		case flags.Changed("allow-unsynced"):
			return usagef("--allow-unsynced needs --data: a server has its own")
		case flags.Changed("plugin-dir") || flags.Changed("plugin-sha256"):
			return usagef("--plugin-dir and --plugin-sha256 need --data: a server has its own")
		}
		c, err := r.connect()
		if err != nil {
			return err
		}
		err = do(ctx, c, args)
		if failed, ok := errors.AsType[*net.OpError](err); ok && failed.Op == "dial" {
			err = fmt.Errorf("%w\nWithout a server, name the data folder, as in --data %s", err, defaultData)
		}
		return err
	})
}

// workflowAction is clientAction for a command whose first argument is a
// workflow ID. do gets the other arguments.
func (r *remote) workflowAction(cmd *cobra.Command, do func(context.Context, *client.Workflow, []string) error) *cobra.Command {
	var run runFlag
	run.register(cmd)
	return r.clientAction(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		w, err := run.of(c.Workflow(args[0]))
		if err != nil {
			return err
		}
		return do(ctx, w, args[1:])
	})
}

// runFlag is the flag of a command that can act on any run of a workflow.
type runFlag struct{ optional }

func (r *runFlag) register(cmd *cobra.Command) {
	cmd.Flags().Var(&r.optional, "run", "act on the run `RUN_ID`, and not on the current one")
}

func (r *runFlag) of(w *client.Workflow) (*client.Workflow, error) {
	if !r.given {
		return w, nil
	} else if strings.TrimSpace(r.value) == "" {
		return nil, usagef("--run is blank")
	}
	return w.Run(r.value), nil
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
