package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/scaffold"
)

func initCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "init DIR", Short: "Make a new project"}
	lang := cmd.Flags().String("lang", "go", "the project's language: go, rust, typescript or c")
	return action(cmd, func(_ context.Context, args []string) error {
		err := scaffold.Init(args[0], *lang)
		return noteIfDone(err, "Made a project in %s. Run it with: reprise run %s", args[0], shellWord(args[0]))
	})
}
