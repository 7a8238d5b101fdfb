// Package testtools tells tests which optional tools work on this machine.
//
// A tool may be there and lack a part, so each probe has it do a little of its
// real work. None uses reprise's own builds, whose faults must not pass for skips.
package testtools

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/reprise-engine/reprise/sdk"
)

// A Tool returns nil if it works, and otherwise what to install. It is tried once in a process.
type Tool func() error

// The tools. Package testdb has the database servers.
var (
	Rust       = tool(rust, "Rust with the target wasm32-unknown-unknown, a C linker, and crates.io")
	TypeScript = tool(typeScript, "Node.js 20 or later, npm, and npm's registry")
	C          = tool(c, "clang with a linker and a C library for WASI")
	CPlusPlus  = tool(cPlusPlus, "clang with a linker and a C++ library for WASI")
	Python     = tool(python, "REPRISE_TEST_PYTHON to name Python 3.11 or later, with .ci/requirements.txt")
	OtherGo    = tool(otherGo, "REPRISE_TEST_GO_TOOLCHAIN to name a Go that can be downloaded, such as go1.27.3")
	GoModules  = tool(command("go", "mod", "download", "github.com/stripe/stripe-go/v82@v82.5.1"), "a proxy of Go modules")
	Wat2Wasm   = tool(command("wat2wasm", "--version"), "wat2wasm, from the package wabt")
	Temporal   = tool(command("temporal", "server", "start-dev", "--help"), "Temporal's command line")
	// ChromeDriver shows whether it has a browser only when it is asked for a session.
	ChromeDriver = tool(command("chromedriver", "--version"), "Chromium and chromedriver")
)

// Long leaves the test to make test-all. make test, which sets -short, counts such tests by what they cover.
func Long(t testing.TB, what string) {
	t.Helper()
	if testing.Short() {
		t.Skip("left to make test-all: " + what)
	}
}

// Need skips the test unless the tool works, and under -short.
func Need(t testing.TB, tool Tool) {
	t.Helper()
	Long(t, "tools other than Go")
	if err := tool(); err != nil {
		t.Skip(err)
	}
}

// A probe tries a tool in an empty folder.
type probe func(dir string) error

func tool(try probe, needs string) Tool {
	return sync.OnceValue(func() error {
		dir, err := os.MkdirTemp("", "reprise-probe-")
		if err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(dir) }()
		if err := try(dir); err != nil {
			return fmt.Errorf("it needs %s: %w", needs, err)
		}
		return nil
	})
}

func command(program string, args ...string) probe {
	return func(dir string) error { return run(dir, "", program, args...) }
}

func run(dir, input, program string, args ...string) error {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(input)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %.200s", program, err, strings.Join(strings.Fields(string(out)), " "))
	}
	return nil
}

func rust(dir string) error {
	rustc := cmp.Or(os.Getenv("RUSTC"), "rustc")
	if err := run(dir, "", rustc, "--target=wasm32-unknown-unknown", "--crate-type=cdylib", "-"); err != nil {
		return err
	}
	// Build scripts and macros are linked for this machine.
	if err := run(dir, "fn main() {}", rustc, "-"); err != nil {
		return err
	}
	if err := os.CopyFS(dir, sdk.RustSource); err != nil {
		return err
	}
	// The embedded crate lacks the workspace's other member.
	member := filepath.Join(dir, "rust", "conformance")
	manifest := "[package]\nname = 'conformance'\n[lib]\npath = 'Cargo.toml'\n"
	if err := os.Mkdir(member, 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(member, "Cargo.toml"), []byte(manifest), 0o600); err != nil {
		return err
	}
	return run(member, "", "cargo", "fetch", "--quiet")
}

func typeScript(dir string) error {
	const checkVersion = "if (parseInt(process.versions.node) < 20) { console.log(process.version); process.exit(1) }"
	if err := run(dir, checkVersion, "node"); err != nil {
		return err
	}
	scripts, err := fs.Sub(sdk.TypeScriptSource, "typescript/build")
	if err != nil {
		return err
	}
	if err := os.CopyFS(dir, scripts); err != nil {
		return err
	}
	return run(dir, "", "npm", "ci", "--include=optional", "--ignore-scripts", "--no-audit", "--no-fund",
		"--no-update-notifier", "--prefer-offline", "--fetch-retries=1", "--fetch-retry-mintimeout=1000")
}

func c(dir string) error { return clang(dir, "c", "stdlib.h") }

func cPlusPlus(dir string) error {
	return clang(dir, "c++", "cstdlib", "-std=gnu++20", "-lc++", "-lc++abi")
}

func clang(dir, language, header string, flags ...string) error {
	cc := []string{cmp.Or(strings.TrimSpace(os.Getenv("CC")), "clang")}
	if _, err := exec.LookPath(cc[0]); err != nil {
		cc = strings.Fields(cc[0])
	}
	args := append(cc[1:], "-mexec-model=reactor", "-x", language, "-")
	args = append(args, flags...)
	source := "#include <" + header + ">\n"
	if run(dir, source, cc[0], append(args, "--target=wasm32-wasip1")...) == nil {
		return nil
	}
	return run(dir, source, cc[0], append(args, "--target=wasm32-wasi")...)
}

func python(dir string) error {
	program := os.Getenv("REPRISE_TEST_PYTHON")
	if program == "" {
		return errors.New("it is not set")
	}
	return run(dir, "import sys, durable_workflow, fastavro, httpx; assert sys.version_info >= (3, 11)", program)
}

func otherGo(dir string) error {
	name := os.Getenv("REPRISE_TEST_GO_TOOLCHAIN")
	if name == "" {
		return errors.New("it is not set")
	}
	cmd := exec.Command("go", "version")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOTOOLCHAIN="+name)
	return cmd.Run()
}
