package sandbox

import "sync"

// spare holds the last clone of an instance, for as long as that stays as it
// is. The next clone then takes one pass over pages that are there already,
// where a guest from the pool would have to be reset and to fault them all in.
type spare struct {
	// size is the memory's. A clone that has grown is of no use.
	size int

	mu      sync.Mutex // guards the rest, since a clone may be closed on any goroutine
	guest   *guest
	dropped bool
}

func (s *spare) take() *guest {
	s.mu.Lock()
	defer s.mu.Unlock()
	g := s.guest
	s.guest = nil
	return g
}

func (s *spare) keep(g *guest) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	wanted := !s.dropped && s.guest == nil && len(g.memory.Bytes()) == s.size
	if wanted {
		s.guest = g
	}
	return wanted
}

func (s *spare) drop() {
	s.mu.Lock()
	s.dropped = true
	s.mu.Unlock()
	if g := s.take(); g != nil {
		g.release(false)
	}
}
