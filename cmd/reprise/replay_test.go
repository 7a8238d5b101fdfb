//go:build unix

package main

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/report"
	"github.com/reprise-engine/reprise/sdk/client"
	"github.com/reprise-engine/reprise/wasm/build"
	"github.com/reprise-engine/reprise/wasm/replay"
)

// stepOfEdit has the step at which each workflow of testdata/edits differs, or zero.
var stepOfEdit = map[string]int64{
	"added": 2, "removed": 1, "renamed": 2, "reordered": 3, "arguments": 2, "sleepless": 3, "retargeted": 3, "early": 2, "waiting": 2,
	"logged": 0, "refactored": 0, "extended": 0, "patched": 0,
}

// withEditedRuns returns a shell with a server, on which a run of each edit waits at its end. Its folder has old.wasm and new.wasm.
func withEditedRuns(t *testing.T) shell {
	wasm, err := build.Module(t.Context(), "testdata/edits", build.Options{})
	must(t, err)
	_, sh := newShell(t).serve(newData(t))
	sh = sh.withSharedCompileCache()
	sh.save("old.wasm", wasm)
	sh.save("new.wasm", bytes.Replace(wasm, []byte("this is edition 1"), []byte("this is edition 2"), 1))
	sh.run("deploy", "old.wasm").exits(0)
	for edit := range stepOfEdit {
		sh.run("start", edit, "--id", edit).exits(0)
	}
	for edit := range stepOfEdit {
		eventually(t, edit+" has done its steps", func() bool { return sh.run("query", edit, "steps").stdout == "4\n" })
	}
	return sh
}

func (sh shell) save(name string, data []byte) {
	must(sh.t, os.WriteFile(filepath.Join(sh.dir, name), data, 0o600))
}

func (sh shell) read(name string) []byte {
	data, err := os.ReadFile(filepath.Join(sh.dir, name))
	must(sh.t, err)
	return data
}

// failsCheck is exits(1) for a command that still prints its report, which shows and decode can then read.
func (o outcome) failsCheck(texts ...string) outcome {
	o.t.Helper()
	printed := o.stdout
	o.stdout = ""
	o.exits(1, texts...)
	o.status, o.stdout = 0, printed
	return o
}

func checkFinding(t *testing.T, edit string, f *replay.Finding) {
	t.Helper()
	if (f == nil) != (stepOfEdit[edit] == 0) {
		t.Fatalf("%s: got the mismatch %+v", edit, f)
	}
	if f == nil {
		return
	}
	source, err := os.ReadFile("testdata/edits/main.go")
	must(t, err)
	before, _, _ := strings.Cut(string(source), "// "+edit+"\n")
	line := fmt.Sprint("edits/main.go:", strings.Count(before, "\n")+1)
	if f.Step != stepOfEdit[edit] || !strings.HasSuffix(f.Location, line) || f.History == "" || f.Code == "" || len(f.Around) < 4 {
		t.Errorf("%s: got %+v, want step %d at %s", edit, f, stepOfEdit[edit], line)
	}
}

