package engine

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/reprise-engine/reprise/host/internal/problem"
)

// Work that has been accepted goes ahead of new work, which waits briefly and is then refused.
// So a host that is offered more than it can do still finishes as much as it can.
const (
	longestHoldBack = time.Second
	// heldBackPerBusyRun sizes the queue for a burst.
	heldBackPerBusyRun = 4
)

type newWorkKey struct{}

// AsNewWork marks a request that a busy host may refuse. Only its first turn can be, so that it is not left half done.
func AsNewWork(ctx context.Context) context.Context {
	return context.WithValue(ctx, newWorkKey{}, new(atomic.Bool))
}

func isNewWork(ctx context.Context) bool {
	admitted, marked := ctx.Value(newWorkKey{}).(*atomic.Bool)
	return marked && !admitted.Swap(true)
}

type heldRequest struct {
	*request
	to    Address
	topic string
	// posted is closed, under actors.mu, once the request is in its mailbox.
	posted chan struct{}
}

func (c *actors) isFull() bool { return int64(len(c.byTopic)-c.idle.Len()) >= c.engine.Limits.BusyRuns }

// admit posts a request, once there is room for it if it is new work.
func (c *actors) admit(to Address, r *request) error {
	topic, l := to.topic(), c.engine.Limits
	c.mu.Lock()
	defer c.mu.Unlock()
	// A request for a run that is busy shares its next turn, which costs little.
	switch a := c.byTopic[topic]; {
	case c.closed:
		return errStopping
	case !isNewWork(r.ctx) || !c.isFull() || (a != nil && a.idle == nil):
		c.post(to, topic, r)
		return nil
	case int64(c.heldBack.Len()/heldBackPerBusyRun) < l.BusyRuns && c.holdBack(&heldRequest{r, to, topic, make(chan struct{})}):
		return nil
	case r.ctx.Err() != nil:
		return context.Cause(r.ctx)
	}
	c.engine.counters.shed.Add(1)
	return l.Over(&l.BusyRuns, problem.Overloaded, "this host has too much to do, and has not acted on this try of the request: %d runs are in a turn", l.BusyRuns)
}

// holdBack lets go of the lock while it waits, and reports whether the request was posted.
func (c *actors) holdBack(held *heldRequest) bool {
	place := c.heldBack.PushBack(held)
	c.mu.Unlock()
	select {
	case <-held.posted:
	case <-c.engine.Clock.At(c.engine.Clock.Now().Add(longestHoldBack)):
	case <-held.ctx.Done():
	}
	c.mu.Lock()
	select {
	case <-held.posted:
		return true
	default:
		c.heldBack.Remove(place)
		return false
	}
}

// postHeldBack needs the lock.
func (c *actors) postHeldBack() {
	for c.heldBack.Len() > 0 && !c.isFull() && !c.closed {
		held := c.heldBack.Remove(c.heldBack.Front()).(*heldRequest)
		c.post(held.to, held.topic, held.request)
		close(held.posted)
	}
}
