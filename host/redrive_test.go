package host_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/sdk/client"
)

// failAt starts a script, and waits until it has failed because that call is broken. Then it mends the call.
func (s *stage) failAt(call, id, script string) *client.Workflow {
	s.t.Helper()
	s.service.set(call, broken)
	w := s.run(id, script)
	s.untilFailed(w)
	s.service.set(call, working)
	return w
}

func TestRedriveRepeatsOnlyTheFailedStepWithItsKey(t *testing.T) {
	staged(t, func(s *stage) {
		w := s.failAt("ship", "a", "random; call charge; call ship; call notify")
		random := strings.Fields(s.trace(w))[0]
		s.equal("step", s.redrive(w), int64(2))
		s.equal("result", s.result(w), random+" charge ship notify")
		keys := s.service.keys("ship")
		s.equal("keys", []any{len(s.service.keys("charge")), keys}, []any{1, []string{keys[0], keys[0]}})
		runs := s.runs(w)
		s.equal("runs", []string{runs[0].Status, runs[1].Status}, []string{client.StatusFailed, client.StatusCompleted})
		s.equal("the failed run, asked again", s.traceOfRun("a", w.RunID), random+" charge")
		s.equal("the successor, replayed", s.trace(w), random+" charge ship notify")

		s.refused(s.tryRedrive(s.Workflow("a")), "run_not_failed")
		s.refused(s.tryRedrive(s.Workflow("a").Run(w.RunID)), "source_run_not_current")
		s.refused(s.tryRedrive(s.Workflow("nobody")), "instance_not_found")
	})
}

func TestRedriveKeepsWhatRanBesideTheFailedStep(t *testing.T) {
	staged(t, func(s *stage) {
		s.service.set("bad", broken)
		s.service.set("late", held)
		w := s.run("a", "call early; go { call late }; go { try { call bad }; fail }; join")
		s.untilTrace(w, "early !broken")
		s.service.set("late", working)
		s.untilFailed(w)
		s.service.set("bad", working)
		s.redrive(w)
		s.untilFailed(w)
		s.equal("trace", len(strings.Fields(s.trace(w))), 3)
		s.contains(s.trace(w), "early", "late", "bad")
		s.equal("calls", []int{len(s.service.keys("early")), len(s.service.keys("late")), len(s.service.keys("bad"))}, []int{1, 1, 2})
	})
}

func TestCompensatedSagaIsRedrivenOnlyFromANamedStep(t *testing.T) {
	staged(t, func(s *stage) {
		w := s.failAt("ship", "a", "call reserve; call charge; guard { call refund; call ship }")
		before := s.dump()
		s.refused(s.tryRedrive(w), "later_steps_had_effects", "--from-step")
		s.refused(s.tryRedrive(w, client.DryRun()), "later_steps_had_effects")
		s.refused(s.tryRedrive(w, client.FromStep(9)), "validation_failed", "from_step")
		s.equal("the database", s.dump(), before)
		s.equal("step", s.redrive(w, client.FromStep(2)), int64(2))
		s.equal("result", s.result(w), "reserve charge ship")
		keys := s.service.keys("charge")
		s.equal("calls", []int{len(s.service.keys("reserve")), len(keys)}, []int{1, 2})
		s.equal("a charge that was refunded has a new key", keys[0] != keys[1], true)
	})
}

func TestRedriveFromAStepPutsLaterMessagesBack(t *testing.T) {
	staged(t, func(s *stage) {
		s.run("sender", "send a in m1; send a in m2; send a in m3; send a in m4")
		s.settle()
		w := s.failAt("ship", "a", "receive in; call charge; take in 2; call ship; take in 9")
		before := s.dump()
		s.watched.take()
		s.equal("steps of dry runs", []int64{s.redrive(w, client.DryRun()), s.redrive(w, client.DryRun(), client.FromStep(2))}, []int64{4, 2})
		s.equal("changes of dry runs", s.watched.take().changes, 0)
		s.equal("the database after dry runs", s.dump(), before)
		s.equal("the failed run after dry runs", s.trace(w), "m1 charge [m2,m3]")

		s.service.set("charge", held)
		s.redrive(w, client.FromStep(2))
		s.hasMail("a", "pending", "m2", "m3", "m4")
		s.service.set("charge", working)
		s.equal("result", s.result(w), "m1 charge [m2,m3] ship [m4]")
	})
}

