//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/testtools"
)

func TestTheGuestOnTheABIPageRunsAnActivityAndReplays(t *testing.T) {
	t.Parallel()
	testtools.Need(t, testtools.Wat2Wasm)
	page, err := os.ReadFile(filepath.Join(checkout, "docs/abi.md"))
	must(t, err)
	block := regexp.MustCompile("(?ms)^```wat\n(.*?)^```").FindSubmatch(page)
	if block == nil {
		t.Fatal("docs/abi.md has no guest")
	}
	_, sh := newShell(t).serve(newData(t))
	sh.save("relay.wat", block[1])
	assemble := exec.CommandContext(t.Context(), "wat2wasm", "relay.wat", "-o", "relay.wasm")
	assemble.Dir = sh.dir
	if out, err := assemble.CombinedOutput(); err != nil {
		t.Fatalf("wat2wasm: %v\n%s", err, out)
	}
	sh.run("deploy", "relay.wasm").exits(0)
	sh.run("start", "relay", "--id", "first", "--input", `"hello"`, "--wait").prints(`["hello"]`)
	sh.run("history", "first").shows("ActivityScheduled", "wrap", "ActivityCompleted")
	sh.run("export", "first", "-o", "first.json").exits(0)
	sh.withSharedCompileCache().run("replay", "relay.wasm", "first.json").exits(0, "1 passed, 0 failed")

	overAPage := strconv.Quote(strings.Repeat("x", 70_000))
	sh.run("start", "relay", "--input", overAPage, "--wait").prints("[" + overAPage + "]")
	sh.run("query", "first", "any").exits(1, "no handlers")
}
