package build

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// sourcesIn returns those that are files in root, by their paths from there.
func sourcesIn(root string, list func() []string) (names []string) {
	for _, path := range list() {
		name, err := filepath.Rel(root, path)
		if info, statErr := os.Stat(path); err == nil && filepath.IsLocal(name) && statErr == nil && !info.IsDir() {
			names = append(names, filepath.ToSlash(name))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func TestGoSourcesAreWhatTheProjectImports(t *testing.T) {
	root := writeFiles(t, t.TempDir(), map[string]string{
		"app/go.mod":               "module demo\ngo 1.26.0\nrequire lib v0.0.0\nreplace lib => ../lib\n",
		"app/cmd/w/main.go":        "package main\nimport (_ \"demo/mail\"; _ \"demo/later\"; _ \"lib\")\nfunc main() { broken",
		"app/cmd/w/native.go":      "//go:build !wasm\n\npackage main\nimport _ \"demo/db\"",
		"app/cmd/w/main_test.go":   "package main",
		"app/cmd/w/.#main.go":      "an editor's lock",
		"app/cmd/w/orders.db":      "an activity's",
		"app/mail/mail.go":         "package mail\nimport \"embed\"\n//go:embed letters\nvar Letters embed.FS",
		"app/mail/letters/a/b.txt": "Dear",
		"app/db/db.go":             "package db",
		"app/other/other.go":       "package other",
		"lib/go.mod":               "module lib\ngo 1.26.0\n",
		"lib/lib.go":               "package lib",
	})
	list, err := Sources(t.Context(), filepath.Join(root, "app/cmd/w"))
	if err != nil {
		t.Fatal(err)
	}
	writeFiles(t, root, map[string]string{"app/later/later.go": "package later", "app/mail/more.go": "package mail"})
	want := []string{
		"app/cmd/w/main.go", "app/cmd/w/native.go", "app/db/db.go", "app/go.mod", "app/later/later.go",
		"app/mail/letters/a/b.txt", "app/mail/mail.go", "app/mail/more.go", "lib/go.mod", "lib/lib.go",
	}
	if got := sourcesIn(root, list); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestSourcesLeaveOutWhatABuildWrites(t *testing.T) {
	for name, c := range map[string]struct{ sources, others []string }{
		"a broken Go module": {[]string{"go.mod", "main.go"}, []string{".reprise/a.go", "out.txt"}},
		"Rust":               {[]string{"Cargo.toml", "src/a/b.rs"}, []string{"Cargo.lock", "target/out.rs", ".reprise/a.rs"}},
		"TypeScript":         {[]string{"a/b.mjs", "main.ts", "package.json"}, []string{"package-lock.json", "node_modules/a/b.js"}},
		"C":                  {[]string{"a/b.h", "main.c"}, []string{"main.c~", "main.wasm"}},
	} {
		files := map[string]string{}
		for _, file := range slices.Concat(c.sources, c.others) {
			files[file] = "?"
		}
		root := writeFiles(t, t.TempDir(), files)
		list, err := Sources(t.Context(), root)
		if err != nil {
			t.Fatal(err)
		}
		if got := sourcesIn(root, list); !slices.Equal(got, c.sources) {
			t.Errorf("%s has %q, want %q", name, got, c.sources)
		}
	}
}
