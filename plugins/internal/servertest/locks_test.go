package servertest

import (
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/reprise-engine/reprise/plugins/store"
)

func TestPruningSkipsLockedReceipts(t *testing.T) {
	each(t, func(t *testing.T, url string) {
		commit(t, open(t, url), store.Applied, turn("a", 0), turn("b", 0), turn("c", 0))
		other := raw(t, url, "UPDATE reprise_receipts SET applied_at = 1")
		tx, err := other.Begin()
		must(t, err)
		defer func() { _ = tx.Rollback() }()
		_, err = tx.Exec("SELECT id FROM reprise_receipts ORDER BY id LIMIT 1 FOR UPDATE")
		must(t, err)
		commit(t, open(t, url), store.Applied, turn("d", 0)) // a store's first write prunes
		if n := number(t, raw(t, url), "SELECT count(*) FROM reprise_receipts WHERE applied_at = 1"); n != 1 {
			t.Errorf("%d old receipts are left, want the locked one", n)
		}
	})
}

func TestHostsInsertTheSameRowsInOppositeOrders(t *testing.T) {
	each(t, func(t *testing.T, url string) {
		hosts := []store.Store{open(t, url), open(t, url)}
		const rounds, rows = 10, 20
		var applied atomic.Int64
		for round := range rounds {
			var wg sync.WaitGroup
			for h, s := range hosts {
				var changes []store.Change
				for i := range rows {
					changes = append(changes, turn(strconv.Itoa(round*rows+[]int{i, rows - 1 - i}[h]), store.Absent))
				}
				wg.Go(func() {
					results, err := s.Commit(t.Context(), changes)
					if err != nil {
						t.Error(err)
					}
					for _, r := range results {
						if r.Outcome == store.Applied {
							applied.Add(1)
						} else if r.Outcome != store.WorkflowConflict {
							t.Errorf("got %+v", r)
						}
					}
				})
			}
			wg.Wait()
		}
		if applied.Load() != rounds*rows {
			t.Errorf("%d changes made %d workflows", applied.Load(), rounds*rows)
		}
	})
}
