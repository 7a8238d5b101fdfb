package engine

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/reprise-engine/reprise/host/internal/notify"
)

const (
	// readFirstTurns is for how many turns after another host's change the workflow is read first.
	readFirstTurns = 4
	// A host that has lost this many turns in a row asks the others to yield.
	yieldAfterLosses = 3
	yieldPrefix      = "give way/"
	yieldFor         = 20 * time.Millisecond
)

// contention is what an actor knows of other hosts that serve its workflow. Only speed and fairness depend on it.
type contention struct {
	// hasLost means that a turn has been lost, so checkpoints are worth their cost.
	hasLost bool
	// readFirst counts the turns that are still to read the workflow before they act.
	readFirst int
	// losses counts the turns that were lost in a row.
	losses       int
	askedToYield atomic.Bool
}

// expectsChange reports whether a read is likely to be cheaper than a lost turn.
func (c *contention) expectsChange() bool {
	expects := c.readFirst > 0
	c.readFirst = max(c.readFirst-1, 0)
	return expects
}

func (a *actor) noteLoss() {
	c := &a.contention
	a.engine.Metrics.Conflicts.Add(1)
	c.hasLost, c.readFirst, c.losses = c.hasLost || a.state.Open, readFirstTurns, c.losses+1
	// The host that won has the state cached while the loser must catch up, so unless asked to yield it could win for ever.
	if c.losses >= yieldAfterLosses {
		a.engine.Notices.Announce(yieldPrefix + a.key)
	}
}

// yieldIfAsked pauses if another host has asked for a turn, unless this one is losing too.
func (a *actor) yieldIfAsked(ctx context.Context) {
	if a.contention.askedToYield.Swap(false) && a.contention.losses == 0 {
		notify.Sleep(ctx, yieldFor)
	}
}
