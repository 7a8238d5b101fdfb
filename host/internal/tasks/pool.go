package tasks

import (
	"cmp"
	"math"
	"sync"

	"github.com/reprise-engine/reprise/host/internal/limits"
	"github.com/reprise-engine/reprise/host/internal/notify"
	"github.com/reprise-engine/reprise/host/internal/rows"
)

// never is later than any task is due.
const never = math.MaxInt64

// These are what one namespace may have while it is alone.
const (
	activeAttempts, activeInputs = 256, 64
	// heldInputs counts a delivery once more for each bytesPerInput of its payload.
	heldInputs, bytesPerInput = 16384, 4 << 10
	// oneTurn is as many inputs as a turn takes.
	oneTurn = 512
	// fanOutPerRun is how many attempts of its fan-out one run may have.
	fanOutPerRun = 256
)

// pool bounds how many tasks of one queue this host works on.
type pool struct {
	queue  string
	wakeup notify.Wakeup
	// mostPerRun bounds the tasks of one run.
	mostPerRun int64
	// all has the host's pools. They have shares in common, and so one lock.
	all map[string]*pool

	mu *sync.Mutex // guards the rest
	// active counts the tasks that are not known to be waiting, and held all.
	active, held *share
	// caps count the attempts that have no outcome yet, and finishing those whose outcome waits to be committed.
	caps      []*share
	finishing *share
	byRun     map[runKey]int64
	// backlogs has those that may have tasks.
	backlogs map[rows.Backlog]*backlog
	// reads numbers the reads of backlogs.
	reads int64
	// earliest is when the queue is to be read next.
	earliest int64
}

func newPools(l *limits.Limits) map[string]*pool {
	all, mu := map[string]*pool{}, new(sync.Mutex)
	add := func(queue string, active int64, held *share, mostPerRun int64, caps ...*share) {
		p := &pool{
			queue: queue, wakeup: notify.NewWakeup(), mostPerRun: mostPerRun, all: all, mu: mu,
			active: fairShare(active), held: held, finishing: fairShare(oneTurn),
			byRun: map[runKey]int64{}, backlogs: map[rows.Backlog]*backlog{},
		}
		for _, c := range caps {
			if c != nil {
				p.caps = append(p.caps, c)
			}
		}
		all[queue] = p
	}
	// An attempt that waits most often has a connection open.
	sockets := fairShare(0)
	sockets.size = limits.OpenFiles() / 4 * 3
	attempts := exactShare(l.Activities)
	add(rows.ActivityQueue, activeAttempts, sockets, never, attempts)
	add(rows.FanOutQueue, activeAttempts, sockets, max(fanOutPerRun, l.FanOutActivities), cmp.Or(exactShare(l.FanOutActivities), attempts))
	add(rows.Suspects, activeAttempts, sockets, never, attempts)
	all[rows.Suspects].active = exactShare(1)
	// Suspects have only backlogs. The sweeps of the other attempts find them.
	all[rows.Suspects].earliest = never
	add(rows.InputQueue, activeInputs, fairShare(heldInputs), oneTurn)
	return all
}

// poolFor returns the pool that works on a task which has been found in this one's queue.
func (p *pool) poolFor(t *rows.Task) *pool {
	if p.queue != rows.InputQueue && t.Attempt.IsSuspect() {
		return p.all[rows.Suspects]
	}
	return p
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

// takeSweep returns when the queue is to be read. If that is by now, the caller must read it.
func (p *pool) takeSweep(now int64) (at int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if at = p.earliest; at <= now {
		p.earliest = never
	}
	return at
}
