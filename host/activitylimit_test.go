package host_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/sdk/client"
)

func (n *node) untilAtGate(admitted, waiting int64) {
	n.t.Helper()
	n.until(fmt.Sprint(admitted, " are admitted and ", waiting, " wait"), func() bool {
		limits, err := n.ActivityLimits(n.ctx)
		n.check(err)
		return limits[0].Admitted == admitted && limits[0].Waiting == waiting
	})
}

func TestLimitHoldsBackAFanOutOnAllHosts(t *testing.T) {
	s := newStage(t)
	second := s.startHost()
	s.check(s.LimitActivity(s.ctx, "call", 3))
	s.service.set("bank", held)
	const script = "repeat 5 { go { call bank } }; join"
	runs := []*client.Workflow{s.run("a", script), second.start("script", s.expand(script), client.ID("b"))}
	for released := range 4 {
		s.service.release("bank", released)
		s.untilCalled("bank", released+3)
		s.untilAtGate(3, int64(7-released))
		s.equal("calls", len(s.service.keys("bank")), released+3)
	}
	s.check(second.LimitActivity(s.ctx, "call", 5))
	s.untilAtGate(5, 2)
	s.check(s.LiftActivityLimit(s.ctx, "call"))
	s.untilCalled("bank", 10)
	s.service.set("bank", working)
	for _, w := range runs {
		s.equal("result", strings.Count(s.result(w), "bank"), 5)
	}
	s.equal("calls", len(s.service.keys("bank")), 10)
	s.refused(s.LiftActivityLimit(s.ctx, "call"), "limit_not_found")
}

func TestLimitHoldsForWorkersAndForWhatIsQueuedAlready(t *testing.T) {
	n := newCluster(t).startHost()
	w := n.rawWorker("w", "q")
	n.must(w.register(object{"supported_workflow_types": []string{"order"}, "supported_activity_types": []string{"ship"}}))
	n.must(w.startRun("order", "a"))
	ship := object{"type": "schedule_activity", "activity_type": "ship"}
	n.must(w.decide(n.leased(w.poll(workflowTasks)), ship, ship, ship))
	n.check(n.LimitActivity(n.ctx, "ship", 1))
	for waiting := int64(2); waiting >= 0; waiting-- {
		task := n.leased(w.poll(activityTasks))
		n.untilAtGate(1, waiting)
		n.equal("a second task", w.poll(activityTasks, object{"timeout_seconds": 0}).task(), rawTask(nil))
		n.must(w.report(task, "complete", object{"result": sealed("1")}))
	}
}

func TestRetryNowEndsThePause(t *testing.T) {
	staged(t, func(s *stage) {
		s.service.set("a", broken)
		s.service.set("b", broken)
		w := s.run("w", "go { call a attempts=3 }; go { call b attempts=3 }; join")
		s.until("both pause", func() bool { return strings.Count(s.eventTypes(w), "ActivityRetryScheduled") == 2 })
		s.service.set("a", working)
		s.service.set("b", working)
		retry := func(step, want int64) {
			retried, err := w.RetryNow(s.ctx, step, client.RequestID(fmt.Sprint(step)))
			s.check(err)
			s.equal("retried", retried, want)
		}
		retry(2, 1)
		s.untilTrace(w, "b")
		retry(2, 1)
		_, err := w.RetryNow(s.ctx, 2)
		s.refused(err, "nothing_to_retry")
		s.equal("calls of a", len(s.service.keys("a")), 1)
		retry(0, 1)
		s.equal("result", s.result(w), "b a")
	})
}
