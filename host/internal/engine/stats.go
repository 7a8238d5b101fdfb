package engine

import "sync/atomic"

// Stats counts what an engine has done since it started, and what it holds.
type Stats struct {
	// Commits counts changes that were applied: turns, claims and lease renewals.
	Commits int64
	// Conflicts counts turns that lost a guard and were done again.
	Conflicts      int64
	ReplayedEvents int64
	// RestoredSnapshots counts the times that a run was loaded from one.
	RestoredSnapshots int64
	CachedRuns        int64
	CachedBytes       int64
	WaitingPolls      int64
}

type counters struct{ commits, conflicts, replayedEvents, restoredSnapshots atomic.Int64 }

// Stats returns the present figures.
func (e *Engine) Stats() Stats {
	runs, bytes := e.actors.size()
	return Stats{
		Commits: e.counters.commits.Load(), Conflicts: e.counters.conflicts.Load(),
		ReplayedEvents: e.counters.replayedEvents.Load(), CachedRuns: runs, CachedBytes: bytes,
		RestoredSnapshots: e.counters.restoredSnapshots.Load(), WaitingPolls: e.dispatcher.lobby.Seats(),
	}
}
