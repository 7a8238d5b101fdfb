package tasks

import (
	"math"
	"sync"

	"github.com/reprise-engine/reprise/host/internal/notify"
)

// never is later than any task is due.
const never = math.MaxInt64

// pool bounds how many tasks of one queue this host works on.
type pool struct {
	queue string
	slots chan struct{}
	// finishing has an item for each task that has left its slot, and waits for its outcome to be committed.
	finishing chan struct{}
	wakeup    notify.Wakeup

	mu sync.Mutex // guards earliest
	// earliest is the first due time that the sweep has been told of since it last read.
	earliest int64
}

func newPool(queue string, size int64) *pool {
	// This is as many outcomes as one turn takes.
	const leastFinishing = 512
	return &pool{
		queue: queue, slots: make(chan struct{}, size), finishing: make(chan struct{}, max(2*size, leastFinishing)),
		wakeup: notify.NewWakeup(), earliest: never,
	}
}

func (p *pool) tryAcquire() bool {
	select {
	case p.slots <- struct{}{}:
		return true
	default:
		return false
	}
}

func (p *pool) release() { <-p.slots }

// leaveSlot frees a slot early, unless outcomes are piling up. It returns what is then to be released.
func (p *pool) leaveSlot() (release func()) {
	select {
	case p.finishing <- struct{}{}:
		p.release()
		return func() { <-p.finishing }
	default:
		return p.release
	}
}

// sweepBy tells the sweep that a task is due at the given time.
func (p *pool) sweepBy(dueAt int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if dueAt < p.earliest {
		p.earliest = dueAt
		p.wakeup.Send()
	}
}

func (p *pool) swapEarliest(next func(int64) int64) int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.earliest = next(p.earliest)
	return p.earliest
}
