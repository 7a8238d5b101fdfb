package engine

import (
	"context"
	"errors"
	"math"
	"sync"
	"time"

	"github.com/reprise-engine/reprise/host/internal/storage"
	"github.com/reprise-engine/reprise/plugins/store"
)

const (
	// sweepEvery is the longest that a due task goes unseen if its notice is lost.
	sweepEvery = time.Second
	sweepPage  = 256
	// never is later than any task is due.
	never = math.MaxInt64
)

// pool bounds how many tasks of one queue this host works on.
type pool struct {
	queue string
	slots chan struct{}
	// finishing has an item for each task that has left its slot, and waits for its outcome to be committed.
	finishing chan struct{}
	nudged    chan struct{}

	mu sync.Mutex
	// earliest is the first due time that the sweep has been told of since it last read.
	earliest int64
}

func newPool(queue string, size int64) *pool {
	return &pool{queue: queue, slots: make(chan struct{}, size), finishing: make(chan struct{}, max(2*size, maxTurnInputs)), nudged: make(chan struct{}, 1), earliest: never}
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

// nudge tells the sweep that a task is due at the given time.
func (p *pool) nudge(dueAt int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if dueAt < p.earliest {
		p.earliest = dueAt
		signal(p.nudged)
	}
}

func (p *pool) swapEarliest(next func(int64) int64) int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.earliest = next(p.earliest)
	return p.earliest
}

// taskQueued makes sure that a task which this host is not working on is seen on time.
func (e *Engine) taskQueued(t *task) {
	pool, due := e.pools[t.queue], t.DueAt <= e.now()
	switch {
	case t.queue == parkedQueue:
		return
	case pool != nil:
		pool.nudge(t.DueAt)
	case !due:
		e.dispatcher.sweepBy(t.DueAt)
	case e.offer(*t) != nobodyWaits:
		return
	}
	if due {
		// This host had no slot or poll for it, and another may.
		e.notices.tellOthers(t.queue)
	}
}

// sweep claims the queue's due tasks. A task whose lease has run out is due
// like any other, so this is all that recovery takes.
func (e *Engine) sweep(ctx context.Context, p *pool) {
	for {
		// A slot comes first, so that no lease runs out while its task waits here.
		select {
		case p.slots <- struct{}{}:
		case <-ctx.Done():
			return
		}
		p.swapEarliest(func(int64) int64 { return never })
		next, err := e.claimDue(ctx, p)
		e.logFailure(ctx, "claim due tasks", err, "queue", p.queue)
		if !e.sleepUntil(ctx, p, next) {
			return
		}
	}
}

func (e *Engine) sleepUntil(ctx context.Context, p *pool, until int64) bool {
	for {
		until = p.swapEarliest(func(earliest int64) int64 { return min(earliest, until) })
		select {
		case <-e.Clock.At(time.UnixMicro(until)):
			return true
		case <-p.nudged:
		case <-ctx.Done():
			return false
		}
	}
}

// claimDue claims one page of tasks, and returns when to look again. It takes
// over the slot that its caller holds.
func (e *Engine) claimDue(ctx context.Context, p *pool) (next int64, err error) {
	limit := min(cap(p.slots)-len(p.slots)+1, sweepPage)
	now := e.now()
	rows, err := e.Storage.Tasks(ctx, store.TaskQuery{Queues: []string{p.queue}, Limit: limit})
	next = now + sweepEvery.Microseconds()
	var due []task
	for _, row := range rows {
		if row.DueAt > now {
			next = min(next, row.DueAt)
			break
		}
		t, err := decodeTask(row)
		if err != nil {
			e.logFailure(ctx, "read a task", errors.Join(err, e.putOff(ctx, row)))
			continue
		}
		if e.leases.owns(&t) {
			// The host is late, not gone, and renews the lease. To claim the task
			// could start it again just after its outcome has been recorded.
			next = min(next, now+e.renewEvery().Microseconds())
			continue
		}
		next = now
		if len(due) > 0 && !p.tryAcquire() {
			break
		}
		due = append(due, t)
	}
	if len(due) == 0 {
		p.release()
		return next, err
	}
	if err := e.claim(p, due); err != nil {
		return now + sweepEvery.Microseconds(), err
	}
	return next, nil
}

// claim leases the tasks, for each of which a slot is held, and starts those that it gets.
func (e *Engine) claim(p *pool, due []task) error {
	results, err := e.rewrite(e.ctx, due, e.markLeased)
	for i, t := range due {
		if err == nil && results[i].OK() {
			e.counters.commits.Add(1)
			e.startTask(t)
		} else {
			p.release()
		}
	}
	return err
}

// putOff moves a task that this host cannot read out of the way of the others.
// It is kept as it is, for a host that can.
func (e *Engine) putOff(ctx context.Context, row store.Task) error {
	write := store.TaskWrite{Task: row, Expect: row.Version}
	write.Version, write.DueAt = storage.NewVersion(), e.now()+time.Minute.Microseconds()
	_, err := e.Storage.ApplyOne(ctx, store.Change{Namespace: row.Namespace, Tasks: []store.TaskWrite{write}})
	return err
}
