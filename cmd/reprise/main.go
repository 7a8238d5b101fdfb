// Reprise runs durable workflows: it is the server, and the command line for it.
// docs/commands.md is generated from its help.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	_ "time/tzdata" // Schedules name time zones, which a container may lack.

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/hosting"
	"github.com/reprise-engine/reprise/cmd/reprise/internal/terminal"
	"github.com/reprise-engine/reprise/plugins/rpc"
)

// The exit statuses, besides 0.
const (
	exitFailed = 1
	exitUsage  = 2
)

func main() {
	cmd, err := rootCommand().ExecuteC()
	if err == nil {
		return
	}
	// An error may quote an argument, such as a URL that was put in the wrong place.
	fmt.Fprintln(os.Stderr, "reprise:", terminal.Lines(rpc.Redact(err.Error(), os.Args[1:]...)))
	if _, failed := errors.AsType[failure](err); failed {
		os.Exit(exitFailed)
	}
	fmt.Fprintf(os.Stderr, "See `%s --help`.\n", cmd.CommandPath())
	os.Exit(exitUsage)
}

func rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := group("reprise", "Run durable workflows, compiled to WebAssembly",
		initCommand(), runCommand(), devCommand(), buildCommand(), serveCommand(), workerCommand(), deployCommand(), secretCommand(),
		startCommand(), resultCommand(), describeCommand(), listCommand(), historyCommand(), logsCommand(), stackCommand(),
		signalCommand(), queryCommand(), updateCommand(), sendCommand(), messagesCommand(), followCommand(),
		cancelCommand(), terminateCommand(), deleteCommand(), redriveCommand(), retryCommand(), repairCommand(),
		scheduleCommand(), limitCommand(), namespaceCommand(), tokenCommand(),
		exportCommand(), replayCommand(), upgradeCommand(), modulesCommand(), workersCommand(), verifyCommand(), storeCommand(), pluginCommand(), sdkCommand(), guestCommand(), benchCommand(), versionCommand(),
		compileCommand(),
	)
	root.SilenceErrors, root.SilenceUsage = true, true
	return root
}

// group returns a command that only holds others.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: cobra.ArbitraryArgs, SuggestionsMinimumDistance: 2}
	cmd.AddCommand(commands...)
	// The flags after an unknown command are that command's, and not what is wrong.
	cmd.Flags().SetInterspersed(false)
	// Left to itself, cobra would print the help and report success.
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			fmt.Fprint(os.Stderr, cmd.UsageString(), "\n")
			return errors.New("name a command")
		}
		if like := cmd.SuggestionsFor(args[0]); len(like) > 0 {
			return fmt.Errorf("there is no command %q: did you mean %q?", args[0], like[0])
		}
		return fmt.Errorf("there is no command %q", args[0])
	}
	return cmd
}

// failure is an error of a command that was used rightly. All others, cobra's
// among them, are wrong usage.
type failure struct{ error }

// usageError is wrong usage that only a command's own code can see.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// action makes do the work of cmd. The first interrupt ends its context.
func action(cmd *cobra.Command, do func(ctx context.Context, args []string) error) *cobra.Command {
	cmd.Args = argsFromUse
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		flags := cmd.Flags()
		if err := cmp.Or(checkNoRepeats(flags, os.Args[1:]), readEnvironment(flags), checkOneStdin(flags)); err != nil {
			return err
		}
		ctx := interruptible()
		err := do(ctx, args)
		_, misused := errors.AsType[usageError](err)
		_, badSetting := errors.AsType[*hosting.SettingError](err)
		switch {
		case err == nil || misused || badSetting:
			return err
		case ctx.Err() != nil && errors.Is(err, context.Canceled):
			err = errors.New("interrupted")
		}
		return failure{err}
	}
	return cmd
}

// interruptible returns a context that SIGINT or SIGTERM ends. A second signal ends the process.
func interruptible() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		cancel()
		<-signals
		os.Exit(exitFailed)
	}()
	return ctx
}
