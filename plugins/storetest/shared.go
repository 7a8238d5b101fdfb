package storetest

import (
	"context"
	"errors"
	"sync"

	"github.com/reprise-engine/reprise/plugins/store"
)

// Shared lets the cases run on a store that can be open only once at a time,
// such as a locked file. The function that it returns gives a connection. The
// store is opened for the first connection, and closed with the last.
func Shared(open func() (store.Store, error)) func() (store.Store, error) {
	return (&sharer{open: open}).connect
}

type sharer struct {
	open func() (store.Store, error)

	mu    sync.Mutex
	store store.Store
	users int
}

func (s *sharer) connect() (store.Store, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.users == 0 {
		opened, err := s.open()
		if err != nil {
			return nil, err
		}
		s.store = opened
	}
	s.users++
	return &share{Store: s.store, sharer: s}, nil
}

func (s *sharer) release() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.users--; s.users > 0 {
		return nil
	}
	return s.store.Close()
}

// A share is one connection to a shared store.
type share struct {
	store.Store
	sharer *sharer

	mu     sync.RWMutex // held for reading by each commit in flight
	closed bool
}

var errClosed = errors.New("the connection is closed")

func (s *share) Commit(ctx context.Context, changes []store.Change) ([]store.Result, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.closed {
		return nil, errClosed
	}
	return s.Store.Commit(ctx, changes)
}

func (s *share) Ping(ctx context.Context) error {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.closed {
		return errClosed
	}
	return s.Store.Ping(ctx)
}

func (s *share) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil
	}
	s.closed = true
	return s.sharer.release()
}
