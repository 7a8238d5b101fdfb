package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/hosting"
	"github.com/reprise-engine/reprise/cmd/reprise/internal/plugincheck"
	"github.com/reprise-engine/reprise/plugins/rpc"
	"github.com/reprise-engine/reprise/schema"
)

func pluginCommand() *cobra.Command {
	var mode string
	var allowUnsynced bool
	serve := &cobra.Command{
		Use:    "serve NAME",
		Short:  "Be a built-in plugin, for the host that started this process",
		Hidden: true,
		Args:   argsFromUse,
		// This is no action, because a plugin must outlast the signals that stop its host.
		RunE: func(_ *cobra.Command, args []string) error {
			return hosting.ServePlugin(args[0], schema.Mode(mode), allowUnsynced)
		},
	}
	serve.Flags().StringVar(&mode, "schema", "", "what a store may migrate: as-is, keep or upgrade")
	serve.Flags().BoolVar(&allowUnsynced, "allow-unsynced", false, "open a database that is set not to sync")
	return group("plugin", "Check a store or broker plugin", pluginCheckCommand(), serve)
}

func pluginCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check EXECUTABLE URL",
		Short: "Run the conformance cases against a plugin",
		Long: "Run the conformance cases against a store or broker plugin.\n\n" +
			"URL, or @FILE that holds it, is what the plugin opens. A store must be empty, and keeps the cases' rows.",
	}
	var chosen caseFlags
	chosen.register(cmd)

	return action(cmd, func(ctx context.Context, args []string) (err error) {
		if err := chosen.check(); err != nil {
			return err
		}
		p := rpc.Plugin{URL: args[1], Logger: slog.New(&progressLog{out: os.Stderr})}
		if err := resolveURLs(p.Logger, &p.URL); err != nil {
			return err
		}
		if p.Path, err = filepath.Abs(args[0]); err != nil {
			return err
		}
		preparing, cancel := context.WithTimeout(ctx, max(chosen.timeout, time.Minute))
		defer cancel()
		suite, err := plugincheck.Prepare(preparing, p)
		if err != nil {
			return fmt.Errorf("prepare the plugin: %w", err)
		}
		note("Checking %s as a %s", args[0], suite.Kind)
		if suite.Caveat != "" {
			note("%s", suite.Caveat)
		}
		return chosen.run(ctx, suite.Kind, suite.Cases)
	})
}
