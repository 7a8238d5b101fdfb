package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/scaffold"
)

func initCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init DIR",
		Short: "Make a new project, or add one to a Go module",
		Long: "Make a new project, or add one to a Go module.\n\n" +
			"DIR must be new or empty, unless it is in a Go module. That module gets a sample workflow and a\n" +
			"copy of the SDK, and none of its files is overwritten.",
	}
	lang := cmd.Flags().String("lang", "go", "the project's language: go, rust, typescript or c")
	apart := cmd.Flags().Bool("new-module", false, "make a Go module of its own, even inside another")
	return action(cmd, func(_ context.Context, args []string) (err error) {
		dir := args[0]
		var module *scaffold.GoModule
		if *lang == "go" && !*apart {
			if module, err = scaffold.FindGoModule(dir); err != nil {
				return err
			}
		}
		if module == nil {
			return noteIfDone(scaffold.Init(dir, *lang), "Made a project in %s. Run it with: reprise run %s", dir, shellWord(dir))
		}
		dir, done, err := module.Add(dir)
		noteEach(done)
		return noteIfDone(err, "Run the project with: reprise run %s", shellWord(dir))
	})
}

func noteEach(sentences []string) {
	for _, sentence := range sentences {
		for line := range strings.SplitSeq(sentence, "\n") {
			note("%s", line)
		}
	}
}
