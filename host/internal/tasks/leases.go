package tasks

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/reprise-engine/reprise/host/internal/rows"
)

// lease is this host's claim on one task.
type lease struct {
	// stored is the task as this host last saw it in the store. It belongs to leases.mu.
	stored rows.Task
	// abort ends the work without an outcome.
	abort context.CancelFunc
	// stop is closed when the workflow has asked for the work to stop.
	stop     chan struct{}
	stopOnce sync.Once
	// heartbeat has the details of a running attempt's last heartbeat.
	heartbeat atomic.Pointer[json.RawMessage]
	// lacksMemory is set while an attempt waits for the memory to begin.
	lacksMemory atomic.Bool
}

// next returns the task as it is to be written next, with its attempt's last heartbeat.
func (l *lease) next() rows.Task {
	t := l.stored
	t.LacksMemory = l.lacksMemory.Load()
	if details := l.heartbeat.Load(); details != nil {
		t.Attempt = new(*t.Attempt)
		t.Attempt.Heartbeat = *details
	}
	return t
}

// leases are this host's current claims on tasks.
type leases struct {
	working sync.WaitGroup

	mu     sync.Mutex // guards the rest
	active map[rows.TaskRef]*lease
	// expected has the leases that a turn has written and not yet started.
	expected map[int64]bool
	// open means that the host takes new tasks.
	open bool
}

func newLeases() *leases {
	return &leases{active: map[rows.TaskRef]*lease{}, expected: map[int64]bool{}}
}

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

func (ls *leases) count() int64 {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	return int64(len(ls.active))
}

func (ls *leases) find(ref rows.TaskRef) *lease {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	return ls.active[ref]
}

// add begins a lease in place of any earlier one on the task. It needs the lock.
func (ls *leases) add(t rows.Task, abort func()) *lease {
	if replaced := ls.active[t.Ref()]; replaced != nil {
		replaced.abort()
	}
	l := &lease{stored: t, abort: abort, stop: make(chan struct{})}
	ls.active[t.Ref()] = l
	return l
}

func (ls *leases) expect(leaseID int64) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	ls.expected[leaseID] = true
}

func (ls *leases) unexpect(leaseID int64) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	delete(ls.expected, leaseID)
}

// owns reports whether this host is at work under the row's lease, or about to be.
func (ls *leases) owns(row *rows.Task) bool {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	l := ls.active[row.Ref()]
	return ls.expected[row.Lease] || (l != nil && l.stored.Lease == row.Lease)
}

// end aborts the work, if it is still going on, and stops renewing its lease. It reports whether that still stood.
func (ls *leases) end(l *lease) (_ rows.Task, held bool) {
	l.abort()
	ls.mu.Lock()
	defer ls.mu.Unlock()
	ref := l.stored.Ref()
	if ls.active[ref] != l {
		return rows.Task{}, false
	}
	delete(ls.active, ref)
	return l.next(), true
}

// observe brings a lease in line with its row, which is nil if it is gone, and reports whether the lease still stands.
func (ls *leases) observe(ref rows.TaskRef, leaseID int64, row *rows.Task) bool {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	l := ls.active[ref]
	if l == nil || l.stored.Lease != leaseID {
		return false
	}
	if row == nil || row.Lease != leaseID {
		l.abort()
		delete(ls.active, ref)
		return false
	}
	l.stored = *row
	if row.Stop {
		l.stopOnce.Do(func() { close(l.stop) })
	}
	return true
}

// toRenew returns the tasks whose leases run out before the given time, the soonest first,
// and those whose rows are wrong about a wait for memory.
func (ls *leases) toRenew(limit int64) (ending []rows.Task) {
	ls.mu.Lock()
	for _, l := range ls.active {
		if l.stored.DueAt < limit || l.stored.LacksMemory != l.lacksMemory.Load() {
			ending = append(ending, l.next())
		}
	}
	ls.mu.Unlock()
	slices.SortFunc(ending, func(a, b rows.Task) int { return cmp.Compare(a.DueAt, b.DueAt) })
	return ending
}

// abortAll ends all work without an outcome, and returns its tasks.
func (ls *leases) abortAll() (aborted []rows.Task) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	for _, l := range ls.active {
		l.abort()
		aborted = append(aborted, l.next())
	}
	clear(ls.active)
	return aborted
}
