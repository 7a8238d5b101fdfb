package host_test

import (
	"fmt"
	"testing"

	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/sdk/client"
)

// TestLimits takes each limit to its edge and past it. With -full the limits are the defaults.
func TestLimits(t *testing.T) {
	t.Parallel()
	t.Run("name", testNameLimit)
	// At a small setting, the others ask nothing of a store that the rest of the suite does not.
	if onMainStore() || *full {
		t.Run("payload-bytes", testPayloadLimit)
		t.Run("payload-depth", testDepthLimit)
		t.Run("request", testRequestLimit)
		t.Run("module", testModuleLimit)
		t.Run("long-poll", testLongPollLimit)
		t.Run("guest-memory", testMemoryLimit)
		t.Run("fuel", testFuelLimit)
		t.Run("commands", testCommandLimit)
		t.Run("command-bytes", testCommandBytesLimit)
		t.Run("commands-of-a-worker", testCommandLimitsOfAWorker)
		t.Run("open-steps", testOpenStepLimit)
		t.Run("history-events", testHistoryEventLimit)
		t.Run("history-bytes", testHistoryBytesLimit)
		t.Run("pending-signals", testPendingSignalLimit)
		t.Run("pending-messages", testPendingMessageLimit)
		t.Run("cache", testCacheLimit)
		t.Run("cache-of-a-growing-guest", testCacheCountsGrowth)
	}
}

// limit is a setting, with the value that it has in a test.
type limit struct {
	flag  string
	value int
	// set gives a host that value.
	set option
}

// limitOf checks a setting's default, and returns it at the quick value. With -full the host is left to its default.
func limitOf(t *testing.T, flag string, quick, byDefault int) limit {
	t.Helper()
	resolved, err := host.Limits{}.Resolve()
	if got := *settingIn(&resolved, flag); err != nil || got != int64(byDefault) {
		t.Fatalf("the default of --%s is %d, want %d (error: %v)", flag, got, byDefault, err)
	}
	l := limit{flag: flag, value: sized(quick, byDefault)}
	l.set = l.at(sized(quick, 0))
	return l
}

func settingIn(limits *host.Limits, flag string) *int64 {
	for _, setting := range limits.Settings() {
		if setting.Name == flag {
			return setting.Value
		}
	}
	panic("there is no setting " + flag)
}

// at gives a host another value.
func (l limit) at(value int) option {
	return func(c *host.Config) { *settingIn(&c.Limits, l.flag) = int64(value) }
}

// named is how a refusal names the limit and its setting.
func (l limit) named() string { return fmt.Sprintf("the limit is %d (--%s)", l.value, l.flag) }

// blockedBy waits for a run to be blocked, and checks that another run still works.
func (s *stage) blockedBy(w *client.Workflow, kind string, reason ...string) {
	s.t.Helper()
	s.equal("status", s.describe(w).Status, client.StatusBlocked)
	blocked := s.describe(w).Blocked
	s.contains(blocked.Reason, reason...)
	s.equal("the kind of block", blocked.Kind, kind)
	s.equal("another run", resultOf[int](s.node, s.start("sequence", 2)), 4)
}

// resume does what an operator would for a run that a limit has blocked.
func (s *stage) resume(w *client.Workflow, raised option) {
	s.t.Helper()
	s.restart(raised)
	upgraded, err := s.Workflow(w.ID).Upgrade(s.ctx, s.describe(w).Module, client.UpgradeOptions{})
	s.check(err)
	s.equal(fmt.Sprint("the outcome, with ", upgraded.Mismatch), upgraded.Outcome, client.OutcomeUpgraded)
	s.equal("whether it is blocked again", upgraded.BlockedAgain, false)
}

// countEffects counts a run's side effects, without holding its whole history.
func (s *stage) countEffects(w *client.Workflow) (count int) {
	s.t.Helper()
	for event, err := range s.Workflow(w.ID).History(s.ctx) {
		if s.check(err); event.Type == "SideEffectRecorded" {
			count++
		}
	}
	return count
}
