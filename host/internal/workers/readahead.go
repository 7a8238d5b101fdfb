package workers

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/reprise-engine/reprise/host/internal/rows"
)

const (
	// aheadPage is how many activities of a backlog one poll reads for the next ones.
	aheadPage = 32
	aheadFor  = 100 * time.Millisecond
)

// readAhead holds the front of the backlogs that polls have just found. Its tasks are
// only hints: a claim's guard checks each, and a poll that gets none reads the store.
type readAhead struct {
	mu       sync.Mutex // guards the list, and each backlog's seenAt
	backlogs []*backlog
}

type backlog struct {
	queues []string
	seenAt int64

	// busy guards the rest. It is held while they are read, which a poll whose caller has gone need not wait for.
	busy  chan struct{}
	tasks []rows.Task
	// given has the versions that have been handed out since the last read began.
	given map[int64]bool
}

// find returns nil unless the queues have had a backlog just now.
func (r *readAhead) find(queues []string, now int64) *backlog {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.backlogs = slices.DeleteFunc(r.backlogs, func(b *backlog) bool { return now-b.seenAt > aheadFor.Microseconds() })
	if i := slices.IndexFunc(r.backlogs, func(b *backlog) bool { return slices.Equal(b.queues, queues) }); i >= 0 {
		return r.backlogs[i]
	}
	return nil
}

// note says whether the queues have a backlog.
func (r *readAhead) note(queues []string, backlogged bool, now int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.IndexFunc(r.backlogs, func(b *backlog) bool { return slices.Equal(b.queues, queues) })
	switch {
	case i >= 0 && backlogged:
		r.backlogs[i].seenAt = now
	case i >= 0:
		r.backlogs = slices.Delete(r.backlogs, i, i+1)
	case backlogged:
		r.backlogs = append(r.backlogs, &backlog{queues: queues, seenAt: now, busy: make(chan struct{}, 1)})
	}
}

// takeAhead reserves the next task of a backlog, if the queues have one.
func (s *Service) takeAhead(ctx context.Context, queues []string) (t rows.Task, found bool) {
	d := s.dispatcher
	b := d.ahead.find(queues, s.engine.Now())
	if b == nil {
		return t, false
	}
	select {
	case b.busy <- struct{}{}:
		defer func() { <-b.busy }()
	case <-ctx.Done():
		return t, false
	}
	if len(b.tasks) == 0 {
		// The poll's own read reports a failure.
		due, _, _ := s.readDue(ctx, queues, aheadPage)
		b.tasks = slices.DeleteFunc(due, func(t rows.Task) bool { return b.given[t.Version] })
		b.given = map[int64]bool{}
		d.ahead.note(queues, len(b.tasks) > 1, s.engine.Now())
	}
	for !found && len(b.tasks) > 0 {
		t, b.tasks = b.tasks[0], b.tasks[1:]
		b.given[t.Version], found = true, d.reserve(t.Version)
	}
	return t, found
}
