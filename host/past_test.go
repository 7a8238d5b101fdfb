package host_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/sdk/client"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/replay"
)

func (s *stage) export(w *client.Workflow) (run *history.Export, text string) {
	s.t.Helper()
	var file bytes.Buffer
	s.check(s.Workflow(w.ID).Export(s.ctx, &file, client.ExportOptions{NoModule: true}))
	text = file.String()
	for x, err := range history.ReadExports(&file) {
		s.check(err)
		run = x
	}
	return run, text
}

func (s *stage) checker(edition int) *replay.Checker {
	s.t.Helper()
	checker, err := replay.NewChecker(s.ctx, replay.Config{Module: s.editionBytes(edition), CacheDir: compileCache, KeepLog: true})
	s.check(err)
	s.t.Cleanup(func() { s.check(checker.Close()) })
	return checker
}

func TestAQueryAsOfEachEventIsTheSameOnTheServerAndFromAnExport(t *testing.T) {
	s := newStage(t)
	s.service.set("ship", broken)
	w := s.run("w", "note begun; wait go; call charge; log charged; receive in; call ship; serve")
	s.post(w, "in", "first", "second")
	s.signal(w, "go", "went")
	s.untilFailed(w)
	s.service.set("ship", working)
	s.redrive(w)
	s.untilTrace(w, "begun went charge first ship")

	run, _ := s.export(w)
	checker := s.checker(1)
	report := checker.Check(s.ctx, run)
	s.equal("the report", []any{report.Verdict, len(report.Log), report.Log[0].Text}, []any{replay.Passed, 1, "charged"})
	var traces []string
	for _, event := range s.events(w)[1:] {
		var trace string
		s.check(s.Workflow("w").QueryAt(s.ctx, event.Sequence, "trace", nil, &trace))
		offline, err := checker.Query(s.ctx, run, replay.Question{Name: "trace", At: event.Sequence})
		s.check(err)
		s.equal("the answer from the export", s.text(offline), trace)
		if len(traces) == 0 || trace != traces[len(traces)-1] {
			traces = append(traces, trace)
		}
	}
	s.equal("traces", traces, []string{"begun", "begun went", "begun went charge first", "begun went charge first ship"})

	peek := replay.Question{Name: "do", Arguments: json.RawMessage(`["peek in 5"]`)}
	pending, err := checker.Query(s.ctx, run, peek)
	s.check(err)
	s.equal("the inbox in the export", s.text(pending), "[second]")
	peek.At = 2
	_, err = checker.Query(s.ctx, run, peek)
	s.equal("a peek into the past", errors.Is(err, replay.ErrNoInbox), true)
	s.refused(s.Workflow("w").QueryAt(s.ctx, 2, "do", "peek in 5", nil), "query_rejected", "inbox")
	s.refused(s.Workflow("w").QueryAt(s.ctx, 99, "trace", nil, nil), "validation_failed", fmt.Sprint("1 to ", len(run.Events)))
}

func TestAnUpdatesDryRunTellsWhatItWouldDoAndChangesNothing(t *testing.T) {
	staged(t, func(s *stage) {
		w := s.run("w", "serve")
		s.post(w, "in", "letter")
		run, _ := s.export(w)
		checker, before := s.checker(1), s.dump()
		for script, want := range map[string]string{
			"receive in; send sink out hi": `would_complete "letter" MessagesReceived MessageSent`,
			"call charge":                  `would_wait  ActivityScheduled`,
			"note x; fail":                 `would_fail `,
		} {
			c := change{Do: s.expand(script)}
			online, err := w.DryRunUpdate(s.ctx, "do", c)
			s.check(err)
			arguments, err := json.Marshal([]change{c})
			s.check(err)
			offline, err := checker.DryRun(s.ctx, run, replay.Question{Name: "do", Arguments: arguments})
			s.check(err)
			got := []string{online.Outcome + " " + string(online.Result), offline.Outcome + " " + string(offline.Result)}
			for i, command := range online.Commands {
				got[0], got[1] = got[0]+" "+command.Type, got[1]+" "+string(offline.Commands[i].Type)
			}
			s.equal(script, got, []string{want, want})
		}
		_, err := w.DryRunUpdate(s.ctx, "do", change{Check: "fail"})
		s.refused(err, "update_validator_rejected")
		_, err = w.DryRunUpdate(s.ctx, "do", change{Do: "receive in; misbehave panic"})
		s.refused(err, "run_blocked", "would block", "the order has no items")

		s.equal("the database", s.dump(), before)
		s.equal("calls", len(s.service.keys("charge")), 0)
		s.equal("the real update", s.update(w, "receive in"), "letter")
		s.equal("trace", s.trace(w), "letter")
	})
}

func TestAnExportReproducesWhatBlockedItsRunAndHoldsNoSetting(t *testing.T) {
	s := newStage(t)
	s.check(s.SetSecret(s.ctx, "key", []byte("hunter2")))
	s.deploy(guestModule, client.DeployOptions{
		Secrets: []string{"key"}, Env: map[string]string{"PASSWORD": "hunter3"}, DropSettings: true,
	})
	w := s.run("w", "receive in; edition 1 { misbehave panic }; serve")
	s.post(w, "in", "poison")
	s.untilStatus("w", client.StatusBlocked)

	run, text := s.export(w)
	s.equal("a setting is in it", strings.Contains(text, "hunter"), false)
	report := s.checker(1).Check(s.ctx, run)
	s.equal("verdict", report.Verdict, replay.Failed)
	s.contains(report.Finding.Code+" "+report.Finding.Location, "the order has no items", "faults.go:")
	s.equal("the verdict on mended code", s.checker(2).Check(s.ctx, run).Verdict, replay.Passed)
}
