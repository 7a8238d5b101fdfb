package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"
)

func buildCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "build DIR -o FILE.wasm", Short: "Compile a project, or a main package in one, into a module"}
	output := cmd.Flags().StringP("output", "o", "", "the `FILE` to write")
	return action(cmd, func(ctx context.Context, args []string) error {
		if *output == "" {
			return usagef("name the file to write, with -o FILE.wasm")
		}
		wasm, err := buildModule(ctx, args[0])
		if err != nil {
			return err
		}
		err = os.WriteFile(*output, wasm, 0o666)
		return noteIfDone(err, "Wrote %s (%.1f MB)", *output, float64(len(wasm))/1e6)
	})
}
