package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/reprise-engine/reprise/plugins/store"
)

// lockWait lets a process that is just exiting release the file.
const lockWait = time.Second

type boltStore struct {
	db  *bolt.DB
	now func() time.Time // dates receipts, and nothing else

	// syncing keeps reads out during a commit. bbolt shows one to readers just
	// before its last sync, and the contract does not allow that.
	syncing sync.RWMutex

	requests chan *request
	closing  chan struct{}
	stop     sync.Once
	writer   sync.WaitGroup
}

func open(_ context.Context, url string) (store.Store, error) {
	path, ok := strings.CutPrefix(url, "bolt:")
	if !ok || path == "" {
		return nil, errors.New("the URL must have the form bolt:PATH")
	}
	db, err := bolt.Open(path, 0o600, &bolt.Options{Timeout: lockWait, FreelistType: bolt.FreelistMapType})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, fmt.Errorf("%w: %s is locked by another process, and a bolt file serves one host at a time",
			store.ErrUnavailable, path)
	}
	if err != nil {
		return nil, fmt.Errorf("opening bolt file %s: %w", path, err)
	}
	if err := errors.Join(db.Update(createBuckets), syncDir(filepath.Dir(path))); err != nil {
		return nil, errors.Join(fmt.Errorf("preparing bolt file %s: %w", path, err), db.Close())
	}
	s := &boltStore{db: db, now: time.Now, requests: make(chan *request), closing: make(chan struct{})}
	s.writer.Go(s.writeLoop)
	return s, nil
}

// syncDir makes a new file's name survive a power cut: bbolt syncs only the
// file's contents.
func syncDir(path string) error {
	if runtime.GOOS == "windows" {
		return nil // it cannot sync a directory
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

func (s *boltStore) Ping(ctx context.Context) error {
	return s.view(ctx, func(*txn) {})
}

func (s *boltStore) Close() error {
	s.stop.Do(func() { close(s.closing) })
	s.writer.Wait()
	return s.db.Close()
}

// txn keeps a transaction's first error, so that the code that walks and writes
// tables need not check each step. Scans end once it is set.
type txn struct {
	*bolt.Tx
	err error
}

func (tx *txn) fail(err error) {
	if tx.err == nil {
		tx.err = err
	}
}

func (s *boltStore) view(ctx context.Context, fn func(*txn)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s.syncing.RLock()
	defer s.syncing.RUnlock()
	return transact(s.db.View, fn)
}

func (s *boltStore) update(fn func(*txn)) error {
	s.syncing.Lock()
	defer s.syncing.Unlock()
	return transact(s.db.Update, fn)
}

// transact runs fn under db.View or db.Update.
func transact(run func(func(*bolt.Tx) error) error, fn func(*txn)) error {
	var tx txn
	err := run(func(btx *bolt.Tx) error {
		tx.Tx = btx
		fn(&tx)
		return tx.err
	})
	if err != nil && tx.err == nil {
		// The file failed, not the rows: a full disk, say, which may pass.
		return fmt.Errorf("%w: %w", store.ErrUnavailable, err)
	}
	return err
}
