package workers

import (
	"container/list"
	"slices"
	"sync"

	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// waitList is where a host's polls wait, so that a task wakes one of them and none has to ask the store.
//
// A poll joins, and then in a loop calls beginLook, looks in the store, and calls sleep.
// Whoever has a task takes room from the waiter that has slept longest, and makes it an offer.
type waitList struct {
	mu      sync.Mutex // guards the rest, and the queues and waiters
	queues  map[string]*waitQueue
	waiters int64
}

type waitQueue struct {
	name     string
	waiters  int
	sleeping list.List
	// missed counts the times that a task may have come which no sleeping poll was offered.
	missed uint64
}

// waiter is one poll in the list.
type waiter struct {
	poll *poller
	// offers gets exactly one value after each take.
	offers chan offer
	// room is what is left of the poll's while it sleeps, and taken counts the takes in that sleep.
	room  room
	taken int

	list   *waitList
	queues []*waitQueue
	// places is empty unless the poll is sleeping.
	places []*list.Element
	// missedBefore is the sum of its queues' missed when its last look began.
	missedBefore uint64
}

// join returns a waiter for distinct queues, or nil if there are most waiters already.
func (l *waitList) join(poll *poller, queues []string, most int64) *waiter {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.waiters >= most {
		return nil
	}
	l.waiters++
	if l.queues == nil {
		l.queues = map[string]*waitQueue{}
	}
	w := &waiter{poll: poll, offers: make(chan offer, poll.Room), list: l}
	for _, name := range queues {
		if l.queues[name] == nil {
			l.queues[name] = &waitQueue{name: name}
		}
		l.queues[name].waiters++
		w.queues = append(w.queues, l.queues[name])
	}
	return w
}

// leave removes a waiter that is not sleeping.
func (w *waiter) leave() {
	w.list.mu.Lock()
	defer w.list.mu.Unlock()
	w.list.waiters--
	for _, q := range w.queues {
		q.waiters--
		if q.waiters == 0 {
			delete(w.list.queues, q.name)
		}
	}
}

// beginLook is called before a look in the store.
func (w *waiter) beginLook() {
	w.list.mu.Lock()
	defer w.list.mu.Unlock()
	w.missedBefore = w.missed()
}

func (w *waiter) missed() (sum uint64) {
	for _, q := range w.queues {
		sum += q.missed
	}
	return sum
}

// sleep makes the waiter one that can be taken, unless a task may have come since beginLook.
// One that is about to reply anyway goes first, which saves another poll its reply.
func (w *waiter) sleep(left room, first bool) bool {
	w.list.mu.Lock()
	defer w.list.mu.Unlock()
	if w.missed() != w.missedBefore {
		return false
	}
	w.room, w.taken, w.places = left, 0, make([]*list.Element, len(w.queues))
	for i, q := range w.queues {
		if first {
			w.places[i] = q.sleeping.PushFront(w)
		} else {
			w.places[i] = q.sleeping.PushBack(w)
		}
	}
	return true
}

// wake ends the sleep, and returns how many offers it has had or is owed.
func (w *waiter) wake() (offers int) {
	w.list.mu.Lock()
	defer w.list.mu.Unlock()
	w.leavePlaces()
	return w.taken
}

func (w *waiter) leavePlaces() {
	for i, place := range w.places {
		w.queues[i].sleeping.Remove(place)
	}
	w.places = nil
}

// take returns the first waiter in a task's queue, which the caller owes one offer. If there is none it
// returns nil, and those that are looking will look again. With a fence, only the waiter that made it will do.
func (l *waitList) take(t *rows.Task, fence *store.Fence) *waiter {
	l.mu.Lock()
	defer l.mu.Unlock()
	q := l.queues[t.Queue]
	if q == nil {
		return nil
	}
	if q.sleeping.Len() == 0 {
		q.missed++
		return nil
	}
	w := q.sleeping.Front().Value.(*waiter)
	if fence != nil && !w.poll.made(fence) {
		return nil
	}
	w.taken++
	w.room.use(t)
	if w.room.isFull() {
		w.leavePlaces()
	}
	return w
}

// othersSleep reports whether a poll waits for work in each of the waiter's queues, so that none has a backlog.
func (w *waiter) othersSleep() bool {
	w.list.mu.Lock()
	defer w.list.mu.Unlock()
	return !slices.ContainsFunc(w.queues, func(q *waitQueue) bool {
		return q.sleeping.Len() == 0 || q.sleeping.Back().Value.(*waiter).poll.reporting != nil
	})
}

// noteTask says that a queue may have a task, and reports whether any poll sleeps there.
func (l *waitList) noteTask(name string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	q := l.queues[name]
	if q == nil {
		return false
	}
	q.missed++
	return q.sleeping.Len() > 0
}

// sleepers counts the tasks that sleeping polls have room for, in each queue that has any.
func (l *waitList) sleepers() map[string]int {
	l.mu.Lock()
	defer l.mu.Unlock()
	counts := map[string]int{}
	for name, q := range l.queues {
		for place := q.sleeping.Front(); place != nil && counts[name] < dispatchPage; place = place.Next() {
			counts[name] += place.Value.(*waiter).room.tasks
		}
	}
	return counts
}

// size counts the polls that have joined and not left.
func (l *waitList) size() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.waiters
}
