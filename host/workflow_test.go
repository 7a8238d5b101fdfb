package host_test

import (
	"strings"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/sdk/client"
)

const (
	day  = 24 * time.Hour
	year = 365 * day
)

func TestReplayComputesWhatTheLiveRunDid(t *testing.T) {
	cachedAndEvicted(t, func(t *testing.T, n *node) {
		first, second := resultOf[[]string](n, n.start("dice", 8)), resultOf[[]string](n, n.start("dice", 8))
		n.equal("rounds", len(first), 8)
		if a, b := strings.Fields(first[0])[1], strings.Fields(second[0])[1]; a == b {
			t.Fatalf("two runs drew the same random numbers: %s", a)
		}
		n.equal("whether anything was replayed", n.stat("replayed_events") > 0, strings.HasSuffix(t.Name(), "evicted"))
	})
}

func TestParallelActivitiesBeyondTheHostsSlots(t *testing.T) {
	n := newNode(t, func(c *host.Config) { c.Limits.Activities, c.Limits.FanOutActivities = 4, 4 })
	n.equal("sum", resultOf[int](n, n.start("parallel", 200)), 199*200)
}

func TestSignalsArriveInOrderAndLogOnce(t *testing.T) {
	cachedAndEvicted(t, func(t *testing.T, n *node) {
		w := n.start("collect", nil)
		for _, input := range []any{1, 2, 3, -1} {
			n.signal(w, "add", input)
		}
		n.equal("result", resultOf[[]int](n, w), []int{1, 2, 3})
		n.equal("log lines for the first signal", strings.Count(n.log.String(), "collected 1"), 1)
		n.refused(w.Signal(n.ctx, "add", 4), "run_not_active", "completed")
		n.refused(n.Workflow("nobody").Signal(n.ctx, "add", 4), "instance_not_found")
	})
}

func TestRepeatedSignalActsOnce(t *testing.T) {
	n := newNode(t)
	w := n.start("collect", nil)
	n.inParallel(20, 10, func(int) error { return w.Signal(n.ctx, "add", 1, client.RequestID("once")) })
	n.refused(w.Signal(n.ctx, "add", 2, client.RequestID("once")), "request_id_conflict")
	n.inParallel(20, 10, func(int) error { return w.Signal(n.ctx, "add", -1, client.RequestID("end")) })
	n.equal("result", resultOf[[]int](n, w), []int{1})
}

func TestUnreadSignalsAreBounded(t *testing.T) {
	n := newNode(t, func(c *host.Config) { c.Limits.PendingInputs = 3 })
	w := n.start("collect", nil)
	for i := range 10 {
		n.signal(w, "add", i)
	}
	for range 3 {
		n.signal(w, "ignored", nil)
	}
	status, reply := n.raw("POST", "/workflows/"+w.ID+"/signal/ignored", "")
	n.equal("status", status, 429)
	n.contains(reply["message"].(string), "3 signals", "--max-pending-inputs")
}

func TestTimerOutlivesItsHost(t *testing.T) {
	first := newNode(t)
	w := first.start("approval", nil)
	wait := first.describe(w).WaitingOn[0]
	first.equal("wait", wait.Kind, "timer")
	first.equal("days to go", wait.FireAt.Sub(first.clock.Now()).Round(day), 30*day)
	first.stop()

	second := first.startHost()
	second.clock.skip(29 * day)
	second.equal("status", second.describe(w).Status, "running")
	second.clock.skip(day)
	second.equal("result", resultOf[string](second, w), "expired")
}

func TestDueTimerGoesBeforeALaterSignal(t *testing.T) {
	n := newNode(t)
	late, inTime := n.start("approval", nil), n.start("approval", nil)
	n.signal(inTime, "approve", "Ann")
	n.stop()
	// This host's clock is ahead, and it does not sweep.
	n = n.startHost(func(c *host.Config) { c.SetClock(stalledClock{n.clock.Now().Add(31 * day)}) }, withoutDueTasks)
	n.refused(n.Workflow(late.ID).Signal(n.ctx, "approve", "Bob"), "run_not_active")
	n.equal("late", resultOf[string](n, late), "expired")
	n.equal("in time", resultOf[string](n, inTime), "approved by Ann")
}

type stalledClock struct{ now time.Time }

func (c stalledClock) Now() time.Time              { return c.now }
func (stalledClock) At(time.Time) <-chan time.Time { return nil }

func TestExtremeSleeps(t *testing.T) {
	n := newNode(t)
	n.equal("years slept for a negative time", resultOf[float64](n, n.start("sleep", []float64{-200, 0})), 0.0)

	// A time.Duration holds 292 years, and the clock's nanoseconds end in 2262.
	centuries, beyondTheClock := n.start("sleep", []float64{150, 150}), n.start("sleep", []float64{290})
	n.clock.skip(150 * year)
	n.until("the first sleep ends", func() bool { return strings.Contains(n.eventTypes(centuries), "TimerFired") })
	for _, w := range []*client.Workflow{centuries, beyondTheClock} {
		description := n.describe(w)
		n.equal("status", description.Status, "running")
		n.equal("year of the wake-up", description.WaitingOn[0].FireAt.Year(), 2262)
	}
}
