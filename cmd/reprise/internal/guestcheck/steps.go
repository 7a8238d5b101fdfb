package guestcheck

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/sdk/client"
	"github.com/reprise-engine/reprise/wasm/history"
)

// awkward has what JSON libraries and string types get wrong.
const awkward = `{"text":"naïve 日本語 😀 e\u0301 \u0000\u2028 \"\\/<&>","__proto__":{"":[[],{},null,true,-0.5,1e-7]},"ключ":[{"a":[{"b":"\ud83d\ude00"}]}]}`

var fileAndLine = regexp.MustCompile(`\.\w+:\d+`)

var stepScenarios = []scenario{
	{"values", func(t *trial) {
		for _, value := range []string{awkward, `null`, `[]`, `[1,[2]]`, `""`, `"` + padding + `"`} {
			w := t.start("echo", raw(value))
			t.same("the result", t.result(w), value)
			t.hasHistory(w, "ActivityScheduled ActivityCompleted WorkflowCompleted")
		}
	}},
	{"64-bit integers", func(t *trial) {
		const integers = `[9007199254740993,{"least":-9223372036854775808,"most":9223372036854775807},"9007199254740993"]`
		t.same("the result", t.result(t.start("echo", raw(integers))), integers)
	}},
	{"an input that does not fit", func(t *trial) {
		t.same("the result", t.result(t.start("typed", raw(`{"count":3}`))), `3`)
		_, err := t.Start(t.ctx, "typed", raw(`{"count":"three"}`))
		t.has("the refusal", t.refused("the start", err, "invalid_workflow_arguments").Message, regexp.MustCompile(`(?i)count`))
	}},
	{"retries", func(t *trial) {
		w := t.start("retry", 3)
		t.same("the result", t.result(w), `3`)
		t.hasHistory(w, "ActivityScheduled ActivityRetryScheduled ActivityRetryScheduled ActivityCompleted WorkflowCompleted")
		t.same("the last error", t.result(t.start("retry", 4)), `"flaky: attempt 3"`)
	}},
	{"parallel activities", func(t *trial) {
		w := t.start("parallel", 20)
		t.same("the sum", t.result(w), `190`)
		t.hasHistory(w, strings.Repeat("ActivityScheduled ", 20)+strings.Repeat("ActivityCompleted ", 20)+"WorkflowCompleted")
	}},
	{"a remote activity", func(t *trial) {
		t.same("the result", t.result(t.start("remote", raw(awkward))), "["+awkward+"]")
		t.outside.broken.Store(`"break"`, true)
		w := t.start("remote", "break")
		failure := t.ending(w, client.StatusFailed).Failure
		t.same("the failure", []any{failure.Type, failure.Message, failure.Details}, `["broken","it is broken",{"code":7}]`)
		events := t.export(w).Events
		t.same("the step that the failure names", events[len(events)-1].Error.Step, `1`)
	}},
	{"what an activity reaches", func(t *trial) {
		w := t.start("reach", t.outside.web.URL)
		result := t.result(w)
		want, err := json.Marshal(map[string]any{"status": 201, "body": "POST ping " + t.export(w).RunID + "-1 " + padding, "env": greeting, "secret": secret})
		t.must(err)
		t.same("the result", result, string(want))
		t.same("the chunk", t.firstChunk(w), `"chunk"`)
	}},
	{"a sleep", func(t *trial) {
		w := t.start("sleep", 30)
		result := t.result(w)
		t.hasHistory(w, "TimerFired WorkflowCompleted")
		events := t.export(w).Events
		started, fired := events[1], events[2]
		// A clock in whole milliseconds is off by less than one.
		var slept int64
		t.must(json.Unmarshal(result, &slept))
		if due, passed := fired.DueAt-started.Time, fired.Time-started.Time; due <= 29_000 || due > 31_000 || slept < 30 || max(slept*1000-passed, passed-slept*1000) >= 1000 {
			t.Fatalf("a sleep of 30 ms was due after %d µs and fired after %d µs, and the clock showed %d ms", due, passed, slept)
		}
	}},
	{"time and chance", func(t *trial) {
		w, other := t.start("random", nil), t.start("random", nil)
		drawn := t.query(w, "drawn", nil)
		t.same("the number at a second query", t.query(w, "drawn", nil), string(drawn))
		t.signal(w, "go", "")
		var numbers []raw
		t.must(json.Unmarshal(t.result(w), &numbers))
		t.same("the number in the result", numbers[0], string(drawn))
		if string(numbers[1]) == string(drawn) || string(t.query(other, "drawn", nil)) == string(drawn) {
			t.Fatalf("%s was drawn twice: numbers must come from the host, and not from a generator that was seeded at the module's start", drawn)
		}
		log, err := w.Logs(t.ctx)
		if t.must(err); len(log.Lines) != 1 || !strings.Contains(log.Lines[0].Text, "drew") {
			t.Fatalf("the log is %v, and should be one line with the word drew", log.Lines)
		}
	}},
	{"a patch and a side effect", func(t *trial) {
		w := t.start("patched", nil)
		t.same("the result", t.result(w), `[true,"effect"]`)
		t.hasHistory(w, "VersionMarkerRecorded SideEffectRecorded WorkflowCompleted")
		older := t.export(w)
		older.Events[3].Payload, older.Events[4].Payload = history.JSONPayload(raw(`"recorded"`)), history.JSONPayload(raw(`[false,"recorded"]`))
		older.Events = slices.Delete(older.Events, 2, 3)
		if finding := t.checker.Check(t.ctx, older).Finding; finding != nil {
			t.Fatalf("in a history with no patch and another side effect, the code gives %s", finding.Code)
		}
	}},
	{"search attributes", func(t *trial) {
		const first = `{"Stage":"naïve 日本語","Total":120,"Tags":["a","b"],"Rush":true,"Ref":9007199254740993}`
		w := t.start("tagged", raw(`[`+first+`,{"Stage":"done","Rush":null}]`))
		t.start("tagged", raw(`[{"Stage":"other","Total":5},{}]`))
		t.finds(`Stage = "naïve 日本語"`, w, first)
		t.finds(`Total >= 100 AND Tags = "b" AND Rush = true`, w, first)
		t.signal(w, "go", "")
		t.result(w)
		t.hasHistory(w, "SearchAttributesUpserted SignalReceived SearchAttributesUpserted WorkflowCompleted")
		t.finds(`Stage = "done"`, w, `{"Stage":"done","Total":120,"Tags":["a","b"],"Ref":9007199254740993}`)
		for _, stale := range []string{`Stage = "naïve 日本語"`, `Rush = true`} {
			t.same("the number of runs with "+stale, len(all(t, t.List(t.ctx, client.Filter{Query: stale}))), `0`)
		}
	}},
	{"a mismatch names its line", func(t *trial) {
		w := t.start("sequence", 1)
		t.signal(w, "go", "went")
		t.same("the result", t.result(w), `[1,"went",2]`)
		changed := t.export(w)
		changed.Events[2].Name = "other"
		finding := t.checker.Check(t.ctx, changed).Finding
		if finding == nil {
			t.Fatalf("a history with another activity replays")
		}
		t.has("the mismatch's location", finding.Location, fileAndLine)
	}},
	{"a panic blocks the run", func(t *trial) {
		w := t.start("crash", nil)
		t.signal(w, "go", "")
		blocked := t.ending(w, client.StatusBlocked).Blocked
		t.has("the reason", blocked.Reason, regexp.MustCompile(`on purpose`))
		t.has("the reason with its stack", blocked.Reason+"\n"+blocked.Stack, fileAndLine)
	}},
}
