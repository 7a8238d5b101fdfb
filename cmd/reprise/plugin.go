package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/hosting"
	"github.com/reprise-engine/reprise/cmd/reprise/internal/plugincheck"
	"github.com/reprise-engine/reprise/cmd/reprise/internal/terminal"
	"github.com/reprise-engine/reprise/plugins/rpc"
)

func pluginCommand() *cobra.Command {
	return group("plugin", "Check a store or broker plugin", pluginCheckCommand(), &cobra.Command{
		Use:    "serve NAME",
		Short:  "Be a built-in plugin, for the host that started this process",
		Hidden: true,
		Args:   argsFromUse,
		// This is no action, because a plugin must outlast the signals that stop its host.
		RunE: func(_ *cobra.Command, args []string) error { return hosting.ServePlugin(args[0]) },
	})
}

func pluginCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check EXECUTABLE URL",
		Short: "Run the conformance cases against a plugin",
		Long: "Run the conformance cases against a store or broker plugin.\n\n" +
			"URL, or @FILE that holds it, is what the plugin opens. A store must be empty, and keeps the cases' rows.",
	}
	timeout := cmd.Flags().Duration("timeout", 2*time.Minute, "how long each case may take")
	only := cmd.Flags().String("case", "", "run only the cases whose names hold `TEXT`")

	return action(cmd, func(ctx context.Context, args []string) (err error) {
		if *timeout <= 0 {
			return usagef("--timeout is %s: it must be positive", *timeout)
		}
		p := rpc.Plugin{URL: args[1], Logger: slog.New(&progressLog{out: os.Stderr})}
		if err := resolveURLs(p.Logger, &p.URL); err != nil {
			return err
		}
		if p.Path, err = filepath.Abs(args[0]); err != nil {
			return err
		}
		preparing, cancel := context.WithTimeout(ctx, max(*timeout, time.Minute))
		defer cancel()
		suite, err := plugincheck.Prepare(preparing, p)
		if err != nil {
			return fmt.Errorf("prepare the plugin: %w", err)
		}
		cases := slices.DeleteFunc(suite.Cases, func(c plugincheck.Case) bool { return !strings.Contains(c.Name, *only) })
		if len(cases) == 0 {
			return usagef("no %s case has %q in its name", suite.Kind, *only)
		}
		note("Checking %s as a %s", args[0], suite.Kind)
		if suite.Caveat != "" {
			note("%s", suite.Caveat)
		}
		return runCases(ctx, cases, *timeout)
	})
}

func runCases(ctx context.Context, cases []plugincheck.Case, timeout time.Duration) error {
	const shownFailures = 3
	failed := 0
	for _, c := range cases {
		began := time.Now()
		verdict, failures := "ok  ", c.Run(ctx, timeout)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if len(failures) > 0 {
			verdict, failed = "FAIL", failed+1
		}
		report := fmt.Sprintf("%s %s (%.2fs)\n", verdict, c.Name, time.Since(began).Seconds())
		for _, failure := range failures[:min(len(failures), shownFailures)] {
			report += "     " + strings.ReplaceAll(terminal.Lines(failure), "\n", "\n     ") + "\n"
		}
		if more := len(failures) - shownFailures; more > 0 {
			report += fmt.Sprintf("     and %d more\n", more)
		}
		if _, err := fmt.Print(report); err != nil {
			return err
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d cases failed", failed, len(cases))
	}
	note("%d of %[1]d cases passed", len(cases))
	return nil
}
