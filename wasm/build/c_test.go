//go:build unix

package build

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/testtools"
)

// standInHeader spares these tests the compiling of the real one.
const standInHeader = `void reprise_setup(void);
#ifdef REPRISE_IMPLEMENTATION
__attribute__((export_name("event"))) void event(void) { reprise_setup(); }
#endif
`

func TestCGivesTheSameBytesAnywhereWhateverItsFilesAreCalled(t *testing.T) {
	testtools.Need(t, testtools.C)
	var modules [][]byte
	for _, folder := range []string{"plain", "-o $(x) a=b"} {
		root := writeFiles(t, filepath.Join(t.TempDir(), folder), map[string]string{
			"third_party/reprise/reprise.h": standInHeader,
			"flows/-o a;$b.c":               "#include <reprise.h>\nconst char *volatile name;\nvoid reprise_setup(void) { name = __FILE__; }",
			"flows/.#lock.c":                "not C",
		})
		module, err := Module(t.Context(), filepath.Join(root, "flows"), Options{})
		if err != nil {
			t.Fatal(err)
		}
		modules = append(modules, module)
	}
	if !bytes.Equal(modules[0], modules[1]) || !bytes.Contains(modules[0], []byte("-o a;$b.c")) {
		t.Error("the modules differ, or lack the file's name")
	}
}

func TestMistakesInCGetClearMessages(t *testing.T) {
	testtools.Need(t, testtools.C)
	for want, files := range map[string]map[string]string{
		"main.c:1:1: error":    {cHeader: standInHeader, "main.c": "oops"},
		"defines no workflows": {cHeader: standInHeader, "main.c": "int main(void) { return 0; }"},
		"has no reprise.h":     {"main.c": ""},
		"begins with @":        {cHeader: standInHeader, "@main.c": ""},
	} {
		_, err := Module(t.Context(), writeFiles(t, t.TempDir(), files), Options{})
		if err == nil || errors.Is(err, ErrNoToolchain) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAMissingPartOfClangGetsTheCommandThatInstallsIt(t *testing.T) {
	for _, c := range []struct{ cc, file, want string }{
		{"no-such-clang", "main.c", installClang},
		{"clang -fuse-ld=/no/such/linker", "main.c", installClang},
		{"clang -nostdinc", "main.c", installClang},
		{"clang -nostdinc++", "main.cpp", "libc++-dev-wasm32"},
	} {
		t.Setenv("CC", c.cc)
		source := "#include <stdlib.h>\n#ifdef __cplusplus\n#include <new>\n#endif\nvoid reprise_setup(void) {}"
		_, err := Module(t.Context(), writeFiles(t, t.TempDir(), map[string]string{cHeader: standInHeader, c.file: source}), Options{})
		if !errors.Is(err, ErrNoToolchain) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with CC=%s, got %v, want %q", c.cc, err, c.want)
		}
	}
}

// Debian's C library is only for wasm32-wasi, and the WASI SDK's only for wasm32-wasip1.
func TestCBuildsForTheTargetThatClangHasALibraryFor(t *testing.T) {
	testtools.Need(t, testtools.C)
	command, err := findClang()
	if err != nil {
		t.Fatal(err)
	}
	installed := fmt.Sprintf("'%s' %s", strings.Join(command, "' '"), findTarget(t.Context(), command))
	for _, target := range []string{"wasm32-wasi", "wasm32-wasip1"} {
		dir := writeFiles(t, t.TempDir(), map[string]string{
			cHeader: standInHeader, "main.c": "#include <stdlib.h>\nvoid reprise_setup(void) {}",
		})
		standIn := filepath.Join(dir, "clang")
		script := fmt.Sprintf(`#!/bin/sh
[ "$1" = --target=%s ] || exec %s "$@" --sysroot=/no/such/folder
shift; exec %[2]s "$@"`, target, installed)
		if err := os.WriteFile(standIn, []byte(script), 0o700); err != nil {
			t.Fatal(err)
		}
		t.Setenv("CC", standIn)
		if _, err := Module(t.Context(), dir, Options{}); err != nil {
			t.Errorf("with a library only for %s: %v", target, err)
		}
	}
}
