package host_test

import (
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/sdk/client"
)

// commitsOf counts those of one run, from its start to its end.
func commitsOf[T any](n *node, workflowType string, input any) (w *client.Workflow, result T, commits int) {
	before := n.stat("commits")
	w = n.start(workflowType, input)
	result = resultOf[T](n, w)
	// A result can be read from the store before its turn has been counted. A description waits for that.
	n.equal("status", n.describe(w).Status, "completed")
	return w, result, n.stat("commits") - before
}

func TestActivitiesWithoutEffectsShareTheirTurnsCommit(t *testing.T) {
	for name, c := range map[string]struct {
		configure option
		commits   int
	}{
		"by default":               {func(*host.Config) {}, 1},
		"but not on a capped host": {func(c *host.Config) { c.Limits.Activities = 8 }, 4},
	} {
		t.Run(name, func(t *testing.T) {
			n := newNode(t, c.configure)
			w, result, commits := commitsOf[int](n, "sequence", 3)
			n.equal("result and commits", []int{result, commits}, []int{8, c.commits})
			n.equal("history", n.eventTypes(w),
				"StartAccepted WorkflowStarted "+strings.Repeat("ActivityScheduled ActivityCompleted ", 3)+"WorkflowCompleted")
		})
	}
}

func TestActivityUnderALimitDoesNotRunAhead(t *testing.T) {
	n := newNode(t)
	n.check(n.LimitActivity(n.ctx, "double", 1))
	_, result, commits := commitsOf[int](n, "sequence", 3)
	n.equal("result, and whether each step had a commit", []any{result, commits >= 4}, []any{8, true})
}

func TestTurnRunsAheadOnlySoFar(t *testing.T) {
	n := newNode(t)
	_, _, commits := commitsOf[int](n, "sequence", 1000)
	n.equal("whether 1,000 steps took several commits, but few", commits >= 4 && commits < 100, true)
	_, sum, commits := commitsOf[int](n, "parallel", 1000)
	n.equal("the sum of a fan-out", sum, 999*1000)
	n.equal("whether it took several commits", commits >= 4, true)
}

func TestAttemptThatStopsAtItsEffectMakesItOnceAndAfterTheCommit(t *testing.T) {
	n, g := newNode(t), newGate(t)
	w := n.startAtGate(g, "get")
	n.equal("history while the request is out", n.eventTypes(w), "StartAccepted WorkflowStarted ActivityScheduled")
	close(g.open)
	got := resultOf[report](n, w)
	n.equal("attempt, reply and requests", []any{got.Attempt, got.Text, g.arrived.Load()}, []any{1, "request 1", int64(1)})
}

func TestWhatAttemptsLeaveAheadIsBounded(t *testing.T) {
	n := newNode(t)
	before := n.stat("commits")
	w := n.start("crowd", errand{Do: []string{"long"}})
	resultOf[any](n, w)
	n.equal("whether 100 results of 20 KB took more than one commit", n.describe(w).Status == "completed" && n.stat("commits")-before > 1, true)
}

func TestFailureAheadIsRetriedAsATask(t *testing.T) {
	staged(t, func(s *stage) {
		w := s.run("w", "work a fails=1 pause=1ms")
		s.equal("result", s.result(w), "a")
		s.contains(s.eventTypes(w), "ActivityScheduled ActivityRetryScheduled ActivityCompleted")
	})
}

func TestTurnRunsAheadAcrossContinueAsNew(t *testing.T) {
	s := newStage(t)
	_, result, commits := commitsOf[string](s.node, "script", "work a; continue { work b; work c }")
	s.equal("result and commits", []any{result, commits}, []any{"b c", 1})
}