func TestRedrivenParentGetsItsChildrensResults(t *testing.T) {
	staged(t, func(s *stage) {
		w := s.failAt("ship", "a", "child before { call x }; start between close=abandon { wait s }; start after close=abandon { wait s };"+
			"call ship; result between; result after")
		s.signal(s.Workflow("between"), "s", "between")
		s.settle()
		s.redrive(w)
		s.signal(s.Workflow("after"), "s", "after")
		s.equal("result", s.result(w), "(x) started:between started:after ship (between) (after)")
		s.equal("calls of the finished child", len(s.service.keys("x")), 1)
	})
}

func TestRedriveStartsAFailedChildAgain(t *testing.T) {
	staged(t, func(s *stage) {
		w := s.failAt("ship", "a", "call charge; child kid { call ship }")
		s.redrive(w)
		s.equal("result", s.result(w), "charge (ship)")
		s.equal("runs of the child", len(s.runs(s.Workflow("kid"))), 2)
	})
}

func TestRedriveKeepsSignalsThatCameAfterTheFailedStep(t *testing.T) {
	staged(t, func(s *stage) {
		s.service.set("ship", broken)
		w := s.run("a", "guard { repeat 2 { wait s }; call ship }; repeat 2 { wait s }")
		s.until("the step has failed", func() bool { return strings.Contains(s.eventTypes(w), "ActivityFailed") })
		s.signal(w, "s", "first")
		s.signal(w, "s", "second")
		s.untilFailed(w)
		s.service.set("ship", working)
		s.redrive(w)
		s.equal("result", s.result(w), "ship first second")
	})
}

func TestRedriveResumesWhatOtherGoroutinesWaitedFor(t *testing.T) {
	staged(t, func(s *stage) {
		w := s.failAt("ship", "a", "go { sleep 1h; note woke }; go { receive in }; go { receive later }; call ship; join")
		s.post(w, "in", "m1")
		s.service.set("ship", held)
		s.redrive(w)
		s.untilTrace(w, "m1")
		s.post(w, "later", "m2")
		s.service.set("ship", working)
		s.untilTrace(w, "m1 m2 ship")
		s.clock.skip(time.Hour)
		s.equal("result", s.result(w), "m1 m2 ship woke")
	})
}

func TestRedriveRepeatsEveryStepThatFailedSideBySide(t *testing.T) {
	s := newStage(t)
	w := s.failAt("ship", "a", "repeat 3 { go { call ship } }; join")
	s.redrive(w)
	s.equal("result", s.result(w), "ship ship ship")
	s.equal("calls", len(s.service.keys("ship")), 6)
}

func TestRedriveStartsAgainTheChildrenThatTheFailureStopped(t *testing.T) {
	s := newStage(t)
	for _, policy := range []string{"cancel", "terminate"} {
		w := s.failAt("ship", "parent-"+policy, fmt.Sprintf("start %s close=%[1]s { wait s }; call ship; result %[1]s", policy))
		s.settle()
		s.redrive(w)
		s.untilStatus(policy, client.StatusRunning)
		s.signal(s.Workflow(policy), "s", "done")
		s.equal("result", s.result(w), "started:"+policy+" ship (done)")
	}
}

func TestRedriveKeepsUpdatesThatCameAfterTheFailedStep(t *testing.T) {
	s := newStage(t)
	s.service.set("ship", broken)
	w := s.run("a", "guard { await updated; call ship }; await updated")
	s.until("the step has failed", func() bool { return strings.Contains(s.eventTypes(w), "ActivityFailed") })
	_, err := w.StartUpdate(s.ctx, "do", change{Do: "note updated"})
	s.check(err)
	s.untilFailed(w)
	s.service.set("ship", working)
	s.redrive(w)
	s.equal("result", s.result(w), "updated ship")
}

func TestRunThatTimedOutIsRedrivenWithNewTime(t *testing.T) {
	s := newStage(t)
	w := s.start("script", s.expand("call charge; wait s"), client.RunTimeout(time.Hour), client.ExecutionTimeout(time.Hour))
	s.untilTrace(w, "charge")
	s.clock.skip(time.Hour)
	s.untilFailed(w)
	s.redrive(w)
	s.clock.skip(time.Minute)
	s.signal(w, "s", "done")
	s.equal("outcome", []any{s.result(w), len(s.service.keys("charge"))}, []any{"charge done", 1})
}
