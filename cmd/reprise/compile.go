package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/wasm/sandbox"
)

// compileCommand is how a server compiles on all cores, which a strange module could crash.
func compileCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "compile DIR", Short: "Compile a module for the server that starts this", Hidden: true}
	return action(cmd, func(ctx context.Context, args []string) error { return sandbox.CompileInto(ctx, args[0], os.Stdin) })
}
