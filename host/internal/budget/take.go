package budget

import (
	"context"
	"errors"
	"time"

	"github.com/reprise-engine/reprise/host/internal/fair"
	"github.com/reprise-engine/reprise/host/internal/problem"
)

const (
	// requestWait is how long a request waits for memory before it is refused.
	requestWait = 5 * time.Second
	// growthWait is how long an attempt that has begun waits before a younger one is put back. Its time-outs run meanwhile.
	growthWait = 500 * time.Millisecond
)

// ErrPutBack ends an attempt whose memory an older one needs. It says nothing about the attempt's code.
var ErrPutBack = errors.New("the attempt was put back, since the host is short of memory")

var errRefused = problem.New(problem.Overloaded,
	"this host has no memory to spare for the request just now (--max-memory-bytes)")

// claim is a wait for memory.
type claim struct {
	*Account
	asked int64
	// grows means that the work has begun. It may take more than work that has not, so that what has begun can end.
	grows, asCredit bool
	granted         chan struct{}
}

// Take waits until the work may use so many more bytes. It takes nil.
func (a *Account) Take(ctx context.Context, bytes int64) error { return a.take(ctx, bytes, false) }

// Reserve is Take for bytes that later calls of Take are expected to ask for. Those then need not wait.
func (a *Account) Reserve(ctx context.Context, bytes int64) error { return a.take(ctx, bytes, true) }

// TryReserve is Reserve if that need not wait, and otherwise reports false. It takes nil.
func (a *Account) TryReserve(bytes int64) bool {
	if a == nil {
		return true
	}
	b := a.budget
	b.mu.Lock()
	c := b.newClaim(a, bytes, true)
	granted, over := b.tryGrant(&c), b.used > b.limit
	b.mu.Unlock()
	if over {
		b.Trim()
	}
	return granted
}

func (a *Account) take(ctx context.Context, bytes int64, asCredit bool) (err error) {
	if a == nil {
		return nil
	}
	b := a.budget
	b.mu.Lock()
	c := b.newClaim(a, bytes, asCredit)
	if !b.tryGrant(&c) {
		queued := b.enqueue(c)
		b.mu.Unlock()
		b.Trim()
		err = a.await(ctx, queued)
		b.mu.Lock()
	}
	over := b.used > b.limit
	b.mu.Unlock()
	if over {
		b.Trim()
	}
	return err
}

func (b *Budget) newClaim(a *Account, bytes int64, asCredit bool) claim {
	if a.age == 0 {
		b.ages++
		a.age = b.ages
	}
	if !asCredit {
		// A Take that fails counts too, since the work would have needed it.
		a.peak = max(a.peak, a.bytes-a.credit+bytes)
	}
	return claim{Account: a, asked: bytes, asCredit: asCredit, grows: a.bytes > a.credit}
}

// wanted is the part of a claim that has not been reserved.
func (c *claim) wanted() int64 { return max(c.asked-c.credit, 0) }

func (b *Budget) enqueue(c claim) *claim {
	rank := c.age
	if !c.grows {
		// Work that has not begun waits for that which has. So it goes behind that, and holds nothing meanwhile.
		const behind = 1 << 62
		rank += behind
		b.settle(c.Account)
	}
	c.granted, c.waitsFor = make(chan struct{}), &c
	b.waiting.Push(c.group, &c, rank)
	b.waiters[c.use]++
	b.serve()
	return &c
}

// tryGrant lets a claim pass, unless it would overtake others of its group.
func (b *Budget) tryGrant(c *claim) bool {
	isFree := c.wanted() == 0 || c.closed || b.overdrawn[c.use] == c.Account
	if !isFree && (b.waiting.Len(c.group) > 0 || !b.mayGrant(c)) {
		return false
	}
	b.grant(c)
	return true
}

func (b *Budget) fits(c *claim) bool {
	weight := weights[c.use]
	if c.grows {
		weight *= 2
	}
	free := b.limit - b.used + b.idleBytes
	// An attempt may overdraw for hours. It must not use up the room that its namespace has had to leave to the others.
	if over := b.overdrawn[Attempts]; over != nil && over.namespace != c.namespace {
		free += over.bytes
	}
	return fair.Within(b.byGroup[c.group]+c.wanted(), free-c.wanted(), weight)
}

func (b *Budget) mayGrant(c *claim) bool {
	// Work that has not begun overdraws only if its group has none to wait for.
	return b.fits(c) || (b.overdrawn[c.use] == nil && (c.grows || b.byGroup[c.group] <= c.bytes))
}

func (b *Budget) grant(c *claim) {
	if c.closed {
		return
	}
	wanted := c.wanted()
	if wanted > 0 && !b.fits(c) {
		b.overdrawn[c.use] = c.Account
	}
	b.add(c.Account, wanted)
	c.credit += wanted
	if !c.asCredit {
		c.credit -= c.asked
	}
	if c.use == Attempts && c.attempt == nil {
		c.attempt = b.attempts.PushBack(c.Account)
	}
}

// serve grants what waits and now may go. It needs the lock.
func (b *Budget) serve() {
	for !b.waiting.IsEmpty() {
		c, found := b.waiting.Next(b.mayGrant)
		if !found {
			return
		}
		b.grant(c)
		b.endWait(c)
		close(c.granted)
	}
}

func (b *Budget) endWait(c *claim) {
	c.waitsFor = nil
	b.waiters[c.use]--
}

func (a *Account) await(ctx context.Context, c *claim) error {
	// Work that waits is not about to need a processor.
	defer a.beginWaiting()()
	if a.OnWait != nil {
		defer a.OnWait()()
	}
	var patience <-chan time.Time
	for {
		if a.use == Requests {
			patience = time.After(requestWait)
		} else if a.use == Attempts && c.grows {
			patience = time.After(growthWait)
		}
		select {
		case <-c.granted:
			return nil
		case <-ctx.Done():
			return a.giveUp(c, context.Cause(ctx))
		case <-patience:
		}
		if a.use == Requests {
			return a.giveUp(c, errRefused)
		}
		a.budget.putBackFor(c)
	}
}

// giveUp leaves the line. It returns nil if the claim has been granted meanwhile.
func (a *Account) giveUp(c *claim, why error) error {
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.waiting.Remove(a.group, c) {
		return nil
	}
	if errors.Is(why, errRefused) {
		b.Refusals.Add(1)
	}
	b.endWait(c)
	b.serve()
	return why
}

// putBackFor ends the youngest attempts of a claim's group, until they free what it wants or its own is next.
// Those that are waiting for memory themselves go first, since the others may be about to finish.
func (b *Budget) putBackFor(c *claim) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if c.waitsFor != c || c.putBack {
		return
	}
	needed := c.wanted()
	for _, blocked := range []bool{true, false} {
		for place := b.attempts.Back(); place != nil && place != c.attempt && needed > 0; place = place.Prev() {
			younger := place.Value.(*Account)
			if younger.group == c.group && !younger.putBack && (younger.waitsFor != nil) == blocked {
				younger.putBack, needed = true, needed-younger.bytes
				younger.PutBack()
			}
		}
	}
	if needed == c.wanted() {
		c.putBack = true
		c.PutBack()
	}
}
