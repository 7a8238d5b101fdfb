package host_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/sdk/client"
)

func TestCancelledRunCleansUpFirst(t *testing.T) {
	staged(t, func(s *stage) {
		s.service.set("charge", held)
		s.service.set("refund", held)
		w := s.run("a", "guard { call refund; call charge }")
		s.untilCalled("charge", 1)
		s.check(w.Cancel(s.ctx, "changed my mind"))
		s.untilCalled("refund", 1)
		s.check(w.Cancel(s.ctx, "again"))
		s.equal("status during the clean-up", s.describe(w).Status, client.StatusRunning)
		s.service.set("refund", working)
		s.equal("outcome", []string{s.failureOf(w).Status, s.trace(w)}, []string{client.StatusCancelled, "refund"})
		s.refused(w.Cancel(s.ctx, ""), "run_not_active")

		stubborn := s.run("b", "try { sleep 1h }")
		s.check(stubborn.Cancel(s.ctx, ""))
		s.equal("a run that handles its cancellation", s.result(stubborn), "!cancelled")
	})
}

func TestWaitsCancelledAtOnceEndInTheSameOrderInReplay(t *testing.T) {
	s := newStage(t)
	s.service.set("slow", held)
	var script string
	for i, wait := range slices.Repeat([]string{"sleep 1h", "receive in", "await never", "wait never", "call slow", "child { serve }"}, 3) {
		script += fmt.Sprintf("go { try %d { %s } };", i, wait)
	}
	w := s.run("a", script+"join")
	s.untilCalled("slow", 3)
	s.check(w.Cancel(s.ctx, ""))
	live := s.result(w)
	s.equal("cancelled waits", strings.Count(live, "!cancelled"), 18)
	s.restart()
	s.equal("the replay", s.trace(w), live)
}

func TestRunAndExecutionTimeouts(t *testing.T) {
	s := newStage(t)
	for _, kind := range []string{"run", "execution"} {
		body := fmt.Sprintf(`{"workflow_type":"script","workflow_id":%q,"input":["serve"],"%[1]s_timeout_seconds":3600}`, kind)
		s.answers(http.MethodPost, "/workflows", body, 201, nil)
	}
	s.clock.skip(40 * time.Minute)
	s.do(s.Workflow("run"), "continue { serve }")
	s.do(s.Workflow("execution"), "continue { serve }")
	s.clock.skip(40 * time.Minute)
	s.contains(s.failureOf(s.Workflow("execution")).Failure.Message, "execution time-out of 1h")
	s.do(s.Workflow("run"), "misbehave panic")
	s.clock.skip(40 * time.Minute)
	s.untilStatus("run", client.StatusFailed)
	s.contains(s.failureOf(s.Workflow("run")).Failure.Message, "run time-out of 1h")
	s.equal("tasks left", s.taskCount(), 0)
}

func TestAwaitEndsOnceItsConditionHolds(t *testing.T) {
	staged(t, func(s *stage) {
		w := s.run("a", "go { serve }; go { await first; note second }; await second; note third")
		s.do(w, "note other")
		s.equal("status", s.describe(w).Status, client.StatusRunning)
		s.do(w, "note first")
		s.equal("result", s.result(w), "other first second third")
	})
}

func TestSignalsKeepTheirOrderAcrossContinueAsNew(t *testing.T) {
	staged(t, func(s *stage) {
		const count = 30
		// Each run reads two signals and passes them on, with a wait in which more arrive.
		script := "return"
		for range count / 2 {
			script = "repeat 2 { wait s; pass sink in }; call x; continue { " + script + " }"
		}
		w := s.run("a", script)
		var want []string
		for i := range count {
			want = append(want, fmt.Sprint(i))
			s.signal(w, "s", want[i])
		}
		s.result(w)
		s.settle()
		s.hasMail("sink", "pending", want...)
	})
}

func TestContinueAsNewWaitsForUpdateHandlers(t *testing.T) {
	s := newStage(t)
	w, c := s.run("a", "wait go; continue { note next }"), change{Do: "wait finish"}
	_, err := w.StartUpdate(s.ctx, "do", c, client.RequestID("u"))
	s.check(err)
	s.signal(w, "go", "go")
	s.equal("runs", len(s.runs(w)), 1)
	s.signal(w, "finish", "finished")
	result, err := s.tryUpdate(w, c, client.RequestID("u"))
	s.check(err)
	s.equal("results", []string{result, s.result(w)}, []string{"finished", "next"})
}

func TestEveryWriteActsOnceForARequestID(t *testing.T) {
	s := newStage(t)
	s.service.set("ship", broken)
	s.untilFailed(s.run("failed", "call ship; serve"))
	s.service.set("ship", working)
	s.run("a", "serve")
	s.run("b", "serve")
	const start = `"start":{"workflow_type":"script","input":["note started"]},`
	for _, c := range []struct{ path, fields, other string }{
		{"", `"workflow_type":"script","workflow_id":"c","duplicate_policy":"reuse-closed",`, `"input":["note other"],`},
		{"/a/signal/do", ``, `"input":["note other"],`},
		{"/a/message-streams/in/messages", ``, `"input":["other"],`},
		{"/a/update/do", ``, `"input":[{"Do":"note other"}],`},
		{"/d/signal/do", start, `"input":["note other"],`},
		{"/e/message-streams/in/messages", start, `"input":["other"],`},
		{"/a/cancel", ``, `"reason":"other",`},
		{"/b/terminate", ``, `"reason":"other",`},
		{"/failed/redrive", ``, `"from_step":1,`},
	} {
		body := "{" + c.fields + `"request_id":"r"}`
		status, first := s.raw(http.MethodPost, "/workflows"+c.path, body)
		s.equal(fmt.Sprint(c.path, first), status/100, 2)
		s.until("no task is left", func() bool { return s.taskCount() == 0 })
		before := s.dump()
		s.answers(http.MethodPost, "/workflows"+c.path, body, status, first)
		s.answers(http.MethodPost, "/workflows"+c.path, "{"+c.other+body[1:], 409, map[string]any{"reason": "request_id_conflict"})
		s.equal("the database after repeating "+c.path, s.dump(), before)
	}
}

func TestRunsOfAnIDArePaged(t *testing.T) {
	s := newStage(t)
	for range 3 {
		s.start("typed", nil, client.ID("a"), client.IfIDTaken("reuse-closed"))
	}
	var pages []string
	for token, more := "", true; more; {
		reply := s.answers(http.MethodGet, "/workflows/a/runs?page_size=2&next_page_token="+url.QueryEscape(token), "", http.StatusOK, nil)
		for _, run := range reply["runs"].([]any) {
			pages = append(pages, fmt.Sprint(run.(object)["run_number"], run.(object)["is_current_run"]))
		}
		pages = append(pages, "end")
		token, more = reply["next_page_token"].(string)
	}
	s.equal("pages", pages, []string{"1 false", "2 false", "end", "3 true", "end"})
}
