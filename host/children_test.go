package host_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/sdk/client"
)

func TestParentGetsItsChildsOutcome(t *testing.T) {
	staged(t, func(s *stage) {
		for i, c := range []struct{ script, want string }{
			{"child { call x }; child { child { note deep } }", "(x) ((deep))"},
			{"start kid { wait s }; signal kid s hello; result kid", "started:kid (hello)"},
			{"try { child { fail } }", "!scripted"},
			{"try { child type=missing {} }; try { start never type=missing {} }", "!unknown_workflow_type !unknown_workflow_type"},
			{"try { child type=typed { text } }", "!invalid_input"},
			{"child { note first; continue { call x; continue { note last } } }", "(last)"},
			{"start stopped { guard { call clean; serve } }; cancel stopped; try { result stopped }", "started:stopped !cancelled"},
		} {
			s.equal(c.script, s.result(s.run(fmt.Sprint("parent", i), c.script)), c.want)
		}
		s.equal("the cancelled child", s.trace(s.Workflow("stopped")), "clean")

		w := s.run("waiting", "try { child terminated { serve } }; try { child slow timeout=1h { serve } }")
		s.untilStatus("terminated", client.StatusRunning)
		s.check(s.Workflow("terminated").Terminate(s.ctx, ""))
		s.untilStatus("slow", client.StatusRunning)
		s.clock.skip(time.Hour)
		s.equal("result", s.result(w), "!terminated !timeout")
	})
}

func TestClosingParentAppliesEachChildsPolicy(t *testing.T) {
	staged(t, func(s *stage) {
		for i, ending := range []string{"return", "fail", "continue {}", "terminate"} {
			var script string
			for _, policy := range []string{"abandon", "cancel", "terminate"} {
				// A child that has continued as new is still the child.
				script += fmt.Sprintf("start %s%d close=%[1]s { continue-at-once { serve } };", policy, i)
			}
			w := s.run(fmt.Sprint("parent", i), script+"serve")
			s.untilTrace(w, fmt.Sprintf("started:abandon%d started:cancel%[1]d started:terminate%[1]d", i))
			if ending == "terminate" {
				s.check(w.Terminate(s.ctx, ""))
			} else {
				s.do(w, ending)
			}
			s.settle()
			for policy, status := range map[string]string{"abandon": client.StatusRunning, "cancel": client.StatusCancelled, "terminate": client.StatusTerminated} {
				s.equal(policy+" after "+ending, s.describe(s.Workflow(fmt.Sprint(policy, i))).Status, status)
			}
		}
	})
}

func TestCancellingAParentCancelsTheChildThatItAwaits(t *testing.T) {
	staged(t, func(s *stage) {
		w := s.run("parent", "child kid { guard { call clean; serve } }")
		s.untilStatus("kid", client.StatusRunning)
		s.check(w.Cancel(s.ctx, ""))
		s.equal("the parent", s.failureOf(w).Status, client.StatusCancelled)
		s.equal("the child", []string{s.describe(s.Workflow("kid")).Status, s.trace(s.Workflow("kid"))}, []string{client.StatusCancelled, "clean"})
	})
}

func TestEachPolicyForATakenID(t *testing.T) {
	s := newStage(t)
	for policy, startsAfter := range map[string]string{
		"fail": "", "reuse-closed": "return fail", "reuse-failed": "fail", "terminate-existing": "serve return fail",
	} {
		for _, first := range []string{"serve", "return", "fail"} {
			id, starts := policy+"-"+first, strings.Contains(startsAfter, first)
			s.run(id, first)
			s.run(id+"-child", first)
			status, _ := s.raw("POST", "/workflows", fmt.Sprintf(`{"workflow_type":"script","workflow_id":%q,"duplicate_policy":%q}`, id, policy))
			asChild := s.result(s.run(id+"-parent", fmt.Sprintf("try { child %s-child taken=%s { note new } }", id, policy)))
			if starts {
				s.equal(id, []any{status, asChild}, []any{201, "(new)"})
			} else {
				s.equal(id, []any{status, asChild}, []any{409, "!instance_already_started"})
			}
		}
	}
	s.equal("the replaced run", s.runs(s.Workflow("terminate-existing-serve"))[0].Status, client.StatusTerminated)
}
