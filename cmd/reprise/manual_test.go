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

	"github.com/spf13/pflag"

	"github.com/reprise-engine/reprise/host"
)

func TestManualGivesEveryLimitAndItsDefault(t *testing.T) {
	page, err := os.ReadFile("../../docs/cli.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, limit := range new(host.Limits).Settings() {
		row := fmt.Sprintf("| `--%s` | %d ", limit.Name, limit.Default)
		if !bytes.Contains(page, []byte(row)) {
			t.Errorf("docs/cli.md lacks the row %s", row)
		}
	}
}

var (
	fencedBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")
	punctuation = regexp.MustCompile(`[^\w -]`)
)

// anchor is the name by which GitHub links to a heading.
func anchor(heading string) string {
	return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
}

func TestEmbeddingPageQuotesTheExample(t *testing.T) {
	page, err := os.ReadFile("../../docs/embedding.md")
	example, exampleErr := os.ReadFile("../../host/example_test.go")
	if err := errors.Join(err, exampleErr); err != nil {
		t.Fatal(err)
	}
	block := fencedBlock.FindSubmatch(page)
	if block == nil || !bytes.Contains(example, block[2]) {
		t.Error("docs/embedding.md does not quote host/example_test.go as it is")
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