func TestReplayAndUpgradeAgreeOnEachEdit(t *testing.T) {
	t.Parallel()
	sh := withEditedRuns(t)
	sh.run("export", "--status", "running", "-o", "all.json").exits(0, "Exported 13 runs")
	sh.run("replay", "old.wasm", "all.json").exits(0, "13 passed, 0 failed")

	var replayed report.Replay
	sh.run("replay", "new.wasm", "all.json", "--json", "--junit", "report.xml").failsCheck("4 passed, 9 failed").decode(&replayed)
	findings := map[string]*replay.Finding{}
	for _, run := range replayed.Runs {
		checkFinding(t, run.WorkflowID, run.Finding)
		findings[run.WorkflowID] = run.Finding
	}
	var junit struct {
		Failures []struct {
			Message string `xml:"message,attr"`
		} `xml:"testsuite>testcase>failure"`
	}
	if must(t, xml.Unmarshal(sh.read("report.xml"), &junit)); len(junit.Failures) != 9 || !strings.HasPrefix(junit.Failures[0].Message, "step ") {
		t.Errorf("the JUnit report has the failures %q", junit.Failures)
	}
	sh.run("replay", "new.wasm", "all.json", "--allow-changed-args").failsCheck("5 passed").
		shows("FAIL  renamed", `history: ActivityScheduled "charge" (step 2) [10]`, `code:    ActivityScheduled "bill" (step 2) [10]`, "> 4 ActivityCompleted", "comes only after event")

	for _, flags := range [][]string{{"--dry-run"}, nil} {
		var upgraded report.Upgrade
		out := sh.run(append([]string{"upgrade", "new.wasm", "--json"}, flags...)...).failsCheck("9 runs cannot move")
		if out.decode(&upgraded); upgraded.Upgraded != 4 || len(upgraded.Causes) != 9 {
			out.fatalf("want 4 runs that move, and 9 causes")
		}
		for _, cause := range upgraded.Causes {
			if got, want := fmt.Sprint(*cause.Example), fmt.Sprint(*findings[cause.WorkflowIDs[0]]); got != want {
				t.Errorf("upgrade says\n%s\nand replay\n%s", got, want)
			}
		}
	}
	sh.run("upgrade", "new.wasm", "--id", "arguments", "--allow-changed-args").exits(0, "not deployed").shows("1 upgraded to")
	var modules []client.Module
	out := sh.run("modules", "--json")
	if out.decode(&modules); len(modules) != 2 || modules[0].OpenRuns != 5 || modules[1].OpenRuns != 8 {
		out.fatalf("want 5 open runs on the new module, and 8 on the old")
	}
	sh.run("modules").shows(modules[1].Hash[:12], "added, arguments")
	sh.run("list", "--module", modules[0].Hash[:8]).shows("extended")
	sh.run("upgrade", modules[1].Hash[:8], "--type", "logged").exits(0).shows("1 upgraded to " + modules[1].Hash[:12])

	for _, edit := range slices.Sorted(maps.Keys(stepOfEdit)) {
		sh.run("signal", edit, "finish", "--input", `"done"`).exits(0)
		sh.run("result", edit).prints(map[bool]string{false: `"done"`, true: `"done and audited"`}[edit == "extended"])
	}
}

func TestOneFileReproducesARun(t *testing.T) {
	t.Parallel()
	sh := withEditedRuns(t)
	sh.run("export", "added", "-o", "run.json").exits(0)
	sh.run("query", "added", "steps", "--at", "4").prints("1")
	wouldAudit := `{"outcome":"would_wait","commands":[{"type":"ActivityScheduled","step":5,"name":"audit","value":[7]}]}`
	sh.run("update", "added", "audit", "--input", "7", "--dry-run").prints(wouldAudit)
	sh.run("export", "--type", "added", "--no-module", "-o", "folder/").exits(0)
	sh.run("export", "--type", "nothing", "-o", "run.json").exits(1, "no run matches")
	sh.run("export", "nobody", "-o", "run.json").exits(1, "nobody")
	sh.run("export", "added", "--all", "-o", "run.json").exits(2)

	sh = sh.with("REPRISE_SERVER=")
	sh.run("replay", "run.json", "--log").exits(0).shows("ok    added", "#6 ", "charged")
	sh.run("replay", "run.json", "--query", "steps", "--at", "4").prints("1")
	sh.run("replay", "run.json", "--query", "steps", "--at", "99").exits(1, "events 1 to")
	sh.run("replay", "run.json", "--update", "audit", "--input", "7").prints(wouldAudit)
	sh.run("replay", "folder", "folder").failsCheck().shows("without its module")
	sh.run("replay", "old.wasm", "folder").exits(0, "1 passed")
	sh.run("replay", "old.wasm").exits(2, "FILE is missing")

	whole := sh.read("run.json")
	sh.save("short.json", whole[:len(whole)/2])
	sh.save("damaged.json", bytes.Replace(whole, []byte("charge"), []byte("chargE"), 1))
	sh.save("newer.json", bytes.Replace(whole, []byte(`"format":1`), []byte(`"format":2`), 1))
	sh.save("windows.json", append([]byte("\uFEFF"), bytes.ReplaceAll(whole, []byte("\n"), []byte("\r\n"))...))
	sh.run("replay", "old.wasm", "short.json", "damaged.json", "newer.json", "windows.json").failsCheck("1 passed", "3 could not be checked").
		shows("short.json\n  the export is cut short", "damaged.json\n  the export is damaged", "newer.json\n  the export is of a newer format")
}
