package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/reprise-engine/reprise/host"
)

func TestManualCoversEveryCommandFlagAndLimit(t *testing.T) {
	manual, err := os.ReadFile("../../docs/cli.md")
	if err != nil {
		t.Fatal(err)
	}
	mentions := func(text string) {
		t.Helper()
		if !regexp.MustCompile(regexp.QuoteMeta(text) + `[^\w-]`).Match(manual) {
			t.Errorf("docs/cli.md lacks %s", text)
		}
	}
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		if cmd.Hidden {
			return
		}
		mentions("`" + cmd.CommandPath())
		cmd.Flags().VisitAll(func(f *pflag.Flag) { mentions("--" + f.Name) })
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit(rootCommand())
	for _, limit := range new(host.Limits).Settings() {
		mentions(fmt.Sprintf("`--%s` | %d", limit.Name, limit.Default))
	}
}

func TestEverySettingOfServeHasAVariable(t *testing.T) {
	serveCommand().Flags().VisitAll(func(f *pflag.Flag) {
		if !strings.Contains(f.Usage, "$REPRISE_") {
			t.Errorf("--%s has no environment variable", f.Name)
		}
	})
}
