package engine

import (
	"context"
	"sync/atomic"
	"time"
)

const (
	// waryTurns is for how many turns after another host's change the workflow is read first.
	waryTurns = 4
	// A host that has lost this many turns in a row asks the others to give way.
	pleadAfterLosses = 3
	pleaPrefix       = "give way/"
	giveWayFor       = 20 * time.Millisecond
)

// rivalry is how an actor gets along with other hosts that serve its workflow.
// Only speed and fairness depend on it.
type rivalry struct {
	wary   int
	losses int
	// pleaded is set when another host has asked for a turn.
	pleaded atomic.Bool
}

// expectsChange reports whether a read is likely to be cheaper than a lost turn.
func (r *rivalry) expectsChange() bool {
	expects := r.wary > 0
	r.wary = max(r.wary-1, 0)
	return expects
}

func (a *actor) noteLoss() {
	a.engine.counters.conflicts.Add(1)
	a.contended = a.contended || a.state.Open
	a.rivalry.wary = waryTurns
	// The winner's state is warm and the loser must catch up, so without this
	// a busy host could win for ever.
	if a.rivalry.losses++; a.rivalry.losses >= pleadAfterLosses {
		a.engine.notices.tellOthers(pleaPrefix + a.topic)
	}
}

// giveWay pauses if another host has asked for it, unless this one is losing too.
func (a *actor) giveWay(ctx context.Context) {
	if a.rivalry.pleaded.Swap(false) && a.rivalry.losses == 0 {
		sleep(ctx, giveWayFor)
	}
}
