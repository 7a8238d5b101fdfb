package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/guestcheck"
)

func guestCommand() *cobra.Command {
	check := &cobra.Command{
		Use:   "check MODULE",
		Short: "Run the conformance cases against an SDK's module",
		Long: "Run the conformance cases against an SDK's module, on a host of its own.\n\n" +
			"MODULE is a .wasm file, or a folder that is built first. docs/abi.md#checking-an-sdk says what it must hold.",
	}
	var chosen caseFlags
	chosen.register(check)
	return group("guest", "Check an SDK for workflows", action(check, func(ctx context.Context, args []string) error {
		if err := chosen.check(); err != nil {
			return err
		}
		wasm, err := loadModule(ctx, args[0])
		if err != nil {
			return err
		}
		note("Checking %s", args[0])
		suite, err := guestcheck.Prepare(ctx, wasm)
		if err != nil {
			return err
		}
		return errors.Join(chosen.run(ctx, "guest", suite.Cases), suite.Close())
	}))
}
