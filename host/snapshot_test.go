package host_test

import (
	"strings"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/sdk/client"
)

func snapshotEvery(events int64) option {
	return func(c *host.Config) { c.Limits.SnapshotEvents = events }
}

func (c *cluster) snapshotParts() []store.Record {
	c.t.Helper()
	parts, err := c.store.Records(c.ctx, store.RecordQuery{Namespace: "default", Kind: "snapshot"})
	c.check(err)
	return parts
}

func TestARunWakesFromItsSnapshotWithAllThatItWaitedFor(t *testing.T) {
	s := newStage(t, snapshotEvery(50))
	s.service.set("flaky", broken)
	w := s.run("w", "random; go { call flaky attempts=2 }; go { sleep 2h; note woke }; go { receive in }; go { child kid { wait go } }; serve")
	s.until("a retry is pending", func() bool { return strings.Contains(s.eventTypes(w), "ActivityRetryScheduled") })
	update, err := w.StartUpdate(s.ctx, "do", change{Do: "await woke; note updated"})
	s.check(err)
	s.untilStatus("kid", client.StatusRunning)
	s.settle()
	s.do(w, "repeat 60 { publish out x }")
	s.until("a snapshot is saved", func() bool { return len(s.snapshotParts()) > 0 })
	s.do(w, "note after")
	trace, described := s.trace(w), s.describe(w)

	s.restart()
	s.equal("trace", s.trace(w), trace)
	s.equal("snapshots restored, and events replayed", []int{s.stat("restored_snapshots"), s.stat("replayed_events")}, []int{1, 1})
	s.equal("description", s.describe(w), described)

	s.service.set("flaky", working)
	s.clock.skip(time.Hour)
	s.untilTrace(w, trace+" flaky")
	s.post(w, "in", "letter")
	s.signal(s.Workflow("kid"), "go", "grown")
	s.untilTrace(w, trace+" flaky letter (grown)")
	s.clock.skip(time.Hour)
	notes, err := s.tryUpdate(w, change{Do: "await woke; note updated"}, client.RequestID(update.ID))
	s.check(err)
	s.equal("the update's result", notes, "updated")

	s.do(w, "continue { serve }")
	s.equal("parts left by the last run", len(s.snapshotParts()), 0)
}
