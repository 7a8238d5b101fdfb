package workers

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/reprise-engine/reprise/host/internal/notify"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// A read of the store names at most queuesPerRead queues, and the dispatcher's asks for at most dispatchPage tasks.
const queuesPerRead, dispatchPage = 200, 256

// dispatcher brings due tasks to the polls that wait on this host. It reads the
// store for all of them together, so waiting costs the same however many there are.
type dispatcher struct {
	waitList waitList
	wakeup   notify.Wakeup
	// nextKinds makes a poll for several kinds of task alternate between them. It is indexed
	// by a worker's incarnation, and a collision only affects fairness.
	nextKinds [1024]atomic.Int32
	ahead     readAhead

	mu sync.Mutex // guards the rest
	// unread holds the queues that may have tasks for sleeping polls.
	unread map[string]bool
	// sweepAt is when all queues are read next.
	sweepAt int64
	// reserved has the versions of the tasks that a poll of this host is about to claim. They are random, and so need no key.
	reserved map[int64]bool
}

func newDispatcher() *dispatcher {
	return &dispatcher{wakeup: notify.NewWakeup(), unread: map[string]bool{}, reserved: map[int64]bool{}}
}

func (d *dispatcher) firstKind(incarnation int64, kinds int) int {
	return int(d.nextKinds[incarnation%int64(len(d.nextKinds))].Load()) % kinds
}

func (d *dispatcher) noteKind(incarnation int64, leased, kinds int) {
	if kinds > 1 {
		d.nextKinds[incarnation%int64(len(d.nextKinds))].Store(int32(leased + 1))
	}
}

// reserve keeps this host's polls from racing each other for a task.
func (d *dispatcher) reserve(version int64) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	taken := d.reserved[version]
	d.reserved[version] = true
	return !taken
}

func (d *dispatcher) release(version int64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.reserved, version)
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
		d.wakeup.Send()
	}
}

// wakeQueue says that a queue of workers may have a task that is due.
func (s *Service) wakeQueue(queue string) {
	if d := s.dispatcher; d.waitList.noteTask(queue) {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.unread[queue] = true
		d.wakeup.Send()
	}
}

// offerIfDue is told of a task that has been stored in a workers' queue, and reports whether a poll of this host will take it.
func (s *Service) offerIfDue(t *rows.Task) bool {
	if t.DueAt > s.engine.Now() {
		s.dispatcher.sweepBy(t.DueAt)
		return false
	}
	offered, reserved := s.dispatcher.offer(*t)
	return offered || reserved
}

// offer wakes one poll for a task that is due, unless one has reserved it or none waits.
func (d *dispatcher) offer(t rows.Task) (offered, reserved bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.reserved[t.Version] {
		return false, true
	}
	// The task is reserved only if a poll waits for it, or a poll that does not wait could miss it.
	w := d.waitList.take(&t, nil)
	if w != nil {
		d.reserved[t.Version] = true
		w.offers <- offer{task: t}
	}
	return w != nil, false
}

// Run offers due tasks to the polls that wait, until ctx ends.
func (s *Service) Run(ctx context.Context) {
	d := s.dispatcher
	for {
		sleeping, sweepAt := d.takeUnread(s.engine.Now())
		for queues := range slices.Chunk(slices.Collect(maps.Keys(sleeping)), queuesPerRead) {
			s.engine.LogFailure(ctx, "read the tasks of workers", s.offerDue(ctx, queues, sleeping))
		}
		select {
		case <-d.wakeup:
		case <-s.engine.At(sweepAt):
		case <-ctx.Done():
			return
		}
	}
}

// takeUnread returns the queues to read now, with the room of the polls in each, and the time of the next sweep.
func (d *dispatcher) takeUnread(now int64) (sleeping map[string]int, sweepAt int64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	sleeping = d.waitList.sleepers()
	if now >= d.sweepAt {
		d.sweepAt = now + notify.Recheck.Microseconds()
	} else {
		maps.DeleteFunc(sleeping, func(queue string, _ int) bool { return !d.unread[queue] })
	}
	clear(d.unread)
	return sleeping, d.sweepAt
}

func (s *Service) offerDue(ctx context.Context, queues []string, sleeping map[string]int) error {
	wanted := 0
	for _, queue := range queues {
		wanted += sleeping[queue]
	}
	due, more, err := s.readDue(ctx, queues, min(wanted, dispatchPage))
	offered := false
	for _, t := range due {
		if made, _ := s.dispatcher.offer(t); made {
			offered = true
		}
	}
	if more && offered {
		for _, queue := range queues {
			s.wakeQueue(queue)
		}
	}
	return err
}

// readDue reads the first due tasks of workers' queues, and reports whether more may follow.
func (s *Service) readDue(ctx context.Context, queues []string, want int) (due []rows.Task, more bool, err error) {
	limit := min(want+s.dispatcher.reservations(), store.DefaultLimit)
	page, err := s.store.Tasks(ctx, store.TaskQuery{Queues: queues, Limit: limit})
	now, size := s.engine.Now(), 0
	for _, row := range page {
		size += len(row.Data)
		if row.DueAt > now {
			s.dispatcher.sweepBy(row.DueAt)
			return due, false, nil
		}
		if t, readable := s.tasks.Decode(ctx, row); readable {
			due = append(due, t)
		}
	}
	return due, len(page) == limit || store.MayEndPage(size), err
}
