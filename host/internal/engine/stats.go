package engine

import (
	"sync/atomic"

	"github.com/reprise-engine/reprise/host/internal/telemetry"
)

// Stats counts what an engine has done since it started, and what it holds.
type Stats struct {
	// Commits counts changes that were applied: turns, claims and lease renewals.
	Commits int64
	// Conflicts counts turns that lost a guard and were done again.
	Conflicts      int64
	ReplayedEvents int64
	// RestoredSnapshots counts the times that a run was loaded from one.
	RestoredSnapshots int64
	// ExpiredRuns counts those that retention has deleted.
	ExpiredRuns  int64
	CachedRuns   int64
	CachedBytes  int64
	WaitingPolls int64
}

type counters struct{ commits, conflicts, replayedEvents, restoredSnapshots, expiredRuns, shed atomic.Int64 }

// Stats returns the present figures.
func (e *Engine) Stats() Stats {
	runs, bytes := e.actors.size()
	return Stats{
		Commits: e.counters.commits.Load(), Conflicts: e.counters.conflicts.Load(),
		ReplayedEvents: e.counters.replayedEvents.Load(), CachedRuns: runs, CachedBytes: bytes,
		ExpiredRuns: e.counters.expiredRuns.Load(), RestoredSnapshots: e.counters.restoredSnapshots.Load(), WaitingPolls: e.dispatcher.lobby.Seats(),
	}
}

func (e *Engine) newMetrics() *telemetry.Metrics {
	m := telemetry.NewMetrics()
	m.Watch("commits_total", "Changes that were applied: turns, claims and lease renewals.", e.counters.commits.Load)
	m.Watch("conflicts_total", "Turns that lost to another host, and were done again.", e.counters.conflicts.Load)
	m.Watch("replayed_events_total", "Events that were replayed to wake a run.", e.counters.replayedEvents.Load)
	m.Watch("restored_snapshots_total", "Times that a run was woken from a snapshot.", e.counters.restoredSnapshots.Load)
	m.Watch("expired_runs_total", "Runs that retention has deleted.", e.counters.expiredRuns.Load)
	m.Watch("overload_refusals_total", "Requests that were refused because too many runs were in a turn.", e.counters.shed.Load)
	m.Watch("cached_runs", "Runs that are in memory.", func() int64 { return e.Stats().CachedRuns })
	m.Watch("cached_bytes", "The memory of those runs.", func() int64 { return e.Stats().CachedBytes })
	m.Watch("waiting_polls", "Polls of workers that wait for a task.", func() int64 { return e.Stats().WaitingPolls })
	return m
}
