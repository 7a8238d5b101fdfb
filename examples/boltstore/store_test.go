package main

import (
	"errors"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/plugins/storetest"
)

func tempURL(t *testing.T) string {
	return "bolt:" + filepath.Join(t.TempDir(), "test.bolt")
}

func openTemp(t *testing.T) *boltStore {
	t.Helper()
	s, err := open(t.Context(), tempURL(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s.(*boltStore)
}

// checkContract shares one store among a case's connections, because the file
// can be open only once. Shared counts them, and closes the store with the last.
func checkContract(t *testing.T, openStore func() (store.Store, error)) {
	connect := storetest.Shared(openStore)
	storetest.Run(t, func(t *testing.T) store.Store {
		s, err := connect()
		if err != nil {
			t.Fatal(err)
		}
		return s
	})
}

func TestContract(t *testing.T) {
	url := tempURL(t)
	checkContract(t, func() (store.Store, error) { return open(t.Context(), url) })
}

func TestBadURL(t *testing.T) {
	for _, url := range []string{"bolt:", filepath.Join(t.TempDir(), "no-scheme")} {
		if _, err := open(t.Context(), url); err == nil || !strings.Contains(err.Error(), "bolt:PATH") {
			t.Errorf("open(%q) = %v, want the form of a URL", url, err)
		}
	}
}

func putRecord(id byte, data []byte) store.Change {
	record := store.Record{RecordKey: store.RecordKey{Kind: "kind", Key: "key"}, Version: int64(id), Data: data}
	return store.Change{ID: [16]byte{id}, Namespace: "ns", Records: []store.RecordWrite{{Record: record, Expect: store.Any}}}
}

func wantOutcome(t *testing.T, s store.Store, c store.Change, want store.Outcome) {
	t.Helper()
	if got, err := s.Commit(t.Context(), []store.Change{c}); err != nil || got[0].Outcome != want {
		t.Errorf("change %d: got %v, %v; want outcome %v", c.ID[0], got, err, want)
	}
}

func TestCommitsPruneOnlyOldReceipts(t *testing.T) {
	s, now := openTemp(t), time.Now()
	s.now = func() time.Time { return now }
	wantOutcome(t, s, putRecord(1, nil), store.Applied)

	now = now.Add(receiptAge - store.ReceiptLifetime + time.Second)
	wantOutcome(t, s, putRecord(2, nil), store.Applied)

	now = now.Add(store.ReceiptLifetime)
	wantOutcome(t, s, putRecord(3, nil), store.Applied)
	wantOutcome(t, s, putRecord(2, nil), store.AlreadyApplied)
	wantOutcome(t, s, putRecord(1, nil), store.Applied)
}

func TestWaitingCommitsShareATransaction(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, gate := openTemp(t), make(chan struct{})
		s.now = func() time.Time { <-gate; return time.Now() } // holds the writer in its transaction
		lastTx := func() (id int) {
			if err := s.db.View(func(tx *bolt.Tx) error { id = tx.ID(); return nil }); err != nil {
				t.Fatal(err)
			}
			return id
		}
		before := lastTx()
		var callers sync.WaitGroup
		for id := range byte(10) {
			callers.Go(func() { wantOutcome(t, s, putRecord(id+1, nil), store.Applied) })
			synctest.Wait()
		}
		close(gate)
		callers.Wait()
		if n := lastTx() - before; n != 2 {
			t.Errorf("got %d transactions, want one for the first call and one for the nine behind it", n)
		}
	})
}

func TestRowChangesBetweenSmallAndLarge(t *testing.T) {
	s := openTemp(t)
	for i, size := range []int{1, largeRow + 1, largeRow + 2, 2} {
		data := strings.Repeat("x", size)
		wantOutcome(t, s, putRecord(byte(i+1), []byte(data)), store.Applied)
		got, err := s.Records(t.Context(), store.RecordQuery{Namespace: "ns"})
		if err != nil || len(got) != 1 || string(got[0].Data) != data {
			t.Fatalf("a row of %d bytes did not read back: %d rows, %v", size, len(got), err)
		}
	}
}

func TestClosedStoreIsUnavailable(t *testing.T) {
	s := openTemp(t)
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	_, commitErr := s.Commit(t.Context(), []store.Change{putRecord(1, nil)})
	if pingErr := s.Ping(t.Context()); !errors.Is(commitErr, store.ErrUnavailable) || !errors.Is(pingErr, store.ErrUnavailable) {
		t.Errorf("Commit: %v; Ping: %v; want ErrUnavailable from both", commitErr, pingErr)
	}
}
