package host_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/host"
)

func TestConcurrentSignalsThroughSeveralHostsArriveOnce(t *testing.T) {
	const signals = 500
	a := newNode(t)
	hosts := []*node{a, a.startHost(), a.startHost(evictAlways)}
	w := a.start("collect", nil)
	a.inParallel(signals, 16, func(i int) error { return hosts[i%3].Workflow(w.ID).Signal(a.ctx, "add", i) })
	a.signal(w, "add", -1)
	got := resultOf[[]int](a, w)
	a.equal("signals", len(got), signals)
	a.equal("distinct signals", len(slices.Compact(slices.Sorted(slices.Values(got)))), signals)
}

func TestCommitsWhoseRepliesAreLostActOnce(t *testing.T) {
	connection := &faultyStore{}
	// Under a cap, each activity has a commit of its own.
	n := newNode(t, connection.wrap, func(c *host.Config) { c.Limits.Activities = 8 })
	connection.loseReplies.Store(true)
	w := n.start("collect", nil)
	for _, body := range []string{`{"input":[1]}`, `{"input":[2]}`, `{"input":[-1]}`} {
		status, _ := n.raw(http.MethodPost, "/workflows/"+w.ID+"/signal/add", body)
		n.equal("status", status, http.StatusAccepted)
	}
	n.equal("signals", resultOf[[]int](n, w), []int{1, 2})
	n.equal("activities", resultOf[int](n, n.start("sequence", 5)), 32)
}

func TestOutageIsNoResult(t *testing.T) {
	connection, g := &faultyStore{}, newGate(t)
	n := newNode(t, connection.wrap, func(c *host.Config) { c.Lease = time.Hour })
	w := n.startAtGate(g, "get")
	connection.down.Store(true)
	close(g.open)
	status, _ := n.raw(http.MethodPost, "/workflows", `{"workflow_type":"sequence"}`)
	n.equal("status of a start", status, http.StatusServiceUnavailable)
	status, health := n.raw(http.MethodGet, "/health", "")
	n.equal("health", []any{status, health["message"]}, []any{http.StatusServiceUnavailable, "the store is unavailable"})

	connection.down.Store(false)
	n.equal("result", resultOf[report](n, w).Text, "request 1")
	n.equal("runs", n.runCount(), 1)
}

func TestLostHostsAttemptIsMadeAgainAndNotCounted(t *testing.T) {
	connection, g := &faultyStore{}, newGate(t)
	lost := newNode(t, connection.wrap)
	w := lost.startAtGate(g, "get")
	connection.down.Store(true)
	heir := lost.startHost()
	heir.clock.skip(host.DefaultLease)
	heir.until("the other host takes over", func() bool { return g.arrived.Load() == 2 })
	close(g.open)
	got := resultOf[report](heir, w)
	heir.equal("outcome", []any{got.Attempt, got.Text}, []any{1, "request 2"})

	// The lost host comes back with an outcome of its own.
	connection.down.Store(false)
	lost.equal("another run", resultOf[report](lost, lost.start("errand", errand{Do: []string{"beat"}})).Text, "beat")
	lost.stop()
	heir.equal("outcomes recorded", strings.Count(heir.eventTypes(w), "ActivityCompleted"), 1)
}

func TestTerminateElsewhereStopsTheAttempt(t *testing.T) {
	g := newGate(t)
	a := newNode(t)
	w := a.startAtGate(g, "get")
	a.check(a.startHost().Workflow(w.ID).Terminate(a.ctx, "tidying up"))
	failure := a.failureOf(w)
	a.equal("status and reason", []string{failure.Status, failure.Failure.Message}, []string{"terminated", "tidying up"})
	a.clock.skip(host.DefaultLease / 2)
	a.until("the attempt is stopped", func() bool { return g.abandoned.Load() == 1 })
}

func TestShutdownFinishesOrHandsBackItsAttempts(t *testing.T) {
	longLease := func(c *host.Config) { c.Lease = year }
	g := newGate(t)
	hasty := newNode(t, longLease)
	w := hasty.startAtGate(g, "get")
	hasty.stop()

	patient := hasty.startHost(longLease, func(c *host.Config) { c.Grace = time.Hour })
	patient.until("the attempt is made again", func() bool { return g.arrived.Load() == 2 })
	go patient.stop()
	// A wait for the result is answered once the shutdown has begun.
	status, _ := patient.raw(http.MethodGet, "/workflows/"+w.ID+"/result?wait_seconds=60", "")
	patient.equal("status", status, http.StatusAccepted)
	close(g.open)
	patient.stop()

	last := patient.startHost(withoutDueTasks)
	last.equal("result", resultOf[report](last, w).Text, "request 2")
}

func TestProgressOutlivesItsHost(t *testing.T) {
	t.Run("handed back", func(t *testing.T) {
		g := newGate(t)
		first := newNode(t, func(c *host.Config) { c.Lease = year })
		w := first.startAtGate(g, "beat-then-get")
		first.stop()
		close(g.open)
		first.equal("progress", resultOf[report](first.startHost(), w).LastHeartbeat, 42)
	})
	t.Run("lost after a renewal", func(t *testing.T) {
		connection, g := &faultyStore{}, newGate(t)
		lost := newNode(t, connection.wrap, func(c *host.Config) { c.Lease = time.Hour })
		w := lost.startAtGate(g, "beat-then-get")
		before := lost.stat("commits")
		lost.clock.skip(30 * time.Minute)
		lost.until("the lease is renewed", func() bool { return lost.stat("commits") > before })
		connection.down.Store(true)
		heir := lost.startHost()
		heir.clock.skip(2 * time.Hour)
		heir.until("the other host takes over", func() bool { return g.arrived.Load() == 2 })
		close(g.open)
		heir.equal("progress", resultOf[report](heir, w).LastHeartbeat, 42)
	})
}
