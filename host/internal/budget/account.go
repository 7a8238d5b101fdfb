package budget

import (
	"container/list"
	"context"
	"time"

	"github.com/reprise-engine/reprise/wasm/sandbox"
)

// Account is what one piece of work holds. It is a sandbox.Account. Add may be called from any
// goroutine, and the rest from one at a time. The methods that say so take a nil account as one with no limit.
type Account struct {
	budget *Budget
	group
	// Holder is set by the owner of an account that can be idle.
	Holder Holder
	// PutBack is set by the owner of an attempt. It must end the attempt soon, and must not block.
	PutBack func()
	// OnLong, if set, is called when the work has turned out to compute for long.
	OnLong func()
	// OnWait, if set, is called when the work begins to wait for memory, and its result when that is over.
	OnWait func() (over func())
	computer
	// page is the part of bytes that is for the page which was read last.
	page int64

	// These belong to budget.mu. credit is the part of bytes that has been reserved and is not used yet.
	bytes, credit, peak int64
	// age orders work by when it began. It is zero until the work first takes memory.
	age int64
	// place is in the budget's warm or cold list while the account is idle.
	place     *list.Element
	isCold    bool
	idleSince time.Time
	// attempt is in the budget's list, and waitsFor is set while the account is in line.
	attempt         *list.Element
	waitsFor        *claim
	putBack, closed bool
}

// Holder owns what an idle account pays for. Its methods must do nothing if it has gone back to work meanwhile.
type Holder interface {
	// Shrink gives up what is cheap to get back.
	Shrink()
	// Evict gives up everything.
	Evict()
}

// Open returns an account that holds nothing. It must be closed.
func (b *Budget) Open(use Use, namespace string) *Account {
	return &Account{budget: b, group: group{use, namespace}}
}

// In returns a context in which the account pays for new instances and for pages. It takes nil.
func (a *Account) In(ctx context.Context) context.Context { return sandbox.WithAccount(ctx, a) }

// Of returns the account of a context, or nil.
func Of(ctx context.Context) *Account {
	a, _ := sandbox.AccountOf(ctx).(*Account)
	return a
}

// Add counts bytes that are in use already, against any that are reserved. A negative number gives some back. It takes nil.
func (a *Account) Add(bytes int64) {
	if a == nil || bytes == 0 {
		return
	}
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	prepaid := min(a.credit, max(bytes, 0))
	a.credit -= prepaid
	b.add(a, bytes-prepaid)
	a.peak = max(a.peak, a.bytes-a.credit)
	if bytes < 0 {
		b.serve()
	}
}

// add needs the lock.
func (b *Budget) add(a *Account, bytes int64) {
	if a.closed {
		return
	}
	a.bytes += bytes
	b.used += bytes
	b.byUse[a.use] += bytes
	b.count(a, bytes)
	if a.bytes == 0 && b.overdrawn[a.use] == a {
		b.overdrawn[a.use] = nil
	}
}

// count adds to the sum that the account is part of: its group's, or that of what is idle.
func (b *Budget) count(a *Account, bytes int64) {
	if a.place == nil {
		if b.byGroup[a.group] += bytes; b.byGroup[a.group] == 0 {
			delete(b.byGroup, a.group)
		}
		return
	}
	b.idleBytes += bytes
	b.idleByUse[a.use] += bytes
	if !a.isCold {
		b.warmBytes += bytes
	}
}

// Peak is the most that the account has used at once.
func (a *Account) Peak() int64 {
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	return a.peak
}

// Settle gives back what Reserve took and the work has not used. It takes nil.
func (a *Account) Settle() {
	if a == nil {
		return
	}
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	b.settle(a)
	b.serve()
}

func (b *Budget) settle(a *Account) {
	b.add(a, -a.credit)
	a.credit = 0
}

// endWork needs the lock, and leaves the account with only what its owner keeps.
func (b *Budget) endWork(a *Account) {
	b.settle(a)
	b.add(a, -a.page)
	if b.overdrawn[a.use] == a {
		b.overdrawn[a.use] = nil
	}
	if a.attempt != nil {
		b.attempts.Remove(a.attempt)
	}
	a.page, a.age, a.attempt, a.putBack = 0, 0, nil, false
}

// Close gives back all that the account holds. Its instances must have been closed.
func (a *Account) Close() {
	a.endComputing()
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	b.move(a, nil)
	b.endWork(a)
	b.add(a, -a.bytes)
	a.closed = true
	b.serve()
}
