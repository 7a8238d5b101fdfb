package examples_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/testtools"
	"github.com/reprise-engine/reprise/wasm/build"
)

// rustModule builds a new project with other sources, and returns the module's
// file. All new projects have the same flags, and so share their compiled dependencies.
func rustModule(t *testing.T, fill func(src string) error) string {
	t.Helper()
	testtools.Need(t, testtools.Rust)
	dir := filepath.Join(t.TempDir(), "project")
	reprise(t, "init", dir, "--lang", "rust")
	must(t, os.Remove(filepath.Join(dir, "src", "lib.rs")))
	must(t, fill(filepath.Join(dir, "src")))
	module, err := build.Module(t.Context(), dir, build.Options{})
	must(t, err)
	if place := regexp.MustCompile(regexp.QuoteMeta(dir) + `|\.cargo/registry`).Find(module); place != nil {
		t.Errorf("the module names %s", place)
	}
	file := filepath.Join(dir, "module.wasm")
	must(t, os.WriteFile(file, module, 0o600))
	return file
}

func printsJSON(t *testing.T, out []byte, want string) {
	t.Helper()
	if strings.Join(strings.Fields(string(out)), "") != strings.Join(strings.Fields(want), "") {
		t.Errorf("got %s, want %s", out, want)
	}
}

func TestOrderInRustShipsOrIsUndone(t *testing.T) {
	module, data := rustModule(t, func(src string) error { return os.CopyFS(src, os.DirFS("order-rust/src")) }), newData(t)
	printsJSON(t, reprise(t, "run", module, "--data", data), `{"item":"teapot","payment":"PAY-1042","reservation":"RES-2077","tracking":"TRK-3319"}`)
	out, err := command(t, "run", module, "--data", data, "--input", `{"fail_shipping": true}`).CombinedOutput()
	for _, want := range []string{"released reservation=RES-2077", "refunded payment=PAY-1042", "the order was undone", "undeliverable"} {
		if err == nil || !strings.Contains(string(out), want) {
			t.Errorf("want a failure with %q, got %v:\n%s", want, err, out)
		}
	}
}

// The page's blocks make one crate, and its comments give each workflow's result.
func TestTheRustPageRuns(t *testing.T) {
	page, err := os.ReadFile("../docs/rust.md")
	must(t, err)
	var source []byte
	for _, block := range regexp.MustCompile("(?ms)^```rust\n(.*?)^```").FindAllSubmatch(page, -1) {
		source = append(source, block[1]...)
	}
	claims := regexp.MustCompile(`(?m)^// Gives (.+)\nasync fn (\w+)`).FindAllStringSubmatch(string(source), -1)
	if len(claims) == 0 {
		t.Fatal("the page gives no workflow's result")
	}
	module, data := rustModule(t, func(src string) error { return os.WriteFile(filepath.Join(src, "lib.rs"), source, 0o600) }), newData(t)
	for _, claim := range claims {
		printsJSON(t, reprise(t, "run", module, claim[2], "--data", data), claim[1])
	}
}
