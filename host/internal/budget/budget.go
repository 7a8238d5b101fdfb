// Package budget shares a host's memory and processors among the work that it does.
//
// Each piece of work has an Account. When memory is short, idle accounts give theirs up, and work waits
// for its share: namespaces in turn, and within one the oldest work first. One account of each Use may
// overdraw, so something can always go on.
package budget

import (
	"container/list"
	"context"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reprise-engine/reprise/host/internal/fair"
)

// Use is what memory is for.
type Use int

// The uses.
const (
	// Requests are bodies, pages for readers, and copies of a run's code. Their callers wait, so they are refused after a while.
	Requests Use = iota
	// Attempts are put back if they cannot grow.
	Attempts
	// Runs are the guests of turns, and snapshots in the making.
	Runs
	// Modules never wait: the work that needs one pays for loading it.
	Modules
	uses
)

// Uses lists them all.
var Uses = []Use{Requests, Attempts, Runs, Modules}

func (u Use) String() string { return [...]string{"requests", "attempts", "runs", "modules"}[u] }

// weights are for fair.Within. Work that lasts long leaves more for the rest.
var weights = [uses]int64{Requests: 2, Attempts: 4, Runs: 8}

// A host's memory is in eighths. One is for the sandbox's unused instances, one for all that is too small to count, and accounts share the rest.
const eighths = 8

// PoolBytes is the part of a host's memory that its sandbox may keep in unused instances.
func PoolBytes(total int64) int64 { return total / eighths }

// group is what fair shares go to.
type group struct {
	use       Use
	namespace string
}

// Budget is safe for concurrent use.
type Budget struct {
	limit int64
	// pages has an item for each read of a page that is in flight, and so not counted yet.
	pages      chan struct{}
	processors processors
	// Refusals counts the requests that have waited for memory in vain.
	Refusals atomic.Int64

	mu   sync.Mutex // guards the rest, and the fields of each account that say so
	used int64
	// byUse counts all accounts, and byGroup those that are at work.
	byUse   [uses]int64
	byGroup map[group]int64
	// warm and cold have the idle accounts, longest idle first. Those in cold have been shrunk.
	warm, cold           list.List
	warmBytes, idleBytes int64
	idleByUse            [uses]int64
	// releasedSince is set while a quiet account is released, to when that went idle.
	releasedSince time.Time
	waiting       fair.Line[group, *claim]
	waiters       [uses]int64
	// overdrawn has the account of each use that may go over the limit.
	overdrawn [uses]*Account
	// attempts has those at work, oldest first.
	attempts list.List
	ages     int64
}

// New returns the budget of a host that may use so many bytes in all.
func New(total int64) *Budget {
	const bytesForEachPage, fewestPages, mostPages = 256 << 20, 2, 256
	b := &Budget{
		limit: total - 2*(total/eighths), byGroup: map[group]int64{},
		pages: make(chan struct{}, min(max(total/bytesForEachPage, fewestPages), mostPages)),
	}
	b.processors.count = runtime.GOMAXPROCS(0)
	return b
}

// Usage is how a budget stands, in bytes but for Waiting.
type Usage struct {
	Limit int64
	// Used includes Idle. Waiting counts the accounts that wait for memory.
	Used, Idle, Waiting [uses]int64
}

// Usage returns how it stands now.
func (b *Budget) Usage() Usage {
	b.mu.Lock()
	defer b.mu.Unlock()
	return Usage{Limit: b.limit, Used: b.byUse, Idle: b.idleByUse, Waiting: b.waiters}
}

const (
	// QuietAfter is when an idle account is given up though nothing needs its memory.
	QuietAfter = 30 * time.Second
	// quietBytes is what a quiet host may keep all the same, for the work that it did last.
	quietBytes = 80 << 20
)

// Run releases what has been idle for long, until ctx ends.
func (b *Budget) Run(ctx context.Context) {
	const worthACollection = 64 << 20
	ticks := time.NewTicker(QuietAfter / 6)
	defer ticks.Stop()
	for total := int64(0); ; {
		select {
		case <-ticks.C:
		case <-ctx.Done():
			return
		}
		freed := b.releaseQuiet()
		total += freed
		if freed == 0 && total > worthACollection {
			// Part of that is on the Go heap, which an idle process collects only every few minutes.
			debug.FreeOSMemory()
			total = 0
		}
	}
}
