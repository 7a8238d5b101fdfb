package sandbox

import (
	"sync"

	"github.com/reprise-engine/reprise/wasm/sandbox/internal/linear"
)

// spare holds the last clone of an instance, for as long as that stays as it
// is. The next clone then takes one pass over pages that are there already,
// where a guest from the pool would have to be reset and to fault them all in.
type spare struct {
	// source is the instance's memory, which is written only after drop.
	source linear.Memory
	// size is the memory's. A clone that has grown is of no use.
	size int
	// account is the instance's, and pays for the clone while that is kept.
	account Account

	mu    sync.Mutex // guards the rest, since a clone may be closed on any goroutine
	guest *guest
	// reverted means that the guest's memory is equal to the source.
	reverted, reused, dropped bool
}

// take returns a guest whose memory is equal to the source, or nil.
func (s *spare) take() *guest {
	s.mu.Lock()
	defer s.mu.Unlock()
	g := s.guest
	if g != nil && !s.reverted {
		linear.Revert(g.memory, s.source)
	}
	s.guest, s.reused = nil, s.reused || g != nil
	return g
}

func (s *spare) keep(g *guest) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.dropped || s.guest != nil || len(g.memory.Bytes()) != s.size {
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
	if s.guest != nil && !s.reverted {
		linear.Revert(s.guest.memory, s.source)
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
