package engine

import (
	"container/list"
	"context"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/reprise-engine/reprise/host/internal/storage"
)

const (
	// maxTurnInputs bounds the requests that one turn takes from a mailbox.
	maxTurnInputs = 512
	// Runs that have had no request for quietAfter keep one part in quietShare of the cache.
	quietAfter       = 30 * time.Second
	quietShare       = 16
	worthACollection = 64 << 20
)

// Address names a workflow ID.
type Address struct {
	Namespace  string
	WorkflowID string
}

// topic is a short key for the address, which brokers carry between hosts.
func (a Address) topic() string { return storage.Digest(a.Namespace, a.WorkflowID) }

// actors is the cache of workflows, and their mailboxes. An actor has a
// goroutine only while it has mail; an idle one may be evicted at any time.
type actors struct {
	engine  *Engine
	running sync.WaitGroup

	mu        sync.Mutex // guards the rest, and the fields of each actor that say so
	byTopic   map[string]*actor
	idle      list.List // least recently used first
	idleBytes int64
	closed    bool
	// heldBack has the *heldRequests that wait for fewer actors to be busy, oldest first.
	heldBack list.List
}

func newActors(e *Engine) *actors { return &actors{engine: e, byTopic: map[string]*actor{}} }

// submit queues a request and waits until its turn is committed. After an
// error from ctx, the request may still be running.
func (c *actors) submit(ctx context.Context, to Address, r *request) error {
	r.ctx, r.done = ctx, make(chan error, 1)
	if err := c.admit(to, r); err != nil {
		return err
	}
	select {
	case err := <-r.done:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// post needs the lock.
func (c *actors) post(to Address, topic string, r *request) {
	a, cached := c.byTopic[topic]
	if !cached {
		a = &actor{engine: c.engine, Address: to, topic: topic}
		c.byTopic[topic] = a
	}
	if r.urgent {
		a.urgent = append(a.urgent, r)
		a.hurried.Store(true)
	} else {
		a.mailbox = append(a.mailbox, r)
	}
	if !cached || a.idle != nil {
		c.removeFromIdle(a)
		c.running.Go(func() { c.serve(a) })
	}
}

// growStack makes a new goroutine's stack as large as a turn needs, in one
// step and while there is nothing on it to move.
//
//go:noinline
func growStack(index int) byte { //nolint:unparam // The result keeps the compiler from dropping the frame.
	if index == 0 { // The frame is reserved all the same, and need not be cleared.
		return 0
	}
	var frame [24 << 10]byte
	frame[index] = 1
	return frame[0]
}

func (c *actors) serve(a *actor) {
	growStack(0)
	for rest := []*request(nil); ; {
		batch, evicted := c.nextBatch(a, rest)
		for _, other := range evicted {
			other.forget()
		}
		if len(batch) == 0 {
			return
		}
		rest = a.takeTurn(c.engine.ctx, batch)
	}
}

// nextBatch takes the waiting requests, the last turn's rest first. If there
// are none the actor becomes idle, which may push others, or itself, out of the cache.
func (c *actors) nextBatch(a *actor, rest []*request) (batch []*request, evicted []*actor) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(rest) > 0 {
		a.mailbox = slices.Concat(rest, a.mailbox)
	}
	if len(a.mailbox)+len(a.urgent) == 0 {
		c.mu.Unlock()
		a.cost = a.memoryBytes()
		c.mu.Lock()
	}
	if a.hurried.Swap(false) {
		batch, a.urgent = a.urgent, nil
		return batch, nil
	}
	if n := min(len(a.mailbox), maxTurnInputs); n > 0 {
		batch, a.mailbox = a.mailbox[:n:n], a.mailbox[n:]
		return batch, nil
	}
	a.mailbox, a.idle, a.idleSince = nil, c.idle.PushBack(a), c.engine.now()
	c.idleBytes += a.cost
	c.postHeldBack()
	return nil, c.evict(c.engine.Limits.CacheBytes, never)
}

// evict takes out those that have been idle since before a time, until the rest fit. It needs the lock.
func (c *actors) evict(keepBytes, idleBefore int64) (evicted []*actor) {
	for c.idleBytes > keepBytes && c.idle.Front().Value.(*actor).idleSince < idleBefore {
		oldest := c.idle.Front().Value.(*actor)
		c.removeFromIdle(oldest)
		delete(c.byTopic, oldest.topic)
		evicted = append(evicted, oldest)
	}
	return evicted
}

// shrinkWhenIdle gives most of the cache back once its runs have gone quiet.
func (c *actors) shrinkWhenIdle(ctx context.Context) {
	for e, freed := c.engine, int64(0); ; {
		select {
		case <-e.Clock.At(e.Clock.Now().Add(quietAfter / 6)):
		case <-ctx.Done():
			return
		}
		c.mu.Lock()
		evicted := c.evict(e.Limits.CacheBytes/quietShare, e.now()-quietAfter.Microseconds())
		c.mu.Unlock()
		for _, a := range evicted {
			freed += a.cost
			a.forget()
		}
		if len(evicted) == 0 && freed > worthACollection {
			// Part of a guest is on the Go heap, which an idle process collects only every few minutes.
			debug.FreeOSMemory()
			freed = 0
		}
	}
}

func (c *actors) removeFromIdle(a *actor) {
	if a.idle != nil {
		c.idle.Remove(a.idle)
		c.idleBytes -= a.cost
		a.idle = nil
	}
}

// find returns the cached actor of a topic, or nil. Only its atomic fields may be used.
func (c *actors) find(topic string) *actor {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.byTopic[topic]
}

func (c *actors) size() (count, idleBytes int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return int64(len(c.byTopic)), c.idleBytes
}

func (c *actors) close() {
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	c.running.Wait()
	for _, a := range c.byTopic {
		a.forget()
	}
}
