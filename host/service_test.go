package host_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"
)

// service is what the statement "call NAME" reaches. A call that works is answered with its name.
type service struct {
	*httptest.Server
	mu     sync.Mutex
	states map[string]serviceState
	calls  map[string][]string
	// released counts the first calls of a name that are held no longer.
	released map[string]int
}

type serviceState int

const (
	working serviceState = iota
	broken
	held
)

func newService(t *testing.T) *service {
	s := &service{states: map[string]serviceState{}, calls: map[string][]string{}, released: map[string]int{}}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := r.URL.Path[1:]
		s.mu.Lock()
		defer s.mu.Unlock()
		s.calls[name] = append(s.calls[name], r.URL.Query().Get("key"))
		for number := len(s.calls[name]); s.states[name] == held && number > s.released[name] && r.Context().Err() == nil && t.Context().Err() == nil; {
			s.mu.Unlock()
			time.Sleep(2 * time.Millisecond)
			s.mu.Lock()
		}
		if s.states[name] == broken {
			name = "broken"
		}
		_, _ = fmt.Fprint(w, name)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *service) set(name string, state serviceState) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.states[name] = state
}

func (s *service) release(name string, calls int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.released[name] = calls
}

// keys returns the idempotency key of each call of a name.
func (s *service) keys(name string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls[name])
}
