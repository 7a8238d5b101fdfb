package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/wasm/build"
)

func buildCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "build DIR -o FILE", Short: "Compile a project, or a main package in one, into a module or a worker"}
	output := cmd.Flags().StringP("output", "o", "", "the `FILE` to write")
	worker := cmd.Flags().Bool("worker", false, "write the executable that serves its native activities, as go build would: GOOS, GOARCH and cgo apply")
	return action(cmd, func(ctx context.Context, args []string) error {
		switch {
		case *output == "" && *worker:
			return usagef("name the file to write, with -o FILE")
		case *output == "":
			return usagef("name the file to write, with -o FILE.wasm")
		case *worker:
			return noteIfDone(writeWorker(ctx, args[0], *output), "Wrote %s", *output)
		}
		wasm, err := buildModule(ctx, args[0])
		if err != nil {
			return err
		}
		err = os.WriteFile(*output, wasm, 0o666)
		return noteIfDone(err, "Wrote %s (%.1f MB)", *output, float64(len(wasm))/1e6)
	})
}

// writeWorker replaces the file by a rename, since it may be running. After an error it is as it was.
func writeWorker(ctx context.Context, dir, file string) error {
	if info, err := os.Stat(file); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a file: name the executable to write", file)
	}
	drafts, err := os.MkdirTemp(filepath.Dir(file), ".reprise-build-")
	if err != nil {
		return fmt.Errorf("write %s: %w", file, errors.Unwrap(err))
	}
	defer func() { _ = os.RemoveAll(drafts) }()
	draft := filepath.Join(drafts, filepath.Base(file))
	if _, err := build.Worker(ctx, dir, draft, build.Options{Progress: noteStep, ToShip: true}); err != nil {
		return err
	}
	return os.Rename(draft, file)
}
