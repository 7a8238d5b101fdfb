package engine

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/reprise-engine/reprise/host/internal/fair"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
)

// Work that has been accepted goes ahead of new work, which waits briefly and is then refused.
// So a host that is offered more than it can do still finishes as much as it can.
const (
	longestDeferral = time.Second
	// deferredPerBusyRun sizes the queue for a burst.
	deferredPerBusyRun = 4
	// However busy the others are, each namespace may have one part in ownShare of the limit.
	ownShare = 16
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

// admission belongs to actors.mu.
type admission struct {
	// busy counts the actors that are in a turn, and busyIn those of each namespace.
	// One whose code computes for long does not count, since it yields to the others.
	busy   int64
	busyIn map[string]int64
	// deferred has the requests that wait for fewer to be busy, by namespace.
	deferred fair.Line[string, *deferredRequest]
}

func (c *actors) isFull(namespace string) bool {
	most := c.engine.Limits.BusyRuns
	return c.busy >= most && c.busyIn[namespace] >= most/ownShare
}

func (c *actors) beginBusy(a *actor, waker *request) {
	a.waker = waker
	c.busy++
	c.busyIn[a.Namespace]++
}

func (c *actors) endBusy(a *actor) {
	if a.waker == nil {
		return
	}
	a.waker = nil
	c.busy--
	c.busyIn[a.Namespace]--
	if c.busyIn[a.Namespace] == 0 {
		delete(c.busyIn, a.Namespace)
	}
	c.postDeferred()
}

// noteLong is told that an actor's code is computing for long.
func (c *actors) noteLong(a *actor) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if a.waker != nil {
		a.waker.tellWaiting()
		c.endBusy(a)
	}
}

type waitingKey struct{}

// WhenWaiting has the requests of a context call waiting if they are held up by their own run: behind its other
// inputs, or by code that computes for long. It may be called more than once, on any goroutine, and must not block.
func WhenWaiting(ctx context.Context, waiting func()) context.Context {
	return context.WithValue(ctx, waitingKey{}, waiting)
}

func (r *request) tellWaiting() {
	if waiting, set := r.ctx.Value(waitingKey{}).(func()); set {
		waiting()
	}
}

// admit posts a request, once there is room for it if it is new work.
func (c *actors) admit(to rows.Address, r *request) error {
	key, l := to.Key(), c.engine.Limits
	c.mu.Lock()
	defer c.mu.Unlock()
	// A request for a run that is busy shares its next turn, which costs little.
	switch a := c.byKey[key]; {
	case c.closed:
		return ErrStopping
	case !isNewWork(r.ctx) || !c.isFull(to.Namespace) || (a != nil && a.idle == nil):
		c.post(to, key, r)
		return nil
	case int64(c.deferred.Len(to.Namespace)/deferredPerBusyRun) < l.BusyRuns && c.awaitRoom(&deferredRequest{r, to, key, make(chan struct{})}):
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
	c.deferred.Push(waiting.to.Namespace, waiting, 0)
	c.mu.Unlock()
	select {
	case <-waiting.posted:
	case <-c.engine.Clock.At(c.engine.Clock.Now().Add(longestDeferral)):
	case <-waiting.ctx.Done():
	}
	c.mu.Lock()
	return !c.deferred.Remove(waiting.to.Namespace, waiting)
}

// postDeferred posts the requests that have waited, while there is room. The caller has the lock.
func (c *actors) postDeferred() {
	for !c.deferred.IsEmpty() && !c.closed {
		waiting, found := c.deferred.Next(func(r *deferredRequest) bool { return !c.isFull(r.to.Namespace) })
		if !found {
			return
		}
		c.post(waiting.to, waiting.key, waiting.request)
		close(waiting.posted)
	}
}
