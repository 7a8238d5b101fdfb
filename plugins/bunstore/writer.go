package bunstore

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/reprise-engine/reprise/plugins/store"
)

// A writer applies groups of changes. One goroutine owns it.
type writer struct {
	conn     *conn
	guards   guards
	batch    batch
	receipts receipts
}

func newWriter(db *sql.DB, d Dialect) *writer {
	c := &conn{db: db, dialect: d}
	return &writer{conn: c, guards: newGuards(c), batch: newBatch(c), receipts: newReceipts(c)}
}

// run answers requests until queue is closed and empty.
func (w *writer) run(queue <-chan *request) {
	defer w.conn.release()
	for first := range queue {
		requests := gather(first, queue)
		var group []*entry
		for _, r := range requests {
			for i := range r.entries {
				if e := &r.entries[i]; e.result.Outcome != store.Rejected {
					group = append(group, e)
				}
			}
		}
		if len(group) > 0 {
			w.commit(group)
		}
		for _, r := range requests {
			close(r.done)
		}
	}
}

// commit gives each entry a result or an error. A group with a row that the
// database refuses is halved until the culprit is alone: that is rare, whereas
// a savepoint would be paid for by every change.
func (w *writer) commit(group []*entry) {
	err := Retry(context.Background(), w.conn.dialect, func() error {
		return w.conn.transact(func() error { return w.apply(group) })
	})
	switch {
	case err == nil:
	case w.conn.dialect.Classify(err) != Refused:
		for _, e := range group {
			e.err = fmt.Errorf("commit: %w", err)
		}
	case len(group) == 1:
		group[0].result = store.Result{Outcome: store.Rejected, Reason: err.Error()}
	default:
		w.commit(group[:len(group)/2])
		w.commit(group[len(group)/2:])
	}
}

// apply decides and writes a group, within a transaction.
func (w *writer) apply(group []*entry) error {
	defer w.batch.reset()
	if err := w.guards.load(group); err != nil {
		return err
	}
	// Receipts are read under the rows' locks, so that a change that another
	// host was still committing is seen as applied, not as a conflict.
	if err := w.receipts.load(group); err != nil {
		return err
	}
	for _, e := range group {
		outcome, err := w.decide(e.Change)
		if err != nil {
			return err
		}
		e.result.Outcome = outcome
		if outcome != store.Applied {
			continue
		}
		w.guards.advance(e.Change)
		w.receipts.add(e.ID)
		if err := w.batch.add(e.Change); err != nil {
			return err
		}
	}
	if err := w.batch.flush(); err != nil {
		return err
	}
	return w.receipts.flush()
}

func (w *writer) decide(c *store.Change) (store.Outcome, error) {
	if w.receipts.has(c.ID) {
		return store.AlreadyApplied, nil
	}
	if c.Fence != nil && c.Fence.PollKey != "" {
		// This guard searches the tasks, so it must see earlier changes' rows.
		if err := w.batch.flush(); err != nil {
			return 0, err
		}
	}
	return w.guards.check(c)
}
