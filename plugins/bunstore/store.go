// Package bunstore implements the store contract on a SQL database with the
// tables of package schema. A backend connects, migrates, and gives a Dialect.
//
// One goroutine writes, on a connection of its own. It takes every change that
// is waiting, reads the versions that their guards name, decides each change
// in memory, and writes the winners with statements of many rows, all in one
// transaction of two round trips. Reads use the pool's other connections.
package bunstore

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/uptrace/bun"

	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/schema"
)

var errClosed = errors.New("the store is closed")

// Store is a store.Store on a SQL database.
type Store struct {
	db        *bun.DB
	dialect   Dialect
	watchdog  *watchdog
	shortRead rowSource
	// largePages has an item for each read that is past largePageBytes.
	largePages chan struct{}

	mu      sync.RWMutex // held for reading to send on queue, and for writing to close it
	closed  bool
	queue   chan *request
	stopped chan struct{} // closed when the writer has ended
}

var _ store.Store = (*Store)(nil)

// New returns a store on db, which must be migrated and must allow at least
// two connections. Closing the store closes db.
func New(db *bun.DB, d Dialect) *Store {
	s := &Store{
		db:         db,
		dialect:    d,
		watchdog:   &watchdog{dialect: d},
		shortRead:  newReader(db, d),
		queue:      make(chan *request, maxGroupChanges),
		largePages: make(chan struct{}, max(1, runtime.GOMAXPROCS(0)/2)),
		stopped:    make(chan struct{}),
	}
	go func() {
		defer close(s.stopped)
		newWriter(db, s.watchdog).run(s.queue)
	}()
	return s
}

// Ping implements store.Store.
func (s *Store) Ping(ctx context.Context) error {
	return s.read(ctx, func(ctx context.Context) error {
		version, err := schema.Version(ctx, s.db)
		writable := true
		if server, ok := s.watchdog.dialect.(Server); ok && err == nil {
			err = s.db.QueryRowContext(ctx, server.Writable()).Scan(&writable)
		}
		switch {
		case err != nil:
			return err
		case version == 0:
			return fmt.Errorf("%w: its tables are gone: restore the database, or restart reprise to make them anew", store.ErrUnavailable)
		case !writable:
			return fmt.Errorf("%w: the database is read-only: connect to the primary server", store.ErrUnavailable)
		}
		return nil
	})
}

// Close implements store.Store. It may be called more than once.
func (s *Store) Close() error {
	s.mu.Lock()
	if !s.closed {
		s.closed = true
		close(s.queue)
	}
	s.mu.Unlock()
	<-s.stopped
	return s.db.Close()
}
