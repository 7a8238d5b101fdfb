// Package lobby is where a host's polls wait, so that a task wakes one of them
// and none has to ask the store.
//
// A poll enters, and then in a loop marks, looks in the store, and sits. Whoever
// has a task takes the seat that has waited longest, and makes it an offer.
package lobby

import (
	"container/list"
	"sync"
)

// Lobby holds the seats of all queues. P describes a poll, and O is what it can be offered.
type Lobby[P, O any] struct {
	mu     sync.Mutex // guards the rest, and the queues and seats
	queues map[string]*queue
	seats  int64
}

type queue struct {
	name    string
	seats   int
	sitting list.List
	// stirs counts the times that a task may have come which no sitting poll was offered.
	stirs uint64
}

// Seat is one poll's place.
type Seat[P, O any] struct {
	Poll P
	// Offers gets exactly one value after each Take.
	Offers chan O

	lobby  *Lobby[P, O]
	queues []*queue
	// places is empty unless the poll is sitting.
	places []*list.Element
	marked uint64
}

// Enter returns a seat for distinct queues, or nil if there are most seats already.
func (l *Lobby[P, O]) Enter(poll P, queues []string, most int64) *Seat[P, O] {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.seats >= most {
		return nil
	}
	if l.seats++; l.queues == nil {
		l.queues = map[string]*queue{}
	}
	s := &Seat[P, O]{Poll: poll, Offers: make(chan O, 1), lobby: l}
	for _, name := range queues {
		if l.queues[name] == nil {
			l.queues[name] = &queue{name: name}
		}
		l.queues[name].seats++
		s.queues = append(s.queues, l.queues[name])
	}
	return s
}

// Leave gives up a seat that is not sitting.
func (s *Seat[P, O]) Leave() {
	s.lobby.mu.Lock()
	defer s.lobby.mu.Unlock()
	s.lobby.seats--
	for _, q := range s.queues {
		if q.seats--; q.seats == 0 {
			delete(s.lobby.queues, q.name)
		}
	}
}

// Mark is called before a look in the store.
func (s *Seat[P, O]) Mark() {
	s.lobby.mu.Lock()
	defer s.lobby.mu.Unlock()
	s.marked = s.stirs()
}

func (s *Seat[P, O]) stirs() (sum uint64) {
	for _, q := range s.queues {
		sum += q.stirs
	}
	return sum
}

// Sit starts to wait, unless a task may have come since Mark.
func (s *Seat[P, O]) Sit() bool {
	s.lobby.mu.Lock()
	defer s.lobby.mu.Unlock()
	if s.stirs() != s.marked {
		return false
	}
	s.places = make([]*list.Element, len(s.queues))
	for i, q := range s.queues {
		s.places[i] = q.sitting.PushBack(s)
	}
	return true
}

// Rise ends the wait. If it reports false the seat has been taken, and an offer is on its way.
func (s *Seat[P, O]) Rise() bool {
	s.lobby.mu.Lock()
	defer s.lobby.mu.Unlock()
	sitting := s.places != nil
	s.rise()
	return sitting
}

func (s *Seat[P, O]) rise() {
	for i, place := range s.places {
		s.queues[i].sitting.Remove(place)
	}
	s.places = nil
}

// Take returns the seat that has sat longest in a queue, which the caller owes
// one offer. If there is none it returns nil, and those that are looking will look again.
func (l *Lobby[P, O]) Take(name string) *Seat[P, O] {
	l.mu.Lock()
	defer l.mu.Unlock()
	q := l.queues[name]
	if q == nil {
		return nil
	}
	if q.sitting.Len() == 0 {
		q.stirs++
		return nil
	}
	s := q.sitting.Front().Value.(*Seat[P, O])
	s.rise()
	return s
}

// Stir says that a queue may have a task, and reports whether any poll sits there.
func (l *Lobby[P, O]) Stir(name string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	q := l.queues[name]
	if q == nil {
		return false
	}
	q.stirs++
	return q.sitting.Len() > 0
}

// Sitting counts the polls that wait in each queue that has any.
func (l *Lobby[P, O]) Sitting() map[string]int {
	l.mu.Lock()
	defer l.mu.Unlock()
	counts := map[string]int{}
	for name, q := range l.queues {
		if n := q.sitting.Len(); n > 0 {
			counts[name] = n
		}
	}
	return counts
}

// Seats counts the polls that have entered and not left.
func (l *Lobby[P, O]) Seats() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.seats
}
