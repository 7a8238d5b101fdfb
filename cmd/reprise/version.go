package main

import (
	"cmp"
	"context"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// make dist has the linker set these.
var releaseVersion, releaseCommit string

func versionCommand() *cobra.Command {
	return action(&cobra.Command{Use: "version", Short: "Print this program's version"}, func(context.Context, []string) error {
		var builtVersion, builtCommit string
		if info, known := debug.ReadBuildInfo(); known {
			builtVersion = info.Main.Version
			for _, setting := range info.Settings {
				if setting.Key == "vcs.revision" {
					builtCommit = setting.Value
				}
			}
		}
		return printJSON(map[string]string{
			"version": cmp.Or(releaseVersion, builtVersion, "(devel)"), "commit": cmp.Or(releaseCommit, builtCommit, "unknown"),
			"go": runtime.Version(), "platform": runtime.GOOS + "/" + runtime.GOARCH,
		})
	})
}
