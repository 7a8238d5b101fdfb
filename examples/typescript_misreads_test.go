package examples_test

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/andybalholm/brotli"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
	"github.com/reprise-engine/reprise/cmd/dev/testtools"
	"github.com/reprise-engine/reprise/sdk/client"
	"github.com/reprise-engine/reprise/wasm/build"
)

// misreadsHost runs sdk/typescript/testdata/misreads, and keeps its log.
type misreadsHost struct {
	typeScriptHost
	address string
	log     *harness.Log
}

func newMisreadsHost(t *testing.T, web *httptest.Server) misreadsHost {
	testtools.Need(t, testtools.TypeScript)
	wasm, err := build.Module(t.Context(), "../sdk/typescript/testdata/misreads", build.Options{})
	must(t, err)
	module, server := filepath.Join(t.TempDir(), "module.wasm"), serve(t)
	must(t, os.WriteFile(module, wasm, 0o600))
	h := misreadsHost{address: server.Address, log: &server.Stderr}
	reprise(t, "deploy", module, "--server", h.address, "--allow-http", web.Listener.Addr().String())
	h.Client, err = client.New(client.Config{Server: h.address})
	must(t, err)
	return h
}

func pollUntil(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// logged waits for a match in the server's log.
func (h misreadsHost) logged(t *testing.T, pattern string) (match []string) {
	t.Helper()
	pollUntil(t, "the log to match "+pattern, func() bool {
		match = regexp.MustCompile(pattern).FindStringSubmatch(h.log.String())
		return match != nil
	})
	return match
}

type signalReport struct {
	Unread  map[string]int `json:"unread_signals"`
	Skipped []struct {
		Name, Reason string
		Count        int
	} `json:"skipped_signals"`
	Warnings []string `json:"warnings"`
}

func (h misreadsHost) report(t *testing.T, w *client.Workflow) (r signalReport) {
	t.Helper()
	must(t, json.Unmarshal(reprise(t, "describe", w.ID, "--json", "--server", h.address), &r))
	return r
}

// expect starts a workflow with each name, and matches how it ends.
func (h misreadsHost) expect(t *testing.T, workflowType string, wants map[string]string) {
	for name, want := range wants {
		t.Run(name, func(t *testing.T) { h.endsWith(t, h.start(t, workflowType, fmt.Sprintf("%q", name)), want) })
	}
}

func TestTypeScriptMisreadsNothing(t *testing.T) {
	t.Parallel()
	web := httptest.NewServer(http.HandlerFunc(serveEncoded))
	t.Cleanup(web.Close)
	h := newMisreadsHost(t, web)
	t.Run("races", h.testRaces)
	t.Run("values", h.testValues)
	t.Run("errors", h.testErrors)
	t.Run("arguments", h.testArguments)
	t.Run("locales", h.testLocales)
	t.Run("warnings", h.testWarnings)
	t.Run("signals", h.testSignals)
	t.Run("fetch", func(t *testing.T) { h.testFetch(t, web.URL) })
}

func (h misreadsHost) testRaces(t *testing.T) {
	wants := map[string]string{"with a reader beside it": "2,3", "awaited again": "again 1,2,3", "raced again": "again 1,2,3"}
	for _, name := range []string{
		"race", "any", "then", "catch", "finally", "resolve", "nested", "all", "allSettled", "iterator",
		"all that fails", "after ready", "from a handler", "with a catch beside it",
	} {
		wants[name] = "1,2,3"
	}
	for _, kind := range []string{"signals", "inbox"} {
		for name, want := range wants {
			t.Run(kind+" "+name, func(t *testing.T) {
				h.endsWith(t, h.start(t, "race", fmt.Sprintf("[%q,%q]", kind, name)), `"`+want+`"`)
			})
		}
	}
}

func (h misreadsHost) testValues(t *testing.T) {
	exactly := regexp.QuoteMeta
	wants := map[string]string{
		"error":           exactly(`{"name":"RangeError","message":"too far","code":7,"cause":{"name":"Error","message":"no fuel"}}`),
		"settled":         exactly(`[{"status":"rejected","reason":{"name":"Failure","message":"sold out","type":"stock","nonRetryable":false}}]`),
		"aggregate":       exactly(`{"name":"AggregateError","message":"all","errors":[{"name":"Error","message":"one"}]}`),
		"ordinary":        exactly(`[{"x":1},{"x":1},"1970-01-01T00:00:00.000Z",{},{}]`),
		"circle":          `"TypeError: .*"in.0.cause\\": it contains itself`,
		"fatal":           `"TypeError: the text is not valid UTF-8`,
		"fatal and valid": `true`,
		"ignoreBOM":       `1`,
	}
	for name, why := range map[string]string{
		"RegExp": "RegExp", "iterator": "Array Iterator", "generator": "Generator", "Float32Array": "Float32Array", "DataView": "DataView",
		"WeakMap": "WeakMap", "Headers": "Headers", "AbortSignal": "AbortSignal", "private": "Account", "function": "function",
		"symbol": "symbol", "date": "invalid", "NaN": "NaN", "boxed": "Number",
	} {
		wants[name] = `"TypeError: cannot encode the member \\"in.0\\": .*` + why
	}
	h.expect(t, "value", wants)
	for input, want := range map[string]string{`[1e400]`: "1e400 is too large", "\"a\xffb\"": "UTF-8"} {
		if _, err := h.Start(t.Context(), "accept", client.Args{json.RawMessage(input)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("a start with %q: %v", input, err)
		}
	}
}

func (h misreadsHost) testErrors(t *testing.T) {
	wants := map[string]string{
		"custom":               "OverdrawnError|attempt 1|E42|RangeError: below zero|a fee",
		"unnamed":              "Unnamed|attempt 1|",
		"kind of Failure":      "Declined|attempt 1|",
		"kind of TypeError":    "BadRow|attempt 1|",
		"around a Failure":     "OverdrawnError|attempt 1|E42|Failure: refused",
		"Failure with a cause": "Unnamed|attempt 1||Error: deep",
		"odd members":          "Unnamed|attempt 1|E1",
		"plain":                "|attempt 2|",
	}
	for name, want := range wants {
		wants[name] = regexp.QuoteMeta(`"` + want + `"`)
	}
	h.expect(t, "error", wants)
}

func (h misreadsHost) testArguments(t *testing.T) {
	wants := map[string]string{"numeric text": `"fired"`, "no limits": `"ran"`}
	for name, why := range map[string]string{
		"AbortSignal.timeout":     "must be a number of milliseconds, but is .*1h",
		"AbortSignal.any":         "must be an AbortSignal",
		"setTimeout":              "time of setTimeout must be",
		"setInterval":             "time of setInterval must be",
		"async condition":         "must not be async",
		"condition with a time":   "options of condition must be an object",
		"sleep":                   "has no option .*shield",
		"negative time-out":       "totalTimeoutMs .* above 0, but is -5",
		"zero time-out":           "attemptTimeoutMs .* above 0, but is 0",
		"text time-out":           "heartbeatTimeoutMs .*1m",
		"no attempts":             "maxAttempts .* but is 0",
		"misspelt option":         "has no option .*retries.* only .*maxAttempts",
		"type that never matches": "has the type .*crashed",
		"class as a type":         "must be a list of strings",
		"controller as a signal":  "must be an AbortSignal",
		"second input":            "must be an object, but are .*more",
		"blank child ID":          "workflowId .* not blank",
		"child time-out":          "runTimeoutMs .* but is NaN",
		"child policy":            "onParentClose .*request-cancel",
		"child result":            "has no option .*timeoutMs",
		"receive":                 "has no option .*timeout",
		"ready":                   "options of ready must be an object",
		"signals":                 "has no option .*schema",
		"sendSignal":              "options of sendSignal must be an object",
		"inbox":                   "does not take: {parse",
		"limit":                   "limit must be a whole number",
		"send option":             "has no option .*idempotencyKey",
		"expiresAt":               "expiresAt .* valid Date",
		"publish":                 "does not take: {key",
		"remoteActivity":          "does not take: {queue",
		"setAttributes":           "Stage.* null to remove it",
		"onQuery":                 "must be a function",
		"onUpdate":                "has no option .*validator",
		"Failure":                 "has no option .*retryable",
		"activity":                "does not take: {maxAttempts",
		"workflow":                "has no option .*runTimeoutMs",
		"timer while loading":     "while the module loads",
		"ID while loading":        "while the module loads",
	} {
		wants[name] = `"TypeError: .*` + why
	}
	h.expect(t, "argument", wants)

	const notReturned = `blocked: .*continueAsNew works only when a workflow's function returns it.*arguments.ts:\d+`
	h.expect(t, "continue", map[string]string{"awaited": notReturned, "in a loop": notReturned, "after cleaning up": `"done"`})

	w := h.start(t, "async parse", `null`)
	if err := w.Query(t.Context(), "q", nil, nil); err == nil || !strings.Contains(err.Error(), "must not be async") {
		t.Errorf("a query whose parse is async: %v", err)
	}
	if err := w.Update(t.Context(), "u", 0, nil); err == nil || !strings.Contains(err.Error(), "returned false") {
		t.Errorf("an update whose validator returns false: %v", err)
	}
	must(t, w.Update(t.Context(), "u", 1, nil))
}

func (h misreadsHost) testLocales(t *testing.T) {
	wants := map[string]string{"no locale": `"Ii"`}
	for _, name := range []string{
		"toLocaleString", "toLocaleDateString", "toLocaleTimeString", "number", "bigint", "array", "typed array",
		"localeCompare", "toLocaleUpperCase", "toLocaleLowerCase",
	} {
		wants[name] = `"TypeError: .* needs Intl`
	}
	h.expect(t, "locale", wants)
}

func (h misreadsHost) testWarnings(t *testing.T) {
	for name, want := range map[string]string{
		"dead loop":    `unhandled rejection: Failure: the loop died \(reports.ts:\d+\)`,
		"hidden race":  `waits for the signal "n" are piling up.*\(reports.ts:\d+\)`,
		"not returned": `continueAsNew works only when .*\(reports.ts:\d+\)`,
		"handled late": "",
		"open race":    "",
		"pool":         "",
	} {
		t.Run(name, func(t *testing.T) {
			w := h.start(t, "report", fmt.Sprintf("%q", name))
			pollUntil(t, "the state", func() (reached bool) {
				must(t, w.Query(t.Context(), "reached", nil, &reached))
				return reached
			})
			if got := strings.Join(h.report(t, w).Warnings, "\n"); !regexp.MustCompile("^" + want + "$").MatchString(got) {
				t.Errorf("the warnings are %q, want a match of %s", got, want)
			}
		})
	}
	h.endsWith(t, h.start(t, "unhandled bug", `null`), `blocked: .*unhandled rejection.*Error: bad row`)
	h.endsWith(t, h.start(t, "last words", `null`), `null`)
	if !t.Failed() {
		for _, pattern := range []string{"unhandled rejection: Failure: the loop died", "are piling up", "unhandled rejection: Failure: at the very end"} {
			h.logged(t, pattern)
		}
	}
}

func (h misreadsHost) testSignals(t *testing.T) {
	w := h.start(t, "listener", `null`)
	count := func(value any) error { return w.Signal(t.Context(), "count", map[string]any{"count": value}) }
	must(t, count("early"))
	must(t, w.Signal(t.Context(), "misspelt", nil))
	must(t, w.Signal(t.Context(), "listen", nil))
	if err := count("late"); err == nil || !strings.Contains(err.Error(), `the field "count": expected a number`) {
		t.Errorf("a signal that does not fit its listener: %v", err)
	}
	must(t, count(1))
	must(t, count(2))
	r := h.report(t, w)
	if !reflect.DeepEqual(r.Unread, map[string]int{"count": 1, "misspelt": 1}) {
		t.Errorf("the unread signals are %v", r.Unread)
	}
	if len(r.Skipped) != 1 || r.Skipped[0].Name != "count" || r.Skipped[0].Count != 1 || !strings.Contains(r.Skipped[0].Reason, "expected a number") {
		t.Errorf("the skipped signals are %+v", r.Skipped)
	}
	must(t, w.Signal(t.Context(), "end", nil))
	h.endsWith(t, w, `\[1,2\]`)
}

// serveEncoded answers with the request's target, in the codings that the header X-Codings lists.
func serveEncoded(w http.ResponseWriter, r *http.Request) {
	if to := r.Header.Get("X-Redirect"); to != "" && r.URL.Path == "/from/here" {
		w.Header().Set("Location", to)
		w.WriteHeader(http.StatusFound)
		return
	}
	body := []byte(r.RequestURI)
	for coding := range strings.FieldsSeq(r.Header.Get("X-Codings")) {
		var packed bytes.Buffer
		var encoder io.WriteCloser = gzip.NewWriter(&packed)
		switch coding {
		case "deflate":
			encoder = zlib.NewWriter(&packed)
		case "br":
			encoder = brotli.NewWriter(&packed)
		case "raw":
			encoder, _ = flate.NewWriter(&packed, flate.DefaultCompression)
			coding = "deflate"
		}
		_, _ = encoder.Write(body)
		_ = encoder.Close()
		switch coding {
		case "cut":
			body, coding = packed.Bytes()[:packed.Len()-9], "gzip"
		case "unknown":
		default:
			body = packed.Bytes()
		}
		w.Header().Add("Content-Encoding", coding)
	}
	_, _ = w.Write(body)
}

func (h misreadsHost) testFetch(t *testing.T, base string) {
	asking := func(codings string) string {
		return `"init":{"headers":{"Accept-Encoding":"gzip, deflate, br","X-Codings":"` + codings + `"}}`
	}
	gives := func(text string) string { return regexp.QuoteMeta(`"` + text + `"`) }
	for _, c := range []struct{ name, url, rest, want string }{
		{"gzip", base + "/a", asking("gzip"), gives("gzip|/a")},
		{"deflate", base + "/a", asking("deflate"), gives("deflate|/a")},
		{"br", base + "/a", asking("br"), gives("br|/a")},
		{"raw deflate", base + "/a", asking("raw"), gives("deflate|/a")},
		{"two codings", base + "/a", asking("deflate gzip"), gives("deflate, gzip|/a")},
		{"unknown coding", base + "/a", asking("unknown"), gives("unknown|/a")},
		{"cut short", base + "/a", asking("cut"), `failed: http: decode the response's gzip`},
		{"too many codings", base + "/a", asking(strings.Repeat("gzip ", 6)), `failed: http: .*6 content encodings`},
		{"not asked for", base + "/a", `"init":{"headers":{"X-Codings":"deflate"}}`, gives("deflate|/a")},
		{"no body", base + "/a", `"init":{"method":"HEAD","headers":{"X-Codings":"gzip"}}`, gives("gzip|")},
		{"spaces and umlauts", base + "/grüne tür?q=süße 'tee'#part", "", gives("|/gr%C3%BCne%20t%C3%BCr?q=s%C3%BC%C3%9Fe%20%27tee%27")},
		{"encoded already", base + "/a%2Fb c?q=%20+😀", "", gives("|/a%2Fb%20c?q=%20+%F0%9F%98%80")},
		{"dots and blanks", " " + base + "/a/b/../c\\d/%2e/e/..\n", "", gives("|/a/c/d/")},
		{"lone percent sign", base + "/100%?q=5%", "", gives("|/100%25?q=5%")},
		{"redirect", base + "/from/here", `"init":{"headers":{"X-Redirect":"../to ü?a b"}}`, gives("|/to%20%C3%BC?a%20b")},
		{"password", strings.Replace(base, "//", "//me:pw@", 1), "", `failed: crashed: .*user or a password`},
		{"misspelt option", base, `"init":{"header":{}}`, `failed: crashed: .*has no option "header"`},
		{"redirect mode", base, `"init":{"redirect":"none"}`, `failed: crashed: .*redirect .*"manual"`},
		{"GET with a body", base, `"init":{"body":"x"}`, `failed: crashed: .*cannot have a body`},
		{"read twice", base, `"read":"twice"`, `failed: crashed: .*read already`},
		{"response as a result", base, `"read":"not"`, `failed: .*JSON has no Response`},
	} {
		t.Run(c.name, func(t *testing.T) {
			input := strings.TrimSuffix(fmt.Sprintf(`{"url":%q,%s`, c.url, c.rest), ",") + "}"
			h.endsWith(t, h.start(t, "fetch", input), c.want)
		})
	}
}
