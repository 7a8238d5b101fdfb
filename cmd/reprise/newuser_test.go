//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestOrderExampleRunsFromTheCheckout(t *testing.T) {
	t.Parallel()
	// It has no compile cache, as a new user has none.
	sh := newShell(t).with("REPRISE_DATA=" + t.TempDir())
	sh.dir = checkout
	goTool := sh
	goTool.program = "go"
	goTool.run("run", "./cmd/reprise", "run", "./examples/order").
		prints(`{"item":"teapot","payment":"PAY-1042","reservation":"RES-2077","tracking":"TRK-3319"}`).
		exits(0, "Building", "compiling", "[charge #1]", "retried: the payment service is busy")

	sh.run("run", "./examples/order", "--input", `{"fail_shipping": true}`).
		exits(1, "[release #1] released reservation=RES-2077", "[refund #1] refunded payment=PAY-1042", "the order was undone", "undeliverable")
}

func TestInstalledBinaryMakesAndRunsAProject(t *testing.T) {
	// This test is not parallel: a file that is open for writing during another test's fork cannot be run.
	sh := newShell(t).with("GOPROXY=off")
	program, err := os.ReadFile(binary)
	must(t, err)
	sh.program = filepath.Join(t.TempDir(), "reprise")
	must(t, os.WriteFile(sh.program, program, 0o700))

	sh.run("init", "demo").prints("").exits(0, "reprise run demo")
	must(t, filepath.WalkDir(filepath.Join(sh.dir, "demo"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		if !entry.Type().IsRegular() || bytes.Contains(content, []byte(checkout+"/")) || bytes.Contains(content, []byte(checkout+"\n")) {
			t.Errorf("%s is a link, or refers to the checkout", path)
		}
		return err
	}))
	sh.run("run", "demo").prints(`"Hello, world!"`)

	sh.run("build", "demo", "-o", "demo.wasm").prints("").exits(0, "Building", "demo.wasm")
	sh.run("run", "demo.wasm", "--input", `{"name": "Ada"}`).prints(`"Hello, Ada!"`)
	sh.run("init", "demo").exits(1, "not empty")
	for _, name := range []string{"reprise.db", "cache", "secret.key"} {
		_, err := os.Stat(filepath.Join(sh.dir, ".reprise", name))
		must(t, err)
	}
}

func TestSampleActivityBecomesNativeWithOneWord(t *testing.T) {
	t.Parallel()
	sh := newShell(t).with("GOPROXY=off", "REPRISE_DATA="+newData(t))
	sh.run("init", ".").exits(0)
	source, err := os.ReadFile(filepath.Join(sh.dir, "main.go"))
	must(t, err)
	sh.write("main.go", strings.Replace(string(source), "workflow.Activity(", "workflow.NativeActivity(", 1))
	sh.run("run", ".").prints(`"Hello, world!"`).exits(0, "worker")
}

func TestInitAddsToAnOlderModule(t *testing.T) {
	t.Parallel()
	sh := newShell(t).with("GOPROXY=off", "REPRISE_DATA="+newData(t))
	sh.write("go.mod", "module example.com/app\n\ngo 1.20\n")
	sh.write("main.go", "package main\n\nfunc main() {}\n")
	sh.run("init", ".").prints("").exits(0, "Added the SDK to go.mod", "reprise run workflows")

	sh.write("third_party/reprise/sdk/workflow/sleep.go", "broken")
	sh.run("sdk", "update").prints("").exits(0, "Updated third_party/reprise", "\n  third_party/reprise/sdk/workflow/sleep.go\n")
	sh.run("run", "workflows").prints(`"Hello, world!"`)

	sh.run("init", "apart", "--new-module").exits(0, "reprise run apart")
	_, err := os.Stat(filepath.Join(sh.dir, "apart", "go.mod"))
	must(t, err)
}

func TestNewProjectPassesItsTestUntilItsSourceBreaks(t *testing.T) {
	t.Parallel()
	temporary := t.TempDir()
	sh := newShell(t).with("GOPROXY=off", "GOFLAGS=", "TMPDIR="+temporary, "PATH="+scratch+":"+os.Getenv("PATH"))
	sh.run("init", "demo").exits(0)
	sh.program, sh.dir = "go", filepath.Join(sh.dir, "demo")
	// This file is part of the module, and not of the test's own binary.
	guestOnly := filepath.Join(sh.dir, "more_wasip1.go")
	must(t, os.WriteFile(guestOnly, []byte("package main\n"), 0o600))
	// Go reuses no result that rests on a new file.
	old := time.Now().Add(-time.Minute)
	must(t, filepath.WalkDir(sh.dir, func(path string, _ fs.DirEntry, _ error) error { return os.Chtimes(path, old, old) }))

	sh.run("test", "-vet=off", ".").shows("ok")
	eventually(t, "the test server to remove its store", func() bool {
		left, err := os.ReadDir(temporary)
		return err == nil && len(left) == 0
	})
	sh.run("test", "-vet=off", ".").shows("(cached)")

	must(t, os.WriteFile(guestOnly, []byte("package main\n\nvar _ = missing\n"), 0o600))
	if out := sh.run("test", "-vet=off", "."); out.status != 1 || !strings.Contains(out.stdout, "undefined: missing") {
		out.fatalf("want the compiler's error")
	}
}

var (
	programBlock = regexp.MustCompile("(?ms)^```go\n(package main\n.*?)^```")
	registered   = regexp.MustCompile(`workflow\.Register\("([^"]+)"`)
)

// Each workflow of each whole program in the docs must complete, given no
// input, and a store plugin must keep what it is given.
func TestProgramsInTheDocsRun(t *testing.T) {
	t.Parallel()
	pages, err := filepath.Glob(filepath.Join(checkout, "docs", "*.md"))
	must(t, err)
	readme, err := filepath.Glob(filepath.Join(checkout, "README.md"))
	must(t, err)
	programs := 0
	for _, page := range append(readme, pages...) {
		if filepath.Base(page) == "tutorial.md" {
			continue // Its program waits for a signal, which TestTutorial sends.
		}
		text, err := os.ReadFile(page)
		must(t, err)
		for i, block := range programBlock.FindAllSubmatch(text, -1) {
			programs++
			t.Run(fmt.Sprint(filepath.Base(page), "#", i+1), func(t *testing.T) {
				sh := newShell(t)
				if bytes.Contains(block[1], []byte("rpc.ServeStore")) {
					useStorePlugin(t, sh, block[1])
					return
				}
				sh = sh.with("REPRISE_DATA=" + newData(t))
				sh.run("init", "demo").exits(0)
				must(t, os.WriteFile(filepath.Join(sh.dir, "demo", "main.go"), block[1], 0o600))
				types := registered.FindAllSubmatch(block[1], -1)
				if len(types) == 0 {
					t.Fatal("the program registers no workflow")
				}
				for _, name := range types {
					sh.run("run", "demo", string(name[1])).decode(new(json.RawMessage))
				}
			})
		}
	}
	if programs == 0 {
		t.Fatal("found no program in the docs")
	}
}

func useStorePlugin(t *testing.T, sh shell, program []byte) {
	source := filepath.Join(sh.dir, "main.go")
	must(t, os.WriteFile(source, program, 0o600))
	if output, err := exec.Command("go", "build", "-o", filepath.Join(sh.dir, "reprise-store-demo"), source).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	store := []string{"--data", "data", "--store", "demo:demo.db", "--plugin-dir", sh.dir}
	sh.typing("v").run(append([]string{"secret", "set", "kept"}, store...)...).exits(0)
	sh.run(append([]string{"secret", "list"}, store...)...).shows("kept")
}
