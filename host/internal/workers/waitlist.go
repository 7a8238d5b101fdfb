package workers

import (
	"container/list"
	"sync"
)

// waitList is where a host's polls wait, so that a task wakes one of them and none has to ask the store.
//
// A poll joins, and then in a loop calls beginLook, looks in the store, and calls sleep.
// Whoever has a task takes the waiter that has slept longest, and makes it an offer.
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
	w := &waiter{poll: poll, offers: make(chan offer, 1), list: l}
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
func (w *waiter) sleep() bool {
	w.list.mu.Lock()
	defer w.list.mu.Unlock()
	if w.missed() != w.missedBefore {
		return false
	}
	w.places = make([]*list.Element, len(w.queues))
	for i, q := range w.queues {
		w.places[i] = q.sleeping.PushBack(w)
	}
	return true
}

// wake ends the sleep. If it reports false the waiter has been taken, and an offer is on its way.
func (w *waiter) wake() bool {
	w.list.mu.Lock()
	defer w.list.mu.Unlock()
	sleeping := w.places != nil
	w.leavePlaces()
	return sleeping
}

func (w *waiter) leavePlaces() {
	for i, place := range w.places {
		w.queues[i].sleeping.Remove(place)
	}
	w.places = nil
}

// take returns the waiter that has slept longest in a queue, which the caller owes
// one offer. If there is none it returns nil, and those that are looking will look again.
func (l *waitList) take(name string) *waiter {
	l.mu.Lock()
	defer l.mu.Unlock()
	q := l.queues[name]
	if q == nil {
		return nil
	}
	if q.sleeping.Len() == 0 {
		q.missed++
		return nil
	}
	w := q.sleeping.Front().Value.(*waiter)
	w.leavePlaces()
	return w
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

// sleepers counts the polls that sleep in each queue that has any.
func (l *waitList) sleepers() map[string]int {
	l.mu.Lock()
	defer l.mu.Unlock()
	counts := map[string]int{}
	for name, q := range l.queues {
		if n := q.sleeping.Len(); n > 0 {
			counts[name] = n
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
