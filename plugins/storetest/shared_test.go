package storetest_test

import (
	"errors"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/reprise-engine/reprise/plugins/sqlite"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/plugins/storetest"
)

// locking is a store that holds a lock while it is open.
type locking struct {
	store.Store
	lock *atomic.Bool
}

func (l locking) Close() error {
	defer l.lock.Store(false)
	return l.Store.Close()
}

func TestSharedStoreIsOpenOnlyOnceAndPasses(t *testing.T) {
	url, lock := "sqlite:"+filepath.Join(t.TempDir(), "store.db"), new(atomic.Bool)
	connect := storetest.Shared(func() (store.Store, error) {
		if lock.Swap(true) {
			return nil, errors.New("the store is locked")
		}
		s, err := sqlite.Open(t.Context(), url)
		return locking{s, lock}, err
	})
	storetest.Run(t, func(t *testing.T) store.Store {
		s, err := connect()
		if err != nil {
			t.Fatal(err)
		}
		return s
	})
	if lock.Load() {
		t.Error("the store was left open")
	}
}
