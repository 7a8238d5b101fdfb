package engine

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reprise-engine/reprise/host/internal/lobby"
	"github.com/reprise-engine/reprise/host/internal/recent"
	"github.com/reprise-engine/reprise/plugins/store"
)

const (
	workerQueuePrefix = "worker/"
	queuesPerRead     = 200
)

// dispatcher brings due tasks to the polls that wait on this host. It reads the
// store for all of them together, so waiting costs the same however many there are.
type dispatcher struct {
	lobby   lobby.Lobby[*poller, offer]
	stirred chan struct{}
	// nextKinds has a multiplexed poll alternate between kinds. Workers share its entries by chance.
	nextKinds [1024]atomic.Int32
	// announced holds the queues whose routes were stored just now. Another host may delete a namespace, and its routes with it.
	announced recent.Cache[bool]
	ahead     readAhead

	mu sync.Mutex // guards the rest
	// unread holds the queues that may have tasks for sitting polls.
	unread map[string]bool
	// sweepAt is when all queues are read next.
	sweepAt int64
	// reserved holds the tasks that a poll of this host is about to claim.
	reserved map[reservation]bool
}

func newDispatcher() *dispatcher {
	return &dispatcher{stirred: make(chan struct{}, 1), unread: map[string]bool{}, reserved: map[reservation]bool{}}
}

func (d *dispatcher) firstKind(incarnation int64, kinds int) int {
	return int(d.nextKinds[incarnation%int64(len(d.nextKinds))].Load()) % kinds
}

func (d *dispatcher) noteKind(incarnation int64, leased, kinds int) {
	if kinds > 1 {
		d.nextKinds[incarnation%int64(len(d.nextKinds))].Store(int32(leased + 1))
	}
}

// reservation names one version of a task. Versions are drawn at random, so it needs no key.
type reservation int64

func (t *task) reservation() reservation { return reservation(t.version) }

// reserve keeps this host's polls from racing each other for a task.
func (d *dispatcher) reserve(ref reservation) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	taken := d.reserved[ref]
	d.reserved[ref] = true
	return !taken
}

func (d *dispatcher) release(ref reservation) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.reserved, ref)
}

func (d *dispatcher) reservations() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.reserved)
}

// sweepBy brings the next sweep forward.
func (d *dispatcher) sweepBy(at int64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if at < d.sweepAt {
		d.sweepAt = at
		signal(d.stirred)
	}
}

// stir says that a queue of workers may have a task that is due.
func (e *Engine) stir(queue string) {
	if d := e.dispatcher; d.lobby.Stir(queue) {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.unread[queue] = true
		signal(d.stirred)
	}
}

type offering int

const (
	nobodyWaits offering = iota
	alreadyTaken
	madeOffer
)

// offer wakes one poll for a task that is due.
func (e *Engine) offer(t task) offering {
	d := e.dispatcher
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.reserved[t.reservation()] {
		return alreadyTaken
	}
	// The seat comes first. A poll that looks only once would pass over a task that is reserved for nobody.
	seat := d.lobby.Take(t.queue)
	if seat == nil {
		return nobodyWaits
	}
	d.reserved[t.reservation()] = true
	seat.Offers <- offer{task: t}
	return madeOffer
}

// dispatch serves the lobby until ctx ends.
func (e *Engine) dispatch(ctx context.Context) {
	d := e.dispatcher
	for {
		sitting, sweepAt := d.takeUnread(e.now())
		for queues := range slices.Chunk(slices.Collect(maps.Keys(sitting)), queuesPerRead) {
			e.logFailure(ctx, "read the tasks of workers", e.offerDue(ctx, queues, sitting))
		}
		select {
		case <-d.stirred:
		case <-e.Clock.At(time.UnixMicro(sweepAt)):
		case <-ctx.Done():
			return
		}
	}
}

// takeUnread returns the queues to read now, with the number of polls in each, and the time of the next sweep.
func (d *dispatcher) takeUnread(now int64) (sitting map[string]int, sweepAt int64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if sitting = d.lobby.Sitting(); now >= d.sweepAt {
		d.sweepAt = now + sweepEvery.Microseconds()
	} else {
		maps.DeleteFunc(sitting, func(queue string, _ int) bool { return !d.unread[queue] })
	}
	clear(d.unread)
	return sitting, d.sweepAt
}

func (e *Engine) offerDue(ctx context.Context, queues []string, sitting map[string]int) error {
	polls := 0
	for _, queue := range queues {
		polls += sitting[queue]
	}
	due, more, err := e.readDue(ctx, queues, min(polls, sweepPage))
	offered := false
	for _, t := range due {
		offered = e.offer(t) == madeOffer || offered
	}
	if more && offered {
		for _, queue := range queues {
			e.stir(queue)
		}
	}
	return err
}

// readDue reads the first due tasks of workers' queues, and reports whether more may follow.
func (e *Engine) readDue(ctx context.Context, queues []string, want int) (due []task, more bool, err error) {
	limit := min(want+e.dispatcher.reservations(), store.DefaultLimit)
	rows, err := e.Storage.Tasks(ctx, store.TaskQuery{Queues: queues, Limit: limit})
	now, size := e.now(), 0
	for _, row := range rows {
		if size += len(row.Data); row.DueAt > now {
			e.dispatcher.sweepBy(row.DueAt)
			return due, false, nil
		}
		if t, err := decodeTask(row); err != nil {
			e.logFailure(ctx, "read a task", errors.Join(err, e.putOff(ctx, row)))
		} else {
			due = append(due, t)
		}
	}
	return due, len(rows) == limit || size >= store.PageBytes, err
}
