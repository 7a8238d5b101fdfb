package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// checkout writes files into a new folder.
func checkout(t *testing.T, files map[string]string) release {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return release{dir: dir, binary: filepath.Join(dir, "reprise")}
}

// edit replaces a text. A break must be reported that holds want, or none if want is empty.
type edit struct{ from, to, want string }

func (e edit) apply(t *testing.T, text string) string {
	t.Helper()
	if !strings.Contains(text, e.from) {
		t.Fatalf("there is no %q to replace", e.from)
	}
	return strings.ReplaceAll(text, e.from, e.to)
}

func (e edit) judge(t *testing.T, breaks []string) {
	t.Helper()
	if all := strings.Join(breaks, "\n"); !strings.Contains(all, e.want) || (e.want == "") != (all == "") {
		t.Errorf("got the breaks %q, want %q", breaks, e.want)
	}
}

// tryEdits compares a checkout of one file with each edit of it.
func tryEdits(t *testing.T, read func(release) (facts, error), name, text string, edits map[string]edit) {
	before := checkout(t, map[string]string{name: text})
	for what, e := range edits {
		t.Run(what, func(t *testing.T) {
			breaks, err := compared(read)(before, checkout(t, map[string]string{name: e.apply(t, text)}))
			if err != nil {
				t.Fatal(err)
			}
			e.judge(t, breaks)
		})
	}
}
