package host_test

import (
	"regexp"
	"runtime"
	"testing"

	"github.com/reprise-engine/reprise/host"
)

func TestFaultyCodeBlocksOnlyItsOwnRun(t *testing.T) {
	n := newNode(t, func(c *host.Config) {
		c.Limits.FuelMillis, c.Limits.GuestMemoryBytes, c.Limits.Commands = 1000, 64<<20, 100
	})
	for how, want := range map[string]struct{ kind, reason string }{
		"loop":     {"fuel", "--max-fuel-ms"},
		"recurse":  {"stack", "stack"},
		"allocate": {"memory", "--max-guest-memory-bytes"},
		"panic":    {"panic", "the order has no items"},
		"huge":     {"limit", "--max-payload-bytes"},
		"flood":    {"limit", "--max-commands"},
	} {
		w := n.start("misbehave", how)
		n.signal(w, "go", nil)
		blocked := n.failureOf(w).Blocked
		n.equal(how, blocked.Kind, want.kind)
		n.contains(blocked.Reason, want.reason)
		if how == "panic" && !regexp.MustCompile(`faults\.go:\d+`).MatchString(blocked.Stack) {
			t.Fatalf("the stack has no file and line:\n%s", blocked.Stack)
		}
		n.equal("status", n.describe(w).Status, "blocked")
		n.equal("another run", resultOf[int](n, n.start("sequence", 2)), 4)

		n.signal(w, "later", nil)
		n.check(w.Terminate(n.ctx, ""))
		n.equal("history", n.eventTypes(w),
			"StartAccepted WorkflowStarted SignalReceived WorkflowBlocked SignalReceived TerminateRequested WorkflowTerminated")
	}
}

func TestOtherRunsAndTheCollectorGoOnWhileAGuestLoops(t *testing.T) {
	// It runs alone, or its guest would spin for as long as the other tests' garbage takes to collect.
	parallelTests.Store(t, true)
	n := newNode(t, func(c *host.Config) { c.Limits.FuelMillis = 1 << 40 })
	looping := n.start("misbehave", "loop")
	answered := make(chan error, 1)
	go func() { answered <- looping.Signal(t.Context(), "go", nil) }()
	for range 10 {
		n.equal("another run", resultOf[int](n, n.start("sequence", 2)), 4)
		runtime.GC()
	}
	select {
	case err := <-answered:
		t.Fatalf("the loop ended: %v", err)
	default:
	}
}

func TestRunThatNoLongerReplaysIsBlockedAndKeepsItsInput(t *testing.T) {
	n := newNode(t)
	w := n.start("collect", nil)
	n.signal(w, "add", 1)
	n.stop()
	n.rewriteEvent(w.RunID, 3, `"type":"SignalReceived"`, `"type":"ActivityScheduled","cause":2,"step":1`)

	n = n.startHost()
	n.signal(w, "add", 2)
	blocked := n.failureOf(w).Blocked
	n.equal("kind", blocked.Kind, "mismatch")
	n.contains(blocked.Reason, `history has ActivityScheduled "add" (step 1)`, "no further command")
	n.equal("history", n.eventTypes(w), "StartAccepted WorkflowStarted ActivityScheduled WorkflowBlocked SignalReceived")
}

func TestHostWithALowerLimitBlocksNothing(t *testing.T) {
	generous := newNode(t)
	w := generous.start("busy", 5_000_000)
	generous.signal(w, "work", nil)
	strict := generous.startHost(func(c *host.Config) { c.Limits.FuelMillis = 10 })
	status, reply := strict.raw("POST", "/workflows/"+w.ID+"/signal/other", "")
	strict.equal("status of the request", status, 503)
	strict.contains(reply["message"].(string), "--max-fuel-ms")
	generous.equal("status of the run", generous.describe(w).Status, "running")
}
