//go:build linux

package main

import (
	"bytes"
	"debug/buildinfo"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

var asReleased = flag.Bool("release", false, "compile the archive's binary as make dist does, and install from a clone too")

const (
	checkout = "../../.."
	receipt  = `{"item":"teapot","payment":"PAY-1042","reservation":"RES-2077","tracking":"TRK-3319"}`
)

func TestOrderExampleRunsOutsideTheCheckout(t *testing.T) {
	t.Run("archive", testArchive)
	// At another path the whole module is compiled again.
	if *asReleased {
		t.Run("clone", testClone)
	}
}

// shell runs a command line in a folder, and checks that it prints each of wants.
func shell(t *testing.T, dir, line string, wants ...string) {
	t.Helper()
	var said bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", line)
	cmd.Dir, cmd.Stderr = dir, &said
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "REPRISE_") {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", line, err, out, &said)
	}
	for _, want := range wants {
		if !strings.Contains(string(out), want) {
			t.Fatalf("%s printed %.2000s, which lacks %s", line, out, want)
		}
	}
}

// fromReadme returns a line of the README's instructions, and fails if it no longer has it.
func fromReadme(t *testing.T, dir, line string) string {
	t.Helper()
	readme, err := os.ReadFile(filepath.Join(dir, "README.md"))
	if must(t, err); !strings.Contains(string(readme), "\n"+line) {
		t.Fatalf("the README does not say %q", line)
	}
	return line
}

func testArchive(t *testing.T) {
	// A release's compiler settings share nothing in the build cache with the tests', and take minutes.
	r := &release{checkout: checkout, version: "v1.2.3", commit: "0123abc"}
	if *asReleased {
		var err error
		r, err = newRelease(t.Context(), checkout, r.version)
		must(t, err)
	}
	out, platform := t.TempDir(), "linux/"+runtime.GOARCH
	must(t, r.write(t.Context(), out, []string{platform}))
	name := "reprise-v1.2.3-linux-" + runtime.GOARCH
	shell(t, out, "sha256sum --check "+checksumsFile+"; tar -xzf "+name+".tar.gz", name+".tar.gz: OK")

	dir := filepath.Join(out, name)
	shell(t, dir, "cat LICENSE docs/commands.md THIRD_PARTY_LICENSES", "MIT License", "reprise serve", "==== github.com/tetratelabs/wazero@")
	shell(t, dir, "./reprise version", `"version":"v1.2.3"`, `"commit":"`+r.commit+`"`, `"platform":"`+platform+`"`)
	// The built example needs no Go, and its source nothing but Go.
	shell(t, dir, "PATH= "+fromReadme(t, dir, "./reprise run examples/order.wasm"), receipt)
	shell(t, dir, "GOPROXY=off "+fromReadme(t, dir, "./reprise run examples/order "), receipt)
	if *asReleased {
		info, err := buildinfo.ReadFile(filepath.Join(dir, "reprise"))
		if must(t, err); !strings.Contains(info.String(), "CGO_ENABLED=0") || !strings.Contains(info.String(), "-trimpath=true") {
			t.Errorf("the binary was built with cgo, or holds this machine's paths:\n%s", info)
		}
	}
}

// testClone tries what is committed, and so finds a file that was never added.
func testClone(t *testing.T) {
	origin, err := filepath.Abs(checkout)
	must(t, err)
	home := t.TempDir()
	clone := filepath.Join(home, "clone")
	t.Setenv("ORIGIN", "file://"+origin)
	t.Setenv("GOBIN", filepath.Join(home, "bin"))
	shell(t, home, `git clone --quiet --depth 1 "$ORIGIN" clone`)
	shell(t, clone, fromReadme(t, clone, "go install ./cmd/reprise"))
	shell(t, home, "bin/reprise run clone/examples/order", receipt)
	shell(t, home, "bin/reprise init shop; rm shop/*.go; cp clone/examples/order/*.go shop; rm -rf clone; GOPROXY=off bin/reprise run shop", receipt)
}
