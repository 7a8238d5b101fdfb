package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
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

func TestEachPromiseNamesTestsThatExist(t *testing.T) {
	var source []byte
	err := filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, "_test.go") {
			var text []byte
			text, err = os.ReadFile(path)
			source = append(source, text...)
		}
		return err
	})
	page, readErr := os.ReadFile("../../docs/guarantees.md")
	if err := errors.Join(err, readErr); err != nil {
		t.Fatal(err)
	}
	promises, _, _ := strings.Cut(string(page), "## What it does not")
	for _, promise := range strings.Split(promises, "\n- ")[1:] {
		names := regexp.MustCompile(`\b(Test|Fuzz)[A-Z]\w+`).FindAllString(promise, -1)
		if len(names) == 0 {
			t.Errorf("no test is named for: %s", promise)
		}
		for _, name := range names {
			if !bytes.Contains(source, []byte("func "+name+"(")) {
				t.Errorf("there is no test %s", name)
			}
		}
	}
}
