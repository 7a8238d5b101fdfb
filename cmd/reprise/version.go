package main

import (
	"context"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

func versionCommand() *cobra.Command {
	return action(&cobra.Command{Use: "version", Short: "Print this program's version"}, func(context.Context, []string) error {
		version := map[string]string{"version": "(devel)", "go": runtime.Version(), "platform": runtime.GOOS + "/" + runtime.GOARCH}
		if info, known := debug.ReadBuildInfo(); known && info.Main.Version != "" {
			version["version"] = info.Main.Version
		}
		return printJSON(version)
	})
}
