package build

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	_ "github.com/reprise-engine/reprise/cmd/dev/uncached" // The compiler reads what is tested.
)

const smallWorkflow = `package main
import ("context"; "github.com/reprise-engine/reprise/sdk/workflow")
func init() { workflow.Register("w", func(context.Context, int) (int, error) { return 1, nil }) }
func main() {}
`

func writeFiles(t *testing.T, dir string, files map[string]string) string {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// newProject returns a Go module that uses this checkout's SDK.
func newProject(t *testing.T, files map[string]string) string {
	t.Helper()
	checkout, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	const sdk = "github.com/reprise-engine/reprise"
	files["go.mod"] = fmt.Sprintf("module demo\ngo 1.26.0\nrequire %s v0.0.0\nreplace %[1]s => %q\n", sdk, checkout)
	return writeFiles(t, t.TempDir(), files)
}

func TestSameSourceGivesSameBytesInAnyEnvironment(t *testing.T) {
	files := map[string]string{"cmd/w/main.go": smallWorkflow}
	want, err := Module(t.Context(), filepath.Join(newProject(t, files), "cmd/w"), Options{})
	if err != nil {
		t.Fatal(err)
	}
	dir := newProject(t, files)
	writeFiles(t, filepath.Dir(dir), map[string]string{"go.work": "go 1.26.0\nuse ./missing\n"})
	for name, value := range map[string]string{
		"GOFLAGS": "-race -mod=vendor", "GOOS": "windows", "GOARCH": "arm64", "CGO_ENABLED": "1",
		"GOEXPERIMENT": "fieldtrack", "GO111MODULE": "off", "GOROOT": t.TempDir(),
	} {
		t.Setenv(name, value)
	}
	got, err := Module(t.Context(), filepath.Join(dir, "cmd/w"), Options{})
	if err != nil || !bytes.Equal(got, want) {
		t.Errorf("the second build gave other bytes, or failed: %v", err)
	}
}

func TestProjectThatNeedsItsWorkspaceBuilds(t *testing.T) {
	dir := newProject(t, map[string]string{
		"main.go":    smallWorkflow,
		"uses.go":    "package main\nimport _ \"example.com/lib\"\n",
		"lib/go.mod": "module example.com/lib\ngo 1.26.0\n",
		"lib/lib.go": "package lib\n",
		"go.work":    "go 1.26.0\nuse (\n.\n./lib\n)\n",
	})
	t.Setenv("GOWORK", "")
	if _, err := Module(t.Context(), dir, Options{}); err != nil {
		t.Error(err)
	}
}

func TestMistakesGetClearMessages(t *testing.T) {
	dir := newProject(t, map[string]string{
		"empty/notes.txt": "",
		"lib/lib.go":      "package lib\n",
		"broken/main.go":  "package main\n\nfunc main() { nope() }\n",
		"plain/main.go":   "package main\n\nfunc main() {}\n",
	})
	for path, want := range map[string]string{
		filepath.Join(dir, "missing"):    "does not exist",
		filepath.Join(dir, "lib/lib.go"): "is not a folder",
		filepath.Join(dir, "empty"):      "has no Go files",
		filepath.Join(dir, "lib"):        "holds package lib",
		filepath.Join(dir, "broken"):     "main.go:3:15: undefined: nope",
		filepath.Join(dir, "plain"):      "defines no workflows",

		writeFiles(t, t.TempDir(), map[string]string{"main.go": smallWorkflow}): "is not inside a Go module",
	} {
		if _, err := Module(t.Context(), path, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
	t.Setenv("PATH", t.TempDir())
	if _, err := Module(t.Context(), "testdata/trace", Options{}); err == nil || !strings.Contains(err.Error(), "not on PATH") {
		t.Errorf("with no go command: got %v", err)
	}
}

func TestCancelledBuildSaysSo(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := Module(ctx, "testdata/trace", Options{Progress: func(string) { cancel() }}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestUnsupportedGoHandsOverToTheFallback(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for the go command is a shell script")
	}
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	bin := t.TempDir()
	script := fmt.Sprintf(`#!/bin/sh
v=go1.25.4; [ "$GOTOOLCHAIN" = %s ] && v=$GOTOOLCHAIN
echo '{"GOVERSION":"'$v'","GOROOT":%q,"GOMOD":"go.mod"}'`, fallbackToolchain, bytes.TrimSpace(root))
	if err := os.WriteFile(filepath.Join(bin, "go"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin)
	t.Setenv("GOTOOLCHAIN", "local")
	var said string
	tc, err := findToolchain(t.Context(), ".", t.TempDir(), Options{Progress: func(s string) { said += s }})
	if err != nil || tc.version != fallbackToolchain || !strings.Contains(said, "not go1.25.4: using "+fallbackToolchain) {
		t.Errorf("got %+v, %v, after saying %q", tc, err, said)
	}
}

func TestEditMustMatchExactlyOnce(t *testing.T) {
	for _, n := range []int{0, 2} {
		root := writeFiles(t, t.TempDir(), map[string]string{"src/" + edits[0].file: strings.Repeat(edits[0].old, n)})
		_, err := overlayFiles(toolchain{version: "go1.26.0", root: root})
		if err == nil || !strings.Contains(err.Error(), fmt.Sprintf("%d times, not once", n)) {
			t.Errorf("with %d matches: got %v", n, err)
		}
	}
}

func TestCacheFallsBackAndMendsItself(t *testing.T) {
	tmp := writeFiles(t, t.TempDir(), map[string]string{"file": ""})
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "LocalAppData"} {
		t.Setenv(name, filepath.Join(tmp, "file"))
	}
	t.Setenv("TMPDIR", tmp)
	t.Setenv("TMP", tmp)
	cache, err := cacheDir()
	if err != nil || filepath.Dir(cache) != tmp {
		t.Fatalf("got %q, %v", cache, err)
	}
	data := bytes.Repeat([]byte("overlay"), 1<<16)
	path, _, err := store(cache, "a.go", data)
	if err = errors.Join(err, os.WriteFile(path, data[:9], 0o600)); err != nil {
		t.Fatal(err)
	}
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			again, _, err := store(cache, "a.go", data)
			if got, _ := os.ReadFile(again); err != nil || again != path || !bytes.Equal(got, data) {
				t.Errorf("got %d bytes at %s, %v", len(got), again, err)
			}
		})
	}
	wg.Wait()
}
