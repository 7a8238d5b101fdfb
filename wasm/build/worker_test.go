package build

import (
	"debug/buildinfo"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

const callsWorkerMain = `package main
import "github.com/reprise-engine/reprise/sdk/worker"
var version = "none"
func main() { worker.Main(version) }
`

// newWorkerProject has a stand-in for the SDK, which is quick to compile for another system.
func newWorkerProject(t *testing.T, main string) string {
	const sdk = "github.com/reprise-engine/reprise"
	return writeFiles(t, t.TempDir(), map[string]string{
		"go.mod": "module demo\ngo 1.26.0\nrequire " + sdk + " v0.0.0\nreplace " + sdk + " => ./sdk\n", "main.go": main,
		"sdk/go.mod": "module " + sdk, "sdk/sdk/worker/main.go": "package worker\nfunc Main(s string) { println(s) }",
	})
}

func TestAWorkerRunsHereWithTheUsersFlags(t *testing.T) {
	dir, temp := newWorkerProject(t, callsWorkerMain), t.TempDir()
	t.Setenv("GOOS", "plan9")
	for flags, want := range map[string]string{"-mod=mod": "none\n", "-ldflags=-X=main.version=2": "2\n"} {
		t.Setenv("GOFLAGS", flags)
		command, err := Worker(t.Context(), dir, filepath.Join(t.TempDir(), "worker.exe"), Options{TempDir: temp})
		if err != nil {
			t.Fatal(err)
		}
		if out, err := exec.Command(command[0], command[1:]...).CombinedOutput(); err != nil || string(out) != want {
			t.Errorf("with %s, it printed %q: %v", flags, out, err)
		}
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("the builds left %v", left)
	}
}

func TestAWorkerToShipIsForTheNamedSystem(t *testing.T) {
	if testing.Short() {
		t.Skip("left to make test-all: the runtime of another system")
	}
	other := map[bool]string{true: "linux", false: "windows"}[runtime.GOOS == "windows"]
	t.Setenv("GOOS", other)
	out := filepath.Join(t.TempDir(), "worker")
	if _, err := Worker(t.Context(), newWorkerProject(t, callsWorkerMain), out, Options{ToShip: true}); err != nil {
		t.Fatal(err)
	}
	info, err := buildinfo.ReadFile(out)
	if err != nil || !slices.Contains(strings.Fields(info.String()), "GOOS="+other) {
		t.Errorf("it was built with %v: %v", info, err)
	}
}

func TestCodeThatOnlyAWorkerCanHaveIsExplained(t *testing.T) {
	dir := writeFiles(t, t.TempDir(), map[string]string{
		"go.mod": "module demo\ngo 1.26.0\n", "main.go": "package main\nimport _ \"demo/fast\"\nfunc main() {}",
		"fast/fast.go": "package fast\nimport \"C\"",
	})
	if _, err := Module(t.Context(), dir, Options{}); err == nil || !strings.Contains(err.Error(), "//go:build wasip1") {
		t.Errorf("got %v", err)
	}
}

func TestWhatIsNoWorkerIsRefused(t *testing.T) {
	for want, dir := range map[string]string{
		"call worker.Main()":     newWorkerProject(t, strings.Replace(callsWorkerMain, "func main()", "func main() {}\nfunc unused()", 1)),
		"of package main":        newWorkerProject(t, strings.Replace(callsWorkerMain, "package main", "package lib", 1)),
		"main.go:5:1: syntax":    newWorkerProject(t, callsWorkerMain+"broken"),
		"is in Rust, for which":  writeFiles(t, t.TempDir(), map[string]string{"Cargo.toml": ""}),
		"missing does not exist": filepath.Join(t.TempDir(), "missing"),
	} {
		_, err := Worker(t.Context(), dir, filepath.Join(t.TempDir(), "worker"), Options{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
