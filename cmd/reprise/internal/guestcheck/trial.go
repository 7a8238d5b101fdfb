package guestcheck

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"strings"
	"time"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/cases"
	"github.com/reprise-engine/reprise/sdk/client"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/payload"
	"github.com/reprise-engine/reprise/wasm/replay"
)

// raw is JSON text.
type raw = json.RawMessage

// trial is one scenario on one host.
type trial struct {
	*cases.Trial
	*site
	ctx     context.Context
	name    string
	checker *replay.Checker
	started []*client.Workflow
}

func (s *site) run(ct *cases.Trial, sc scenario, checker *replay.Checker) {
	t := &trial{Trial: ct, site: s, ctx: ct.Context(), name: sc.name, checker: checker}
	defer t.explainWaits()
	sc.check(t)
	for _, w := range t.started {
		runs, err := w.Runs(t.ctx)
		t.must(err)
		for _, run := range runs {
			if report := checker.Check(t.ctx, t.export(w.Run(run.RunID))); report.Verdict != replay.Passed && run.Status != client.StatusBlocked {
				t.Errorf("%q does not replay: %s%+v", w.ID, report.Reason, report.Finding)
			}
		}
	}
}

// explainWaits says how the runs stand if the case has run out of time.
func (t *trial) explainWaits() {
	if t.ctx.Err() == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.ctx), time.Second)
	defer cancel()
	for _, w := range t.started {
		if d, err := w.Describe(ctx); err == nil {
			waits, _ := json.Marshal(d.WaitingOn) // It was decoded from JSON.
			t.Errorf("%q is %s, and waits on %s", w.ID, d.Status, waits)
		}
	}
}

func (t *trial) must(err error) {
	if blocked, ok := errors.AsType[*client.RunError](err); ok && blocked.Blocked != nil {
		t.Fatalf("%v\n%s", err, blocked.Blocked.Stack)
	} else if err != nil {
		t.Fatalf("%v", err)
	}
}

// same compares got with JSON text, as values.
func (t *trial) same(what string, got any, want string, args ...any) {
	text, isRaw := got.(raw)
	if !isRaw {
		var err error
		text, err = json.Marshal(got)
		t.must(err)
	}
	if len(args) > 0 {
		want = fmt.Sprintf(want, args...)
	}
	if !payload.Equal(history.JSONPayload(text), history.JSONPayload([]byte(want))) {
		t.Fatalf("%s is %.600s, and should be %.600s", what, text, want)
	}
}

func (t *trial) has(what, text string, want *regexp.Regexp) {
	if !want.MatchString(text) {
		t.Fatalf("%s is %.600q, which does not match %s", what, text, want)
	}
}

func (t *trial) refused(what string, err error, reason string) *client.Error {
	refusal, ok := errors.AsType[*client.Error](err)
	if !ok || refusal.Reason != reason {
		t.Fatalf("%s should be refused as %s, but its error is: %v", what, reason, err)
	}
	return refusal
}

func (t *trial) until(holds func() bool) {
	for !holds() {
		t.must(t.ctx.Err())
		time.Sleep(2 * time.Millisecond)
	}
}

func (t *trial) start(workflowType string, input any) *client.Workflow {
	w, err := t.Start(t.ctx, workflowType, client.Args{input}, client.ID(fmt.Sprint(t.name, "/", len(t.started))))
	t.must(err)
	t.started = append(t.started, t.Workflow(w.ID))
	return t.Workflow(w.ID)
}

func (t *trial) signal(w *client.Workflow, name string, input any) {
	t.must(w.Signal(t.ctx, name, input))
}

func (t *trial) query(w *client.Workflow, name string, input any) (answer raw) {
	t.must(w.Query(t.ctx, name, input, &answer))
	return answer
}

func (t *trial) result(w *client.Workflow) (result raw) {
	t.must(w.Result(t.ctx, &result))
	return result
}

// ending waits for a run that is to end without a result.
func (t *trial) ending(w *client.Workflow, status string) *client.RunError {
	err := w.Result(t.ctx, nil)
	ending, ok := errors.AsType[*client.RunError](err)
	if !ok || ending.Status != status {
		t.must(err)
		t.Fatalf("%q has completed, and should be %s", w.ID, status)
	}
	return ending
}

func all[T any](t *trial, items iter.Seq2[T, error]) (list []T) {
	for item, err := range items {
		t.must(err)
		list = append(list, item)
	}
	return list
}

func (t *trial) export(w *client.Workflow) *history.Export {
	var file bytes.Buffer
	t.must(w.Export(t.ctx, &file, client.ExportOptions{NoModule: true}))
	return all(t, history.ReadExports(&file))[0]
}

// hasHistory checks the types of the events after the start.
func (t *trial) hasHistory(w *client.Workflow, want string) {
	var types []string
	for _, event := range all(t, w.History(t.ctx)) {
		types = append(types, event.Type)
	}
	if _, got, _ := strings.Cut(strings.Join(types, " "), "WorkflowStarted "); got != want {
		t.Fatalf("the history of %q is\n%s\nand should be\n%s", w.ID, got, want)
	}
}

// finds checks that a query lists w alone, and with those attributes.
func (t *trial) finds(query string, w *client.Workflow, attributes string) {
	runs := all(t, t.List(t.ctx, client.Filter{Query: query}))
	if len(runs) != 1 || runs[0].WorkflowID != w.ID {
		t.Fatalf("%s lists %d runs, and should list just %q", query, len(runs), w.ID)
	}
	t.same("the object of search attributes", runs[0].SearchAttributes, attributes)
}

func (t *trial) firstChunk(w *client.Workflow) raw {
	for chunk, err := range w.Follow(t.ctx, "out", 0) {
		t.must(err)
		return chunk.Payload
	}
	t.Fatalf("%q has ended with nothing on its stream", w.ID)
	return nil
}
