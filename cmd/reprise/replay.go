package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/hosting"
	"github.com/reprise-engine/reprise/cmd/reprise/internal/report"
	"github.com/reprise-engine/reprise/wasm/build"
	"github.com/reprise-engine/reprise/wasm/replay"
)

func replayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay [MODULE] FILE...",
		Short: "Check a module against exported runs, with no server",
		Long: "Check a module against exported runs, with no server.\n\n" +
			"MODULE is a .wasm file, or a folder that is built first. Without one, each run is replayed on the module\n" +
			"in its export. A FILE may be a folder, which stands for the .json files in and below it.",
	}
	config := replay.Config{CacheDir: hosting.UserCompileCache()}
	var question questionFlags
	parallel := count{least: 1}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&config.AllowChangedArgs, "allow-changed-args", false, allowChangedArgsUsage)
	flags.BoolVar(&config.KeepLog, "log", false, "also print what the code logs")
	asJSON := flags.Bool("json", false, "print nothing but JSON on standard output")
	junit := flags.String("junit", "", "also write JUnit XML to `FILE`, or with - print only that")
	flags.Var(&parallel, "parallel", "replay `N` runs at once; by default, one for each processor")
	question.register(cmd)
	flags.Int64Var(&config.MemoryBytes, "max-guest-memory-bytes", 0, "as for serve, if the runs needed more than its default")
	flags.Int64Var(&config.FuelMillis, "max-fuel-ms", 0, "as for serve, if the runs needed more than its default")

	return action(cmd, func(ctx context.Context, args []string) (err error) {
		if *asJSON && *junit == "-" {
			return usagef("only one of --json and --junit - can have standard output")
		}
		if config.MemoryBytes < 0 || config.FuelMillis < 0 {
			return usagef("--max-guest-memory-bytes and --max-fuel-ms cannot be negative")
		}
		if err := question.check(config.KeepLog || *junit != ""); err != nil {
			return err
		}
		module, paths := splitModule(args)
		if len(paths) == 0 {
			return usagef("FILE is missing: after the module, name a file from `reprise export`, or a folder of them")
		}
		if i := slices.IndexFunc(paths, isWasmFile); i >= 0 {
			return usagef("%s is not an export: the module comes first, and there is only one", paths[i])
		}
		files, err := replay.Files(paths...)
		if err == nil && module != "" {
			config.Module, err = loadModule(ctx, module)
		}
		if err != nil {
			return err
		}
		config.Parallel = int(min(parallel.value, 1024))
		note("Replaying %s (a module is first compiled, unless it was before)", plural(len(files), "file"))
		checker, err := replay.NewChecker(ctx, config)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, checker.Close()) }()
		if question.given() {
			return question.ask(ctx, checker, files)
		}
		return checkFiles(ctx, checker, files, *asJSON, *junit)
	})
}

const allowChangedArgsUsage = "pass a step that differs from history only in its arguments or result"

// splitModule takes the first argument for a module, unless it looks like exports.
func splitModule(args []string) (module string, paths []string) {
	info, err := os.Stat(args[0])
	isFolder, extension := err == nil && info.IsDir(), strings.ToLower(filepath.Ext(args[0]))
	if build.IsProject(args[0]) || isWasmFile(args[0]) || (!isFolder && extension != ".json" && len(args) > 1) {
		return args[0], args[1:]
	}
	return "", args
}

func isWasmFile(path string) bool { return strings.EqualFold(filepath.Ext(path), ".wasm") }

func checkFiles(ctx context.Context, checker *replay.Checker, files []string, asJSON bool, junit string) error {
	var summary report.Replay
	var replayed progress
	for r := range checker.CheckFiles(ctx, files...) {
		if summary.Add(r); !asJSON && junit != "-" {
			fmt.Print(report.Run(&r))
		}
		replayed.step("Replayed")
	}
	err := ctx.Err()
	if err == nil && junit != "" {
		_ = os.MkdirAll(filepath.Dir(junit), 0o777) // If this fails, so does the write.
		err = replaceFile(junit, func(out io.Writer) error { return summary.WriteJUnit(out) })
	}
	if err == nil && asJSON {
		err = printJSON(summary)
	}
	switch {
	case err != nil:
		return err
	case summary.Failed+summary.Errors > 0:
		return errors.New(summary.String())
	case summary.Passed == 0:
		return fmt.Errorf("no run was replayed: %s", &summary)
	}
	note("%s", &summary)
	return nil
}
