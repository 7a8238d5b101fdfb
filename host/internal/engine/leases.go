package engine

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
)

// lease is a task that this host is working on.
type lease struct {
	// stored is the task as this host last saw it in the store. It belongs to leases.mu.
	stored task
	// abort ends the work without an outcome.
	abort context.CancelFunc
	// stop is closed when the workflow has asked for the work to stop.
	stop     chan struct{}
	stopOnce sync.Once
	// heartbeat has the details of a running attempt's last.
	heartbeat atomic.Pointer[json.RawMessage]
}

// withProgress returns a task of the lease as it is to be written next.
func (l *lease) withProgress(t task) task {
	if details := l.heartbeat.Load(); details != nil {
		t.Attempt = new(*t.Attempt)
		t.Attempt.Heartbeat = *details
	}
	return t
}

func (l *lease) requestStop() { l.stopOnce.Do(func() { close(l.stop) }) }

// leases are all the tasks that this host is working on.
type leases struct {
	working sync.WaitGroup

	mu   sync.Mutex // guards the rest
	held map[taskRef]*lease
	// promised holds the leases that a turn has written and not yet started.
	promised map[int64]bool
	// open means that the host takes new tasks.
	open bool
}

func newLeases() *leases { return &leases{held: map[taskRef]*lease{}, promised: map[int64]bool{}} }

func (ls *leases) setOpen(open bool) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	ls.open = open
}

func (ls *leases) isOpen() bool {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	return ls.open
}

func (ls *leases) find(ref taskRef) *lease {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	return ls.held[ref]
}

func (ls *leases) promise(leaseID int64) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	ls.promised[leaseID] = true
}

func (ls *leases) dropPromise(leaseID int64) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	delete(ls.promised, leaseID)
}

// owns reports whether this host is at work under the row's lease, or about to be.
func (ls *leases) owns(row *task) bool {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	l := ls.held[row.ref()]
	return ls.promised[row.Lease] || (l != nil && l.stored.Lease == row.Lease)
}

// end aborts the work, if it is still going on, and stops renewing its lease.
func (ls *leases) end(l *lease) {
	l.abort()
	ls.mu.Lock()
	defer ls.mu.Unlock()
	if ref := l.stored.ref(); ls.held[ref] == l {
		delete(ls.held, ref)
	}
}

// observe brings a held lease in line with its row, which is nil if it is gone.
func (ls *leases) observe(ref taskRef, leaseID int64, row *task) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	switch l := ls.held[ref]; {
	case l == nil || l.stored.Lease != leaseID:
	case row == nil || row.Lease != leaseID:
		l.abort()
		delete(ls.held, ref)
	default:
		l.stored = *row
		if row.Stop {
			l.requestStop()
		}
	}
}

// confirm reports whether the row is leased to this host, and aborts the work if not.
func (ls *leases) confirm(ref taskRef, row *task) bool {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	l := ls.held[ref]
	if l != nil && (row == nil || row.Lease != l.stored.Lease) {
		l.abort()
		delete(ls.held, ref)
		return false
	}
	return l != nil
}

// endingBefore returns the held tasks whose leases run out before the given time.
func (ls *leases) endingBefore(limit int64) []task {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	var ending []task
	for _, l := range ls.held {
		if l.stored.DueAt < limit {
			ending = append(ending, l.withProgress(l.stored))
		}
	}
	return ending
}

// abortAll ends all work without an outcome, and returns its leases, which nothing changes from then on.
func (ls *leases) abortAll() []*lease {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	aborted := slices.Collect(maps.Values(ls.held))
	clear(ls.held)
	for _, l := range aborted {
		l.abort()
	}
	return aborted
}
