package host_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/host/internal/limits"
	"github.com/reprise-engine/reprise/plugins/memory"
	"github.com/reprise-engine/reprise/plugins/sqlite"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/payload"
)

// fuzzHost is a test bed on SQLite. Its worlds keep inputs apart, and run no task unless asked to.
type fuzzHost struct {
	*host.Host
	worlds int
	close  func()
}

var fuzzLimits, _ = limits.Limits{LongPollMillis: 1, PayloadBytes: 4 << 10}.Resolve()

func newFuzzHost(f *testing.F) *fuzzHost {
	h := &fuzzHost{close: func() {}}
	f.Cleanup(func() { h.close() })
	return h
}

// addFuzzSeed adds none to the suite's runs on other stores, which would only repeat them.
func addFuzzSeed(f *testing.F, input ...any) {
	if onMainStore() {
		f.Add(input...)
	}
}

func (h *fuzzHost) replace(w *fuzzWorld) {
	h.close()
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "reprise-fuzz")
	w.check(err)
	s, err := sqlite.Open(ctx, "sqlite:"+filepath.Join(dir, "reprise.db"))
	w.check(err)
	b, err := memory.Open(ctx, "memory")
	w.check(err)
	h.Host, err = host.New(ctx, host.Config{
		Store: s, Broker: b, TestBed: true, Token: rootToken, SecretKey: make([]byte, host.SecretKeyBytes),
		Limits: host.Limits(fuzzLimits), Logger: slog.New(slog.DiscardHandler),
	})
	w.check(err)
	h.close = func() { _, _, _, _ = h.Close(), b.Close(), s.Close(), os.RemoveAll(dir) }
}

// fuzzWorld fails its test on any reply that blames the host.
type fuzzWorld struct {
	cluster
	api       http.Handler
	headers   http.Header
	namespace string
	now       int64
	// update is the ID of one that waits for a worker.
	update string
}

func (h *fuzzHost) newWorld(t *testing.T) *fuzzWorld {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	w := &fuzzWorld{cluster: cluster{t: t, ctx: ctx}, now: time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC).UnixMicro()}
	// A bed keeps every row and module.
	if h.worlds%200 == 0 {
		h.replace(w)
	}
	h.worlds++
	w.api, w.headers = h.Host, http.Header{"Authorization": {"Bearer " + rootToken}, "X-Durable-Workflow-Protocol-Version": {"1.20"}}
	return w
}

// open makes the world's namespace, with a module that the host has.
func (w *fuzzWorld) open(module string) {
	opened := w.must(w.send("POST /test/open", fmt.Sprintf(`{"version":1,"now":%d,"modules":[%q]}`, w.now, module)))
	w.namespace = opened["namespace"].(string)
	w.t.Cleanup(func() { w.checkLog(w.must(w.send("POST /test/close", ""))) })
}

func (w *fuzzWorld) checkLog(reply object) {
	lines, _ := reply["log"].([]any)
	for _, line := range lines {
		if strings.Contains(line.(string), "] could not ") && strings.Contains(line.(string), " error=") {
			w.t.Errorf("the host logged: %.1000s", line)
		}
	}
}

func (w *fuzzWorld) record(ctx context.Context, route, body string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(route, " ")
	request, response := httptest.NewRequestWithContext(ctx, method, "/api"+path, strings.NewReader(body)), httptest.NewRecorder()
	// A bed takes modules only in its default namespace.
	if request.Header = w.headers.Clone(); route != "POST /modules" {
		request.Header.Set("X-Namespace", w.namespace)
	}
	w.api.ServeHTTP(response, request)
	return response
}

// send takes a route as "METHOD /path", below /api.
func (w *fuzzWorld) send(route, body string) rawReply {
	w.t.Helper()
	response := w.record(w.ctx, route, body)
	r, decoder := rawReply{status: response.Code}, json.NewDecoder(response.Body)
	decoder.UseNumber()
	if r.err = decoder.Decode(&r.body); r.err != nil || r.status >= 500 || r.status >= 400 && (r.body["reason"] == nil || r.body["message"] == nil) {
		w.t.Fatalf("%s %.1000q: got %s", route, body, r)
	}
	return r
}

// work does the next few tasks.
func (w *fuzzWorld) work() {
	for done := 0; done < 5 && w.performNext(); done++ {
	}
}

// performNext moves the clock to the first task that needs no worker and does it, if there is one.
func (w *fuzzWorld) performNext() bool {
	state := w.must(w.send("POST /test/state", ""))
	w.checkLog(state)
	var next object
	var nextAt int64
	for _, listed := range state["tasks"].([]any) {
		task := listed.(object)
		if at, _ := task["due_at"].(json.Number).Int64(); task["remote"] == nil && (next == nil || at < nextAt) {
			next, nextAt = task, at
		}
	}
	if next == nil {
		return false
	}
	w.now = max(w.now, nextAt)
	w.must(w.send("POST /test/clock", fmt.Sprintf(`{"now":%d}`, w.now)))
	id, _ := json.Marshal(object{"id": next["id"]})
	w.send("POST /test/perform", string(id))
	return true
}

