package main

import (
	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/hosting"
)

func pluginCommand() *cobra.Command {
	cmd := group("plugin", "Work with store and broker plugins", &cobra.Command{
		Use:    "serve NAME",
		Short:  "Be a built-in plugin, for the host that started this process",
		Hidden: true,
		Args:   argsFromUse,
		// This is no action, because a plugin must outlast the signals that stop its host.
		RunE: func(_ *cobra.Command, args []string) error { return hosting.ServePlugin(args[0]) },
	})
	cmd.Hidden = true
	return cmd
}
