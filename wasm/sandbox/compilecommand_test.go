package sandbox

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"testing"

	w "github.com/reprise-engine/reprise/wasm/sandbox/internal/wasmtest"
)

func TestAnotherProcessCompiles(t *testing.T) {
	// As the command, it links to what it has written, so that the test can tell that file from another.
	if args := flag.Args(); len(args) == 2 {
		must(t, CompileInto(t.Context(), args[1], os.Stdin))
		must(t, os.Link(onlyMatch(t, args[1]+"/*/*"), args[0]))
		return
	}
	t.Parallel()
	cache, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	r := newRuntime(t, Config{CacheDir: cache, CompileCommand: []string{os.Args[0], "-test.run=^" + t.Name() + "$", link}})
	equal(t, "the answer", ask(t, instance(t, mustLoad(t, r, largeTiny())), 5), 5)
	written, err := os.Stat(link)
	must(t, err)
	kept, err := os.Stat(onlyMatch(t, cache+"/*/*/*"))
	must(t, err)
	equal(t, "the cache has the command's file", os.SameFile(written, kept), true)
}

func TestAModuleLoadsThoughTheCompileCommandFails(t *testing.T) {
	r := newRuntime(t, Config{CacheDir: t.TempDir(), CompileCommand: []string{filepath.Join(t.TempDir(), "missing")}})
	equal(t, "the answer", ask(t, instance(t, mustLoad(t, r, largeTiny())), 5), 5)
}

func onlyMatch(t *testing.T, pattern string) string {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	if len(paths) != 1 {
		t.Fatalf("%s matches %q", pattern, paths)
	}
	return paths[0]
}

// largeTiny answers with the step, after enough nops to be worth a command.
func largeTiny() []byte {
	return newTiny().build(bytes.Repeat([]byte{1}, minBytesForCommand), step, w.Return)
}
