package examples_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/sdk/client"
)

const typeScriptGuest = "../sdk/typescript/testdata/guest"

// usesPackages has one package of ES modules, and one of CommonJS.
const usesPackages = `
import ms from "ms";
import * as v from "valibot";
import { workflow } from "reprise";
workflow("packages", ({ wait }) => ms(wait), { parse: v.parser(v.object({ wait: v.string() })) });
`

func typeScriptGuestFiles(t *testing.T) map[string]string {
	entries, err := os.ReadDir(typeScriptGuest)
	must(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		text, err := os.ReadFile(filepath.Join(typeScriptGuest, entry.Name()))
		must(t, err)
		files[entry.Name()] = string(text)
	}
	return files
}

func TestTypeScriptDocsQuoteCodeThatRuns(t *testing.T) {
	page, err := os.ReadFile("../docs/typescript.md")
	must(t, err)
	quoted := map[string]bool{}
	for _, block := range regexp.MustCompile("(?ms)^```ts\n(.*?)^```").FindAllSubmatch(page, -1) {
		quoted[string(block[1])] = true
	}
	for name, text := range typeScriptGuestFiles(t) {
		if !quoted[text] && name != "edges.ts" {
			t.Errorf("docs/typescript.md does not quote %s as it is", name)
		}
		delete(quoted, text)
	}
	for block := range quoted {
		t.Errorf("this example of docs/typescript.md is not a file of %s:\n%s", typeScriptGuest, block)
	}
}

// typeScriptHost has the whole guest as one module, since each takes seconds to compile.
type typeScriptHost struct{ *client.Client }

