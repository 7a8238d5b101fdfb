package activity

import (
	"context"
	"sync"

	"github.com/reprise-engine/reprise/host/internal/fair"
)

// sockets shares the connections that attempts may have open. Namespaces take turns, and each leaves some to the rest.
type sockets struct {
	mu      sync.Mutex // guards the rest, and each user's count
	free    int64
	held    map[string]int64
	waiting fair.Line[string, *socketClaim]
	// overdrawn may go over the limit. Otherwise attempts that each hold one and need another could wait for ever.
	overdrawn *socketUser
}

// socketUser is an attempt.
type socketUser struct {
	namespace string
	count     int
}

type socketClaim struct {
	user    *socketUser
	granted chan struct{}
}

// newSockets leaves a quarter of the process's files to clients, plugins and modules.
func newSockets(files int64) *sockets {
	return &sockets{free: files - files/4, held: map[string]int64{}}
}

// take waits for a socket, which the user must give back.
func (s *sockets) take(ctx context.Context, user *socketUser) error {
	c := &socketClaim{user, make(chan struct{})}
	s.mu.Lock()
	rank := int64(1)
	if user.count > 0 {
		rank = 0
	}
	s.waiting.Push(user.namespace, c, rank)
	s.serve()
	s.mu.Unlock()
	select {
	case <-c.granted:
		return nil
	case <-ctx.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.waiting.Remove(user.namespace, c) {
		return nil
	}
	s.serve()
	return context.Cause(ctx)
}

func (s *sockets) giveBack(user *socketUser) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.add(user, -1)
	s.serve()
}

func (s *sockets) add(user *socketUser, n int) {
	user.count += n
	s.free -= int64(n)
	s.held[user.namespace] += int64(n)
	if s.held[user.namespace] == 0 {
		delete(s.held, user.namespace)
	}
	if user.count == 0 && s.overdrawn == user {
		s.overdrawn = nil
	}
}

func (s *sockets) fits(user *socketUser) bool {
	const weight = 8
	return fair.Within(s.held[user.namespace]+1, s.free-1, weight)
}

func (s *sockets) serve() {
	for {
		c, found := s.waiting.Next(func(c *socketClaim) bool {
			return s.fits(c.user) || s.overdrawn == c.user || (s.overdrawn == nil && c.user.count > 0)
		})
		if !found {
			return
		}
		if !s.fits(c.user) {
			s.overdrawn = c.user
		}
		s.add(c.user, 1)
		close(c.granted)
	}
}
