package sandbox

import (
	"sync"

	"github.com/reprise-engine/reprise/wasm/sandbox/internal/linear"
)

// spareEvents is how many events a spare outlasts with no clone. An update that is validated takes a few.
const spareEvents = 4

// spare holds the last clone of an instance, for as long as that is cloned often. The next
// clone then takes one pass over pages that are there already, where a guest from the pool
// would have to be reset and to fault them all in.
type spare struct {
	mu sync.Mutex // guards the rest, since a clone may be closed on any goroutine
	// source is the instance's memory, which is written only after age or drop.
	source linear.Memory
	// size is the source's at its last clone. A clone that is larger is of no use.
	size int
	// account is the instance's, and pays for the clone while that is kept.
	account Account

	guest *guest
	// events counts the instance's since its last clone.
	events int
	// reverted means that the guest's memory is equal to the source, and reused that the last two clones were of one state.
	reverted, reused, dropped bool
}

// take returns a guest whose memory is equal to that of src, or nil.
func (s *spare) take(src *guest) *guest {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.source, s.size, s.account = src.memory, len(src.memory.Bytes()), src.charge.account
	g := s.guest
	if g != nil && !s.reverted {
		linear.Recopy(g.memory, s.source)
	}
	s.guest, s.reused, s.events = nil, s.events == 0 && (s.reused || g != nil), 0
	return g
}

// age comes before each of the instance's events, and reports whether the spare is still worth keeping.
func (s *spare) age() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.events++
	s.reverted = false
	return s.events <= spareEvents
}

func (s *spare) keep(g *guest) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.dropped || s.guest != nil || len(g.memory.Bytes()) > s.size {
		return false
	}
	g.charge.moveTo(s.account)
	if s.guest, s.reverted = g, false; s.reused {
		// A state that was cloned twice is likely to be again, and that caller need not wait.
		go s.revert()
	}
	return true
}

func (s *spare) revert() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.guest != nil && !s.reverted && s.events == 0 {
		linear.Recopy(s.guest.memory, s.source)
		s.reverted = true
	}
}

func (s *spare) drop() {
	s.mu.Lock()
	g := s.guest
	s.guest, s.dropped = nil, true
	s.mu.Unlock()
	if g != nil {
		g.release(false)
	}
}
