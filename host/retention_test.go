package host_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/sdk/client"
)

const retention = 24 * time.Hour

func (n *node) retain(d time.Duration) {
	n.t.Helper()
	_, err := n.UpdateNamespace(n.ctx, "default", client.NamespaceSettings{Retention: &d})
	n.check(err)
}

// sweepUntil hurries the clock from one sweep to the next.
func (n *node) sweepUntil(what string, holds func() bool) {
	n.t.Helper()
	n.until(what, func() bool {
		time.Sleep(10 * time.Millisecond)
		n.clock.skip(10 * time.Second)
		return holds()
	})
}

func (n *node) untilOnly(ids string) {
	n.t.Helper()
	n.sweepUntil("the runs are "+ids, func() bool { return len(n.found(client.Filter{})) <= len(ids) })
	n.equal("runs", n.found(client.Filter{}), ids)
}

func snapshotOften(c *host.Config) { c.Limits.SnapshotEvents = 5 }

func TestStoreStopsGrowingUnderRetention(t *testing.T) {
	s := newStage(t, snapshotOften)
	s.retain(retention)
	entity := s.run("entity", "serve")
	var first int
	for round := range 4 {
		s.inParallel(6, 3, func(i int) error {
			id := fmt.Sprint("w", round, "-", i)
			script := "child " + id + "-kid { send " + id + " in hello }; receive in; call x before=chunk; repeat 6 { publish out x; sleep 1ms }; continue { wait go }"
			w, err := s.Start(s.ctx, "script", s.expand(script), client.ID(id), client.SearchAttributes(object{"Round": round}))
			if err == nil {
				_, err = s.tryUpdate(w, change{Do: "note updated"})
			}
			if err == nil {
				_, err = s.Workflow(id).Send(s.ctx, "unread", "x", client.Key("k"))
			}
			if err == nil {
				err = s.Workflow(id).Signal(s.ctx, "go", "")
			}
			if err != nil {
				return err
			}
			return w.Result(s.ctx, nil)
		})
		s.post(entity, "in", "a", "b")
		s.update(entity, "note updated")
		s.do(entity, "receive in; receive in; publish out x; sleep 1ms; continue { serve }")
		s.until("it has continued", func() bool { return len(s.runs(entity)) == 2 })
		s.settle()
		s.clock.skip(retention)
		s.untilOnly("entity")
		if round == 0 {
			first = len(s.dump())
		}
		if rows := s.dump(); len(rows) > first {
			t.Fatalf("round %d leaves %d rows, and the first left %d:\n%.200q", round, len(rows), first, rows)
		}
	}
	s.equal("expired runs", s.stat("expired_runs"), 4*(6*3+1))
	s.equal("messages of a run that is gone", s.messageCount("w0-0"), 0)
}

func TestRetentionKeepsWhatIsNeeded(t *testing.T) {
	s := newStage(t)
	s.result(s.run("old", ""))
	s.service.set("bank", broken)
	redriven := s.run("redriven", "call first; call bank; wait go")
	s.untilFailed(redriven)
	s.service.set("bank", working)
	s.redrive(redriven)
	open := s.run("open", "child kid { note done }; wait go; receive in")
	s.post(open, "in", "pending")
	s.untilTrace(open, "(done)")
	late := s.run("late", "wait go")
	s.settle()

	// Retention is off by default.
	s.clock.skip(100 * retention)
	s.signal(late, "go", "")
	s.equal("expired runs", s.stat("expired_runs"), 0)
	s.retain(retention)
	s.untilOnly("redriven redriven open late")

	s.restart()
	for w, want := range map[*client.Workflow]string{redriven: "first bank went", open: "(done) went pending"} {
		s.signal(w, "go", "went")
		s.equal("result", s.result(w), want)
	}
	s.equal("calls", len(s.service.keys("first")), 1)
	s.clock.skip(retention)
	s.untilOnly("")
}