// readRun reads all that is shown of the workflow "w", and returns its export if it has one.
func (w *fuzzWorld) readRun() *history.Export {
	for _, view := range []string{"", "/history", "/result?wait_seconds=0", "/messages", "/message-streams"} {
		w.send("GET /workflows/w"+view, "")
	}
	w.must(w.send("GET /workflows", ""))
	exported := w.record(w.ctx, "GET /workflows/w/history/export", "")
	if exported.Code == http.StatusNotFound {
		return nil
	}
	var run *history.Export
	for x, err := range history.ReadExports(exported.Body) {
		w.check(err)
		run = x
	}
	for i := range run.Events {
		w.checkLimits(&run.Events[i], run.Module == "")
	}
	return run
}

// checkLimits fails if an event holds what a limit should have kept out, or has not counted.
func (w *fuzzWorld) checkLimits(e *history.Event, onWorker bool) {
	stored, err := e.Encode()
	value, valueErr := payload.JSON(e.Payload)
	faults := []error{err, valueErr, fuzzLimits.CheckOptionalName("the target", e.Target), fuzzLimits.CheckOptionalName("the queue", e.Queue)}
	if !onWorker { // There the name may be a condition's key.
		faults = append(faults, fuzzLimits.CheckOptionalName("the name", e.Name))
	}
	if !e.Type.ReadsInbox() {
		faults = append(faults, fuzzLimits.CheckArguments("the payload", value))
	}
	if e.Error != nil {
		faults = append(faults, fuzzLimits.CheckError("the error", e.Error))
	}
	const longestEscape = len(`\u0000`)
	if size := int(e.Size()); e.Start == nil && len(stored) > longestEscape*size+int(fuzzLimits.PayloadBytes) {
		faults = append(faults, fmt.Errorf("it takes %d bytes, and counts as %d", len(stored), size))
	}
	if err := errors.Join(faults...); err != nil {
		w.t.Fatalf("event %d, a %s: %v", e.Seq, e.Type, err)
	}
}

// awkwardValues are those that a fuzzer of bytes would seldom make without breaking the JSON around them.
var awkwardValues = []string{
	`null`, `true`, `0`, `1`, `2`, `-1`, `0.5`, `1e-9`, `1e12`, `1e308`, `1e999`, `9223372036854775807`, `-9223372036854775808`, `9223372036854775808`,
	`9223372036854`, `9223372036854775`, `""`, `" "`, `"w"`, `"n"`, `"\u0000"`, `"\ud800"`, "\"\xff\"", `"%d"`, `"0001-01-01T00:00:00Z"`, `"9999-12-31T23:59:59-23:59"`,
	`[]`, `{}`, `[null]`, `[[]]`, `[{}]`, `[""]`, `{"":null}`, `[1e999]`, `{"a":1e999}`, "[\"\xff\"]", "{\"\xff\":\"\\ud800\"}", `{"codec":"avro","blob":"wwHioz3/VYAiNwA="}`,
	`"` + strings.Repeat("x", 255) + `"`, `"` + strings.Repeat("é", 600) + `"`, `["` + strings.Repeat("x", 1100) + `"]`, `{"` + strings.Repeat("x", 1100) + `":1}`,
	`"` + strings.Repeat("x", 20_000) + `"`, nestedList(128), nestedList(200), nestedList(9996), nestedList(9999), nestedList(10_000), `{"a":` + nestedList(9997) + `}`,
}

func nestedList(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

// withAwkwardValues takes each pair of edits for the number of a JSON value in text, and one to put in its place.
func withAwkwardValues(text string, edits []byte) string {
	for edits = edits[:min(len(edits), 8)]; len(edits) >= 2; edits = edits[2:] {
		var starts []int
		for i := 1; i < len(text); i++ {
			if strings.IndexByte(":|", text[i-1]) >= 0 || text[i-1] == '[' && text[i] != '[' {
				starts = append(starts, i)
			}
		}
		if starts == nil {
			break
		}
		at := starts[int(edits[0])%len(starts)]
		var old json.RawMessage
		if json.NewDecoder(strings.NewReader(text[at:])).Decode(&old) == nil {
			text = text[:at] + strings.Replace(text[at:], string(bytes.TrimSpace(old)), awkwardValues[int(edits[1])%len(awkwardValues)], 1)
		}
	}
	return text
}
