package engine

import (
	"container/list"
	"context"
	"math"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/reprise-engine/reprise/host/internal/rows"
)

const (
	// maxTurnInputs bounds the requests that one turn takes from a mailbox.
	maxTurnInputs = 512
	// Runs that have had no request for quietAfter keep one part in quietShare of the cache.
	quietAfter = 30 * time.Second
	quietShare = 16
	// worthACollection is how many bytes must have been evicted for a collection to be forced.
	worthACollection = 64 << 20
)

// actors is the cache of workflows, and their mailboxes. An actor has a
// goroutine only while it has mail; an idle one may be evicted at any time.
type actors struct {
	engine  *Engine
	running sync.WaitGroup

	mu        sync.Mutex // guards the rest, and the fields of each actor that say so
	byKey     map[string]*actor
	idle      list.List // least recently used first
	idleBytes int64
	closed    bool
	// deferred has the *deferredRequests that wait for fewer actors to be busy, oldest first.
	deferred list.List
}

func newActors(e *Engine) *actors { return &actors{engine: e, byKey: map[string]*actor{}} }

// hear marks an actor stale, or asks it to yield, when another host announces its topic.
func (c *actors) hear(topic string) {
	key, wantsTurn := strings.CutPrefix(topic, yieldPrefix)
	if a := c.find(key); a != nil && wantsTurn {
		a.contention.askedToYield.Store(true)
	} else if a != nil {
		a.stale.Store(true)
	}
}

// post puts a request in its actor's mailbox. The caller has the lock.
func (c *actors) post(to rows.Address, key string, r *request) {
	a, cached := c.byKey[key]
	if !cached {
		a = &actor{engine: c.engine, Address: to, key: key}
		c.byKey[key] = a
	}
	if r.Urgent {
		a.urgent = append(a.urgent, r)
		a.hasUrgent.Store(true)
	} else {
		a.mailbox = append(a.mailbox, r)
	}
	if !cached || a.idle != nil {
		c.removeFromIdle(a)
		c.running.Go(func() { c.serve(a) })
	}
}

func (c *actors) serve(a *actor) {
	for rest := []*request(nil); ; {
		batch, evicted := c.nextBatch(a, rest)
		for _, other := range evicted {
			other.forget()
		}
		if len(batch) == 0 {
			return
		}
		rest = a.takeTurn(c.engine.lifetime, batch)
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
	if a.hasUrgent.Swap(false) {
		batch, a.urgent = a.urgent, nil
		return batch, nil
	}
	if n := min(len(a.mailbox), maxTurnInputs); n > 0 {
		batch, a.mailbox = a.mailbox[:n:n], a.mailbox[n:]
		return batch, nil
	}
	a.mailbox, a.idle, a.idleSince = nil, c.idle.PushBack(a), c.engine.Now()
	c.idleBytes += a.cost
	c.postDeferred()
	return nil, c.evict(c.engine.Limits.CacheBytes, math.MaxInt64)
}

// evict takes out those that have been idle since before a time, until the rest fit. It needs the lock.
func (c *actors) evict(keepBytes, idleBefore int64) (evicted []*actor) {
	for c.idleBytes > keepBytes && c.idle.Front().Value.(*actor).idleSince < idleBefore {
		oldest := c.idle.Front().Value.(*actor)
		c.removeFromIdle(oldest)
		delete(c.byKey, oldest.key)
		evicted = append(evicted, oldest)
	}
	return evicted
}

// shrinkWhenIdle gives most of the cache back once its runs have gone quiet.
func (c *actors) shrinkWhenIdle(ctx context.Context) {
	for e, freed := c.engine, int64(0); e.Pause(ctx, quietAfter/6, nil); {
		c.mu.Lock()
		evicted := c.evict(e.Limits.CacheBytes/quietShare, e.Now()-quietAfter.Microseconds())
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

// find returns the cached actor of an address's key, or nil. Only its atomic fields may be used.
func (c *actors) find(key string) *actor {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.byKey[key]
}

func (c *actors) close() {
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	c.running.Wait()
	for _, a := range c.byKey {
		a.forget()
	}
}

// CacheSize returns how many workflows are in memory, and the bytes of those that are idle.
func (e *Engine) CacheSize() (runs, bytes int64) {
	e.actors.mu.Lock()
	defer e.actors.mu.Unlock()
	return int64(len(e.actors.byKey)), e.actors.idleBytes
}

// CachedDeployment is that of the workflow's run at this host's last commit, or empty if the host does not know.
func (e *Engine) CachedDeployment(at rows.Address) string {
	if a := e.actors.find(at.Key()); a != nil {
		if latest := a.latest.Load(); latest != nil {
			return latest.Deployment
		}
	}
	return ""
}
