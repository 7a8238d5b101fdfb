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
	return &share{store: s.store, sharer: s}, nil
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
	store  store.Store
	sharer *sharer

	mu     sync.RWMutex // held for reading by each call in flight
	closed bool
}

var errClosed = errors.New("the connection is closed")

// use makes a call unless the connection is closed.
func use[In, Out any](ctx context.Context, s *share, call func(context.Context, In) (Out, error), in In) (none Out, _ error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.closed {
		return none, errClosed
	}
	return call(ctx, in)
}

func (s *share) Commit(ctx context.Context, changes []store.Change) ([]store.Result, error) {
	return use(ctx, s, s.store.Commit, changes)
}

func (s *share) Workflows(ctx context.Context, q store.WorkflowQuery) ([]store.Workflow, error) {
	return use(ctx, s, s.store.Workflows, q)
}

func (s *share) Runs(ctx context.Context, q store.RunQuery) ([]store.Run, error) {
	return use(ctx, s, s.store.Runs, q)
}

func (s *share) Events(ctx context.Context, q store.EventQuery) ([]store.Event, error) {
	return use(ctx, s, s.store.Events, q)
}

func (s *share) Tasks(ctx context.Context, q store.TaskQuery) ([]store.Task, error) {
	return use(ctx, s, s.store.Tasks, q)
}

func (s *share) Messages(ctx context.Context, q store.MessageQuery) ([]store.Message, error) {
	return use(ctx, s, s.store.Messages, q)
}

func (s *share) Workers(ctx context.Context, q store.WorkerQuery) ([]store.Worker, error) {
	return use(ctx, s, s.store.Workers, q)
}

func (s *share) Records(ctx context.Context, q store.RecordQuery) ([]store.Record, error) {
	return use(ctx, s, s.store.Records, q)
}

func (s *share) CountTasks(ctx context.Context, q store.TaskQuery) (int64, error) {
	return use(ctx, s, s.store.CountTasks, q)
}

func (s *share) CountMessages(ctx context.Context, q store.MessageQuery) (int64, error) {
	return use(ctx, s, s.store.CountMessages, q)
}

func (s *share) Ping(ctx context.Context) error {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.closed {
		return errClosed
	}
	return s.store.Ping(ctx)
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
