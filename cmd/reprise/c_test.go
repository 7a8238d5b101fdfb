//go:build unix

package main

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/testtools"
	"github.com/reprise-engine/reprise/sdk"
	"github.com/reprise-engine/reprise/sdk/client"
	"github.com/reprise-engine/reprise/wasm/build"
)

// buildWithClang skips the test if the toolchain is not installed, and fails it at a warning.
func buildWithClang(t *testing.T, dir string) []byte {
	t.Helper()
	testtools.Need(t, testtools.C)
	wasm, err := build.Module(t.Context(), dir, build.Options{Progress: func(said string) {
		if strings.Contains(said, "warning") {
			t.Error(said)
		}
	}})
	must(t, err)
	return wasm
}

func TestTheExamplesOfTheCPageRun(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(filepath.Join(checkout, "docs/c.md"))
	must(t, err)
	examples := regexp.MustCompile("(?ms)^```(c|cpp)\n(.*?)^```\n\nWith the input `(.*?)`, its result is `(.*?)`").FindAllStringSubmatch(string(page), -1)
	if blocks := strings.Count(string(page), "```c"); blocks == 0 || len(examples) != blocks {
		t.Fatalf("docs/c.md has %d examples, and gives the result of %d", blocks, len(examples))
	}
	for _, example := range examples {
		extension, source, input, result := example[1], example[2], example[3], example[4]
		t.Run(extension, func(t *testing.T) {
			t.Parallel()
			if extension == "cpp" {
				testtools.Need(t, testtools.CPlusPlus)
			}
			sh := newShell(t)
			sh.save("reprise.h", []byte(sdk.CHeader))
			sh.save("main."+extension, []byte(source))
			sh.save("example.wasm", buildWithClang(t, sh.dir))
			sh.run("run", "example.wasm", "--data", newData(t), "--input", input).prints(result)
		})
	}
}

func TestTheEdgesOfTheCSDK(t *testing.T) {
	t.Parallel()
	wasm := buildWithClang(t, filepath.Join(checkout, "sdk/c/testdata/edges"))
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header()["X-Seen"] = r.Header["X-Twice"]
		_, _ = w.Write(make([]byte, 300_000))
	}))
	t.Cleanup(web.Close)
	_, sh := newShell(t).serve(newData(t))
	sh.save("edges.wasm", wasm)
	sh.run("deploy", "edges.wasm", "--allow-http", web.Listener.Addr().String()).exits(0)

	for workflow, result := range map[string]string{
		"json": `true`, "timers": `"cancelled"`, "churn": `0`, "drain": `"paused"`, "chain": `110`, "parent": `"cancelled"`,
	} {
		sh.run("start", workflow, "--wait").prints(result)
	}
	sh.run("start", "stream", "--wait", "--input", strconv.Quote(web.URL)).prints(`300000`)
	sh.run("start", "malformed", "--wait").exits(1, "the result cannot be recorded")

	for _, workflow := range []string{"overflow", "signal_order", "handover", "shielded", "late_refusal"} {
		sh.run("start", workflow, "--id", workflow).exits(0)
	}
	sh.run("describe", "overflow").shows("blocked", "out of bounds memory access", "recurse")

	eventually(t, "it has its signals", func() bool { return strings.Count(sh.run("history", "signal_order").stdout, "SignalReceived") == 4 })
	sh.run("signal", "signal_order", "og").exits(0)
	var d client.Description
	sh.run("describe", "signal_order", "--json").decode(&d)
	if want := map[string]int64{"a": 3, "b": 1, "og": 1}; !maps.Equal(d.UnreadSignals, want) {
		t.Errorf("the unread signals are %v, want %v", d.UnreadSignals, want)
	}
	sh.run("signal", "signal_order", "go").exits(0)
	sh.run("result", "signal_order").prints(`4`)

	sh.run("signal", "late_refusal", "go").exits(0)
	sh.run("describe", "late_refusal").shows("blocked", "reprise_refuse works only for a start")

	sh.run("update", "handover", "go").prints(`"finished"`)
	sh.run("result", "handover").prints(`"after the update"`)

	sh.run("stack", "shielded").shows("waiting for the signal never", "\twaits.c:")
	sh.run("cancel", "shielded", "--reason", "enough").exits(0)
	sh.run("result", "shielded").prints(`"cancelled"`)
}
