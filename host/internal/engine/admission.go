package engine

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
)

// Work that has been accepted goes ahead of new work, which waits briefly and is then refused.
// So a host that is offered more than it can do still finishes as much as it can.
const (
	longestDeferral = time.Second
	// deferredPerBusyRun sizes the queue for a burst.
	deferredPerBusyRun = 4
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

type deferredRequest struct {
	*request
	to  rows.Address
	key string
	// posted is closed, under actors.mu, once the request is in its mailbox.
	posted chan struct{}
}

func (c *actors) isFull() bool { return int64(len(c.byKey)-c.idle.Len()) >= c.engine.Limits.BusyRuns }

// admit posts a request, once there is room for it if it is new work.
func (c *actors) admit(to rows.Address, r *request) error {
	key, l := to.Key(), c.engine.Limits
	c.mu.Lock()
	defer c.mu.Unlock()
	// A request for a run that is busy shares its next turn, which costs little.
	switch a := c.byKey[key]; {
	case c.closed:
		return ErrStopping
	case !isNewWork(r.ctx) || !c.isFull() || (a != nil && a.idle == nil):
		c.post(to, key, r)
		return nil
	case int64(c.deferred.Len()/deferredPerBusyRun) < l.BusyRuns && c.awaitRoom(&deferredRequest{r, to, key, make(chan struct{})}):
		return nil
	case r.ctx.Err() != nil:
		return context.Cause(r.ctx)
	}
	c.engine.Metrics.OverloadRefusals.Add(1)
	return l.Over(&l.BusyRuns, problem.Overloaded,
		"this host has too much to do, and has not acted on this try of the request: %d runs are in a turn", l.BusyRuns)
}

// awaitRoom lets go of the lock while it waits, and reports whether the request was posted.
func (c *actors) awaitRoom(waiting *deferredRequest) bool {
	place := c.deferred.PushBack(waiting)
	c.mu.Unlock()
	select {
	case <-waiting.posted:
	case <-c.engine.Clock.At(c.engine.Clock.Now().Add(longestDeferral)):
	case <-waiting.ctx.Done():
	}
	c.mu.Lock()
	select {
	case <-waiting.posted:
		return true
	default:
		c.deferred.Remove(place)
		return false
	}
}

// postDeferred posts the requests that have waited, while there is room. The caller has the lock.
func (c *actors) postDeferred() {
	for c.deferred.Len() > 0 && !c.isFull() && !c.closed {
		waiting := c.deferred.Remove(c.deferred.Front()).(*deferredRequest)
		c.post(waiting.to, waiting.key, waiting.request)
		close(waiting.posted)
	}
}