func newTypeScriptHost(t *testing.T, web *httptest.Server) typeScriptHost {
	sdk, err := filepath.Abs("../sdk/typescript")
	must(t, err)
	files, main := typeScriptGuestFiles(t), usesPackages
	for name := range files {
		main += fmt.Sprintf("import %q;\n", "./"+name)
	}
	files["main.ts"] = main
	files["package.json"] = fmt.Sprintf(`{"dependencies": {"reprise": %q, "ms": "2.1.3", "valibot": "1.1.0"}}`, "file:"+sdk)
	dir := t.TempDir()
	for name, text := range files {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return typeScriptHost{deployTypeScript(t, dir, "--allow-http", web.Listener.Addr().String())}
}

func (h typeScriptHost) start(t *testing.T, workflowType, input string) *client.Workflow {
	t.Helper()
	w, err := h.Start(t.Context(), workflowType, client.Args{json.RawMessage(input)})
	must(t, err)
	return h.Workflow(w.ID)
}

// endsWith matches a run's result, or else its status and why it has that.
func (typeScriptHost) endsWith(t *testing.T, w *client.Workflow, pattern string) {
	t.Helper()
	var result json.RawMessage
	err := w.Result(t.Context(), &result)
	got := string(result)
	switch ending, ok := errors.AsType[*client.RunError](err); {
	case !ok:
		must(t, err)
	case ending.Blocked != nil:
		got = "blocked: " + ending.Blocked.Reason + "\n" + ending.Blocked.Stack
	default:
		got = ending.Status + ": " + ending.Failure.Type + ": " + ending.Failure.Message
	}
	if !regexp.MustCompile("(?s)^" + pattern).MatchString(got) {
		t.Errorf("got %s\nwant a match of %s", got, pattern)
	}
}

func TestTypeScriptSDK(t *testing.T) {
	t.Parallel()
	routes := http.NewServeMux()
	routes.HandleFunc("/old/place", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", "../new?x=1")
		w.WriteHeader(http.StatusFound)
	})
	routes.HandleFunc("/new", func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, `[9007199254740993,%t]`, r.URL.RawQuery == "x=1" && r.Header.Get("Idempotency-Key") != "")
	})
	web := httptest.NewServer(routes)
	t.Cleanup(web.Close)
	h, exactly := newTypeScriptHost(t, web), regexp.QuoteMeta

	for _, c := range []struct{ workflow, input, want string }{
		{"greet", `"Ada"`, `"HELLO ADA"`},
		{"approval", `1`, `"no one"`},
		{"talk", `false`, `"HELLO"`},
		{"count", `0`, `110`},
		{"download", `"` + web.URL + `/old/place"`, exactly(`[9007199254740993,true]`)},
		{"packages", `{"wait":"2s"}`, `2000`},
		{"edge", `["recursion"]`, `blocked: .*call stack size.*at recurse \(edges.ts:4\)`},
		{"edge", `["async recursion"]`, `blocked: .*call stack size.*at descend \(edges.ts:\d+\)`},
		{"edge", `["events that a backlog takes",1001]`, `2$`},
		{"edge", `["memory"]`, `blocked: .*out of memory`},
		{"edge", `["plain error"]`, `blocked: .*Error: not a Failure.*edges.ts:19\b`},
		{"edge", `["unhandled bug"]`, `blocked: .*SyntaxError.*edges.ts:22\b`},
		{"edge", `["bug in a timer"]`, `blocked: .*RangeError.*edges.ts:26\b`},
		{"edge", `["fetch in a workflow"]`, `blocked: .*fetch works only in an activity`},
		{"edge", `["rounded"]`, `blocked: .*"id".*use a bigint`},
		{"edge", `["wrapped failure"]`, `failed: declined: outer`},
		{"edge", `["types",[9007199254740991,-9007199254740992,1e18,1e30]]`,
			exactly(`[["Number",9007199254740991],["BigInt",-9007199254740992],["BigInt",1000000000000000000],["Number",1e+30]]`)},
		{"edge", `["types",[9007199254740993.0]]`, exactly(`[["BigInt",9007199254740993]]`)},
		{"edge", `["types",[9007199254740993e0]]`, exactly(`[["BigInt",9007199254740993]]`)},
		{"edge", `["types",[{"$type":"bytes","base64":"AP8="}]]`, exactly(`[["Uint8Array",{"$type":"bytes","base64":"AP8="}]]`)},
		{"edge", `["bug in an activity"]`, `"crashed"`},
		{"edge", `["failure that is awaited late"]`, `"crashed"`},
		{"edge", `["deadline"]`, `"timeout"`},
		{"edge", `["timers"]`, exactly(`["at once","first","second","tick","tick"]`)},
		{"edge", `["text"]`, exactly(`["é😀",true]`)},
	} {
		t.Run(c.workflow+" "+c.input, func(t *testing.T) { h.endsWith(t, h.start(t, c.workflow, c.input), c.want) })
	}

	t.Run("a package checks an input", func(t *testing.T) {
		if _, err := h.Start(t.Context(), "packages", map[string]int{"wait": 2}); err == nil || !strings.Contains(err.Error(), "Expected string") {
			t.Errorf("got %v", err)
		}
	})

	t.Run("cart", func(t *testing.T) {
		w := h.start(t, "cart", `null`)
		must(t, w.Update(t.Context(), "add", "tea", nil))
		if err := w.Update(t.Context(), "add", "tea", nil); err == nil || !strings.Contains(err.Error(), "has tea already") {
			t.Errorf("the same item again: %v", err)
		}
		if stack, err := w.Stack(t.Context()); !strings.Contains(stack, "waiting for a condition") || !strings.Contains(stack, "(cart.ts:11)") {
			t.Errorf("the stack is %q, %v", stack, err)
		}
		must(t, w.Update(t.Context(), "add", "milk", nil))
		h.endsWith(t, w, exactly(`["tea","milk"]`))
	})

	t.Run("continue-as-new waits for an update", func(t *testing.T) {
		w := h.start(t, "handover", `{"first":true,"log":[]}`)
		_, err := w.StartUpdate(t.Context(), "hold", nil)
		must(t, err)
		for _, name := range []string{"continue", "left", "release"} {
			must(t, w.Signal(t.Context(), name, name))
		}
		h.endsWith(t, w, exactly(`["release","left"]`))
	})
}
