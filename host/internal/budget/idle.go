package budget

import (
	"container/list"
	"time"
)

// Idle ends the account's work, and offers what it still holds to other work. Its Holder must be set.
// It calls no Holder, so the owner may hold a lock. Once that is released, it should call Trim.
func (a *Account) Idle() {
	a.endComputing()
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	b.endWork(a)
	b.move(a, &b.warm)
	a.idleSince = time.Now()
	if a.use == Modules && !b.releasedSince.IsZero() {
		// Its last user has just been released for being quiet, so it has been quiet as long.
		a.idleSince = b.releasedSince
		b.warm.MoveToFront(a.place)
	}
	b.serve()
}

// Wake takes an idle account back, for new work. It calls no Holder.
func (a *Account) Wake() {
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	b.move(a, nil)
}

// move puts an account at the end of a list of idle ones, or with nil in none. It needs the lock.
func (b *Budget) move(a *Account, to *list.List) {
	b.count(a, -a.bytes)
	if a.place != nil {
		b.warm.Remove(a.place)
		b.cold.Remove(a.place)
	}
	if a.place, a.isCold = nil, to == &b.cold; to != nil {
		a.place = to.PushBack(a)
	}
	b.count(a, a.bytes)
}

// Trim has idle accounts give way, if the budget is overdrawn.
func (b *Budget) Trim() {
	for b.giveWay(func() *list.List {
		// Modules that are in use do not count as free, though it may be only idle accounts that use them.
		modulesCrowd := !b.waiting.IsEmpty() && b.byGroup[group{use: Modules}] > b.limit/2
		switch {
		case b.used <= b.limit && !modulesCrowd:
			return nil
		case b.cold.Len() == 0 || b.warmBytes > b.limit/eighths:
			return &b.warm
		}
		return &b.cold
	}) {
	}
}

// giveWay shrinks the first account of the warm list, or evicts that of the cold one, whichever
// choose returns under the lock. It reports whether there was one.
func (b *Budget) giveWay(choose func() *list.List) bool {
	b.mu.Lock()
	from := choose()
	if from == nil || from.Len() == 0 {
		b.mu.Unlock()
		return false
	}
	a := from.Front().Value.(*Account)
	holder := a.Holder
	if from == &b.warm {
		b.move(a, &b.cold)
		b.mu.Unlock()
		holder.Shrink()
	} else {
		b.move(a, nil)
		b.mu.Unlock()
		holder.Evict()
	}
	return true
}

// releaseQuiet returns about how many bytes it has freed.
func (b *Budget) releaseQuiet() (freed int64) {
	isQuiet := func(l *list.List) bool {
		return l.Len() > 0 && time.Since(l.Front().Value.(*Account).idleSince) >= QuietAfter
	}
	for b.giveWay(func() *list.List {
		b.releasedSince = time.Time{}
		switch {
		// Modules count though they are in use, since it may be only idle accounts that use them.
		case b.idleBytes+b.byGroup[group{use: Modules}] <= quietBytes:
			return nil
		case isQuiet(&b.cold):
			oldest := b.cold.Front().Value.(*Account)
			freed, b.releasedSince = freed+oldest.bytes, oldest.idleSince
			return &b.cold
		case isQuiet(&b.warm):
			return &b.warm
		}
		return nil
	}) {
	}
	return freed
}
