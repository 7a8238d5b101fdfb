package bunstore

import (
	"context"
	"fmt"
	"runtime"

	"github.com/uptrace/bun"

	"github.com/reprise-engine/reprise/plugins/store"
)

// A writer applies groups of changes. One goroutine owns it.
type writer struct {
	watchdog *watchdog
	conn     *conn
	guards   guards
	leases   leases
	receipts receipts
	batch    batch
}

func newWriter(db *bun.DB, w *watchdog) *writer {
	c := &conn{db: db.DB, dialect: w.dialect, family: db.Dialect().Name()}
	return &writer{watchdog: w, conn: c, guards: newGuards(c), leases: newLeases(c), receipts: newReceipts(c), batch: newBatch(c)}
}

// run answers requests until queue is closed and empty.
func (w *writer) run(queue <-chan *request) {
	defer w.conn.discard()
	answered := 0
	for first := range queue {
		// Callers that the last transaction woke get a chance to join this one. A plugin has only one.
		if answered > 1 {
			runtime.Gosched()
		}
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
		answered = len(requests)
	}
}

// commit gives each entry a result or an error. A group with a row that the
// database refuses is halved until the culprit is alone: that is rare, whereas
// a savepoint would be paid for by every change.
func (w *writer) commit(group []*entry) {
	w.conn.stepwise = false
	// A transaction serves many callers, and none of them may cancel it. If it
	// is lost at COMMIT, the next try learns its outcome from the receipts.
	err := w.watchdog.retry(context.Background(), func(ctx context.Context) error {
		return w.conn.transact(ctx, func() error { return w.apply(ctx, group) })
	})
	if err == nil {
		return
	}
	switch fault := classify(w.conn.dialect, err); {
	case fault != Refused && fault != Duplicate:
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

// apply decides a group and queues its writes, within a transaction.
func (w *writer) apply(ctx context.Context, group []*entry) error {
	defer w.batch.reset()
	w.guards.load(group)
	w.leases.load(group)
	// Receipts are read last, so that a change that another host was still
	// committing is seen as applied, not as a conflict.
	w.receipts.load(group)
	if err := w.conn.sync(ctx); err != nil {
		return err
	}
	applied := 0
	for _, e := range group {
		outcome, err := w.decide(ctx, e.Change)
		if err != nil {
			return err
		}
		e.result.Outcome = outcome
		if outcome != store.Applied {
			continue
		}
		applied++
		w.guards.advance(e.Change)
		w.leases.advance(e.Change)
		w.receipts.advance(e.Change)
		w.batch.add(e.Change, w.receipts.now)
	}
	if applied == 0 {
		w.conn.awaitSync()
	}
	if err := w.receipts.prune(ctx, applied); err != nil {
		return err
	}
	w.batch.flush()
	return nil
}

func (w *writer) decide(ctx context.Context, c *store.Change) (store.Outcome, error) {
	if w.receipts.has(c.ID) {
		return store.AlreadyApplied, nil
	}
	outcome := w.guards.check(c)
	if outcome == store.WorkerConflict {
		return outcome, nil
	}
	held, err := w.leases.held(ctx, c, &w.batch)
	if held {
		outcome = store.PollConflict
	}
	return outcome, err
}
