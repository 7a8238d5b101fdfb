package host_test

import (
	"strings"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/sdk/client"
)

func TestRedriveThatFailsAgainAtOnceLosesNothing(t *testing.T) {
	staged(t, func(s *stage) {
		s.service.set("work", held)
		w := s.run("a", "start kid { call work }; receive in; require work-done; result kid; wait s")
		s.untilTrace(w, "started:kid")
		s.signal(w, "s", "approved")
		s.post(w, "in", "m1")
		s.untilFailed(w)
		s.service.set("work", working)
		s.untilStatus("kid", client.StatusCompleted)
		s.settle()
		for range 2 {
			s.redrive(w, client.FromStep(2))
			s.untilFailed(w)
		}
		events := s.eventTypes(w)
		s.equal("what the last successor holds", []int{strings.Count(events, "ChildRunCompleted"), strings.Count(events, "SignalReceived")}, []int{1, 1})
	})
}

func TestStepUnderAPassedDeadlineIsRedrivenFromWhereThatIsSet(t *testing.T) {
	staged(t, func(s *stage) {
		first := s.failAt("ship", "a", "within 1h { call ship }")
		later := s.failAt("ship", "b", "call charge; within 1h { call ship }")
		s.clock.skip(2 * time.Hour)
		for step, w := range []*client.Workflow{first, later} {
			s.refused(s.tryRedrive(w), "unsupported_history", "deadline", "--from-step")
			s.redrive(w, client.FromStep(int64(step+1)))
		}
		s.equal("results", []string{s.result(first), s.result(later)}, []string{"ship", "charge ship"})
		s.equal("calls", []int{len(s.service.keys("charge")), len(s.service.keys("ship"))}, []int{1, 4})
		s.equal("the successor, replayed", s.trace(later), "charge ship")
	})
}

func TestStepDoneAnewReplacesItsChild(t *testing.T) {
	s := newStage(t)
	w := s.failAt("ship", "a", "child kept { note k }; try { child kept { note x } }; child done { note d }; start open { stall }; call ship")
	s.redrive(w, client.FromStep(2))
	s.equal("result", s.result(w), "(k) !instance_already_started (d) started:open ship")
	s.equal("runs of the children", []int{len(s.runs(s.Workflow("kept"))), len(s.runs(s.Workflow("done")))}, []int{1, 2})
	s.equal("the open child's first run", s.runs(s.Workflow("open"))[0].Status, client.StatusTerminated)
}

func TestRedriveGivesNoUpdateThatItsValidatorWouldReject(t *testing.T) {
	s := newStage(t)
	s.service.set("pay", broken)
	w := s.run("a", "call load; await added; call pay")
	s.untilTrace(w, "load")
	_, err := s.tryUpdate(w, change{Check: "require load", Do: "note added"})
	s.check(err)
	s.untilFailed(w)
	s.service.set("pay", working)
	s.refused(s.tryRedrive(w, client.FromStep(1)), "unsupported_history", "the trace lacks load")
	s.redrive(w, client.FromStep(2))
	s.equal("result", s.result(w), "load added pay")
}

func TestUpdateThatARedriveFinishesShowsItsRealOutcome(t *testing.T) {
	s := newStage(t)
	s.service.set("slow", held)
	s.service.set("pay", broken)
	w := s.run("a", "wait go; call pay; stall")
	slow, id := change{Do: s.expand("call slow")}, client.RequestID("u1")
	_, err := w.StartUpdate(s.ctx, "do", slow, id)
	s.check(err)
	s.signal(w, "go", "go")
	s.untilFailed(w)
	_, err = s.tryUpdate(w, slow, id)
	s.refused(err, "update_failed", "redrive")

	s.service.set("pay", working)
	s.redrive(w)
	_, err = w.StartUpdate(s.ctx, "do", slow, id)
	s.check(err)
	s.service.set("slow", working)
	notes, err := s.tryUpdate(w, slow, id)
	s.check(err)
	s.equal("outcome", notes, "slow")
}

func TestChunksOfARedrivenStepLookLikeARetry(t *testing.T) {
	s := newStage(t)
	w := s.failAt("model", "a", "call model before=x")
	s.service.set("model", broken)
	s.redrive(w)
	s.untilFailed(w)
	s.service.set("model", working)
	s.redrive(w, client.FromStep(1))
	s.result(w)
	s.equal("chunks", s.follow(w, 0), "1/1/x 2/2/x 3/3/x")
	for chunk, err := range w.Follow(s.ctx, "out", 0) {
		s.check(err)
		s.equal("run", chunk.RunID, w.RunID)
	}
}

func TestRedriveWaitsForAChildThatIsStillCleaningUp(t *testing.T) {
	s := newStage(t)
	w := s.failAt("ship", "a", "start kid close=cancel { guard { wait tidy; await never } }; call ship")
	s.refused(s.tryRedrive(w), "unsupported_history", `"kid"`, "terminate")
	s.check(s.Workflow("kid").Terminate(s.ctx, ""))
	s.settle()
	s.redrive(w)
	s.equal("result", s.result(w), "started:kid ship")
}
