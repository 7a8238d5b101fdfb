package budget

import (
	"context"
	"math/bits"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reprise-engine/reprise/host/internal/fair"
)

const (
	// sliceFuel is about a millisecond of computing. Work runs that long without asking, and then asks again after each slice.
	sliceFuel = 200_000
	// longFuel is where work counts as long.
	longFuel = 16 * sliceFuel
	// stallAfter is when work that has a processor and does not come back is taken to be waiting for something else.
	stallAfter = 10 * time.Millisecond
)

// processors lets only as many guests compute at once as can. Go's scheduler would give each 10 ms in turn,
// and all else would queue behind them. Namespaces take turns, and within one the work that has had least goes first.
type processors struct {
	count int
	// short counts the turns in flight that are not long. Long work leaves a processor to them.
	short atomic.Int64
	// heldBack is set while that is all that keeps some work waiting.
	heldBack atomic.Bool

	mu      sync.Mutex // guards the rest, and the fields of each computer that say so
	running []*computer
	waiting fair.Line[string, *computer]
	// watchdog is set while work waits.
	watchdog *time.Timer
	arrivals int64
}

// computer is an account's use of the processors.
type computer struct {
	// fuel is what the work has used, and asked what it had used when it last asked.
	fuel, asked int64
	// isShort means that the work counts in processors.short, and mayRun that it has asked for a processor since its last pause.
	isShort, mayRun bool

	// These belong to processors.mu.
	arrival int64
	isLong  bool
	seenAt  time.Time
	resume  chan struct{}
}

// BeginTurn has long work yield to the account, until it pauses for good or is long itself.
func (a *Account) BeginTurn() {
	a.Refresh()
	a.setShort(true)
}

// IsLong reports whether the work has computed for long.
func (a *Account) IsLong() bool { return a.fuel >= longFuel }

// Refresh has the work count as new, after it has waited for long.
func (a *Account) Refresh() {
	a.Pause()
	a.fuel, a.asked = 0, 0
}

func (a *Account) endComputing() {
	a.Refresh()
	a.setShort(false)
}

func (a *Account) beginWaiting() (end func()) {
	wasShort := a.isShort
	a.Pause()
	a.setShort(false)
	return func() { a.setShort(wasShort) }
}

func (a *Account) setShort(short bool) {
	p := &a.budget.processors
	switch was := a.isShort; {
	case short && !was:
		p.short.Add(1)
	case was && !short && p.short.Add(-1) == 0 && p.heldBack.Load():
		p.mu.Lock()
		p.serve()
		p.mu.Unlock()
	}
	a.isShort = short
}

// Compute counts fuel that has been used, and waits until the work may go on. It takes nil.
func (a *Account) Compute(ctx context.Context, fuel int64) error {
	if a == nil {
		return nil
	}
	a.fuel += fuel
	if a.fuel-a.asked < sliceFuel {
		return nil
	}
	if a.fuel >= longFuel && a.asked < longFuel {
		a.setShort(false)
		if a.OnLong != nil {
			a.OnLong()
		}
	}
	p, c := &a.budget.processors, &a.computer
	p.mu.Lock()
	if c.resume == nil {
		c.resume = make(chan struct{}, 1)
	}
	if c.asked == 0 {
		p.arrivals++
		c.arrival = p.arrivals
	}
	c.asked, c.mayRun, c.isLong = c.fuel, true, c.fuel >= longFuel
	p.stop(c)
	// Each level has four times the fuel of the one before. Within it the oldest goes first, and so ends soonest.
	level := int64(bits.Len64(uint64(c.fuel/sliceFuel))+1) / 2
	p.waiting.Push(a.namespace, c, level<<48+c.arrival)
	p.serve()
	p.mu.Unlock()
	select {
	case <-c.resume:
		runtime.Gosched()
		return nil
	case <-ctx.Done():
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.waiting.Remove(a.namespace, c) {
		<-c.resume
	}
	return context.Cause(ctx)
}

// Pause passes the work's processor on, before it waits for something else. It takes nil.
func (a *Account) Pause() {
	if a == nil || !a.mayRun {
		return
	}
	a.mayRun = false
	p := &a.budget.processors
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stop(&a.computer)
	p.serve()
}

func (p *processors) stop(c *computer) {
	p.running = slices.DeleteFunc(p.running, func(other *computer) bool { return other == c })
}

// serve gives out the free processors. It needs the lock.
func (p *processors) serve() {
	mayRun := func(c *computer) bool {
		isLast := p.count > 1 && len(p.running) == p.count-1
		return !c.isLong || !isLast || p.short.Load() == 0
	}
	// This is set first, so that a short turn which ends during the loop is sure to serve again.
	p.heldBack.Store(true)
	for len(p.running) < p.count {
		c, found := p.waiting.Next(mayRun)
		if !found {
			break
		}
		p.running, c.seenAt = append(p.running, c), time.Now()
		c.resume <- struct{}{}
	}
	p.heldBack.Store(!p.waiting.IsEmpty() && len(p.running) < p.count)
	if !p.waiting.IsEmpty() && p.watchdog == nil {
		p.watchdog = time.AfterFunc(stallAfter, p.dropStalled)
	}
}

func (p *processors) dropStalled() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.watchdog = nil
	p.running = slices.DeleteFunc(p.running, func(c *computer) bool { return time.Since(c.seenAt) >= stallAfter })
	p.serve()
}
