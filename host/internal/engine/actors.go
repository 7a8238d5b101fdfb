package engine

import (
	"cmp"
	"container/list"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/reprise-engine/reprise/host/internal/budget"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/sdk/tuning"
)

const (
	// maxTurnInputs bounds the requests that one turn takes from a mailbox.
	maxTurnInputs = 512
	// mostWithoutCode bounds the idle actors that are cheap to load again, such as those of runs on workers.
	mostWithoutCode = 16_384
	// mostEnded bounds those of closed runs. They are seldom needed again, and many of them slow the collector.
	mostEnded = 1024
)

// actors is the cache of workflows, and their mailboxes. An actor has a
// goroutine only while it has mail; an idle one may be evicted at any time.
type actors struct {
	engine  *Engine
	running sync.WaitGroup

	mu    sync.Mutex // guards the rest, and the fields of each actor that say so
	byKey map[string]*actor
	idle  list.List // least recently used first
	// ended has the last actors that became idle with a closed run. Some may have been used or evicted since.
	ended []*actor
	// idleBytes is counted only under Limits.CacheBytes.
	idleBytes int64
	closed    bool
	admission
}

func newActors(e *Engine) *actors {
	return &actors{engine: e, byKey: map[string]*actor{}, admission: admission{busyIn: map[string]int64{}}}
}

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
		a = c.newActor(to, key)
		c.byKey[key] = a
	}
	if r.Urgent {
		a.urgent = append(a.urgent, r)
		a.hasUrgent.Store(true)
	} else {
		a.mailbox = append(a.mailbox, r)
	}
	if cached && a.idle == nil {
		r.tellWaiting()
		return
	}
	c.removeFromIdle(a)
	a.account.Wake()
	c.beginBusy(a, r)
	c.running.Go(func() { c.serve(a) })
}

func (c *actors) newActor(to rows.Address, key string) *actor {
	a := &actor{engine: c.engine, Address: to, key: key, account: c.engine.Budget.Open(budget.Runs, to.Namespace)}
	a.account.Holder, a.account.OnLong = a, func() { c.noteLong(a) }
	return a
}

func (c *actors) serve(a *actor) {
	tuning.GrowStack()
	ctx := a.account.In(c.engine.lifetime)
	a.inUse.Lock()
	batch, evicted := c.nextBatch(a, nil)
	for len(batch) > 0 {
		a.account.BeginTurn()
		batch, evicted = c.nextBatch(a, a.takeTurn(ctx, batch))
	}
	a.inUse.Unlock()
	for _, other := range evicted {
		other.forget()
	}
	c.engine.Budget.Trim()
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
		a.measure()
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
	a.mailbox, a.idle, a.hasCode = nil, c.idle.PushBack(a), a.guest != nil
	c.idleBytes += a.cost
	a.account.Idle()
	c.endBusy(a)
	if a.hasEnded = !a.hasCode && a.state != nil && !a.state.Open; a.hasEnded {
		c.ended = append(c.ended, a)
	}
	if len(c.ended) > mostEnded {
		if oldest := c.ended[0]; oldest.idle != nil && oldest.hasEnded {
			c.remove(oldest)
			evicted = append(evicted, oldest)
		}
		c.ended[0], c.ended = nil, c.ended[1:]
	}
	for c.idle.Len() > 0 {
		oldest := c.idle.Front().Value.(*actor)
		if c.idleBytes <= c.engine.Limits.CacheBytes && (c.idle.Len() <= mostWithoutCode || oldest.hasCode) {
			break
		}
		c.remove(oldest)
		evicted = append(evicted, oldest)
	}
	return nil, evicted
}

// Shrink implements budget.Holder.
func (a *actor) Shrink() {
	if !a.inUse.TryLock() {
		return
	}
	defer a.inUse.Unlock()
	if a.guest != nil {
		a.guest.Shrink()
	}
	a.dropCheckpoint()
}

// Evict implements budget.Holder.
func (a *actor) Evict() {
	c := a.engine.actors
	c.mu.Lock()
	idle := a.idle != nil
	if idle {
		c.remove(a)
	}
	c.mu.Unlock()
	if idle {
		a.forget()
	}
}

func (c *actors) remove(a *actor) {
	c.removeFromIdle(a)
	delete(c.byKey, a.key)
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
	c.mu.Lock()
	all := slices.Collect(maps.Values(c.byKey))
	c.mu.Unlock()
	for _, a := range all {
		a.Evict()
	}
}

// CacheSize returns how many workflows are in memory, and the bytes of those that are idle.
func (e *Engine) CacheSize() (runs, bytes int64) {
	e.actors.mu.Lock()
	defer e.actors.mu.Unlock()
	return int64(len(e.actors.byKey)), cmp.Or(e.actors.idleBytes, e.Budget.Usage().Idle[budget.Runs])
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
