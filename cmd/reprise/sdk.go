package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/scaffold"
)

func sdkCommand() *cobra.Command {
	update := &cobra.Command{
		Use:   "update [DIR]",
		Short: "Replace a project's copy of the SDK with that of this reprise",
		Long: "Replace a project's copy of the SDK with that of this reprise.\n\n" +
			"The copy is third_party/reprise, in DIR or above it. DIR is the current folder by default.\n" +
			"Files that you edited or added there are moved to a backup folder, and listed.",
	}
	return group("sdk", "Manage a project's copy of the SDK", action(update, func(_ context.Context, args []string) error {
		done, err := scaffold.Update(append(args, ".")[0])
		noteEach(done)
		return err
	}))
}
