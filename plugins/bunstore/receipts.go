package bunstore

import (
	"database/sql"
	"fmt"
	"strconv"
	"time"

	"github.com/reprise-engine/reprise/plugins/store"
)

const (
	// Receipts are the one thing timed by the store's own clock. The margin
	// allows for skew between the stores of several hosts.
	receiptAge = store.ReceiptLifetime + time.Minute
	// After every pruneEvery receipts, up to pruneRows are pruned: more than
	// were added, so that a backlog shrinks, and too few to hold up a commit.
	pruneEvery = 512
	pruneRows  = 2 * pruneEvery
)

// receipts remembers which changes were applied. It prunes only in a
// transaction that writes anyway, so a store that is only read never changes.
type receipts struct {
	conn                            *conn
	lookUp, insert, oldest, deleter *statement

	applied    map[[16]byte]bool // of the group in hand
	now        int64
	added      []any
	untilPrune int
}

func newReceipts(c *conn) receipts {
	name := receiptsTable.name
	return receipts{
		conn:   c,
		lookUp: &statement{head: "SELECT id FROM " + name + " WHERE id IN (", item: "?", sep: ", ", tail: ")"},
		insert: receiptsTable.insert(),
		oldest: &statement{
			head: "SELECT max(id) FROM (SELECT id, applied_at FROM " + name + " ORDER BY id LIMIT " + strconv.Itoa(pruneRows) + ") AS oldest WHERE ",
			item: "applied_at < ?",
		},
		deleter: &statement{head: "DELETE FROM " + name + " WHERE ", item: "id <= ? AND applied_at < ?"},
		applied: map[[16]byte]bool{},
	}
}

// load finds out which of the group's changes were applied before.
func (r *receipts) load(group []*entry) error {
	clear(r.applied)
	r.added, r.now = r.added[:0], time.Now().UnixMicro()
	ids := make([]any, len(group))
	for i, e := range group {
		ids[i] = e.ID[:]
	}
	err := r.conn.query(r.lookUp, ids, func(rows *sql.Rows) error {
		var raw []byte
		if err := rows.Scan(&raw); err != nil {
			return err
		}
		r.applied[[16]byte(raw)] = true
		return nil
	})
	if err != nil {
		return fmt.Errorf("read receipts: %w", err)
	}
	return nil
}

func (r *receipts) has(id [16]byte) bool { return r.applied[id] }

func (r *receipts) add(id [16]byte) {
	r.applied[id] = true
	r.added = append(r.added, id[:], r.now)
	r.untilPrune--
}

// flush writes the receipts that were added.
func (r *receipts) flush() error {
	if err := r.conn.exec(r.insert, r.added); err != nil {
		return fmt.Errorf("write receipts: %w", err)
	}
	for ; r.untilPrune < 0 && len(r.added) > 0; r.untilPrune += pruneEvery {
		if err := r.prune(); err != nil {
			return fmt.Errorf("prune receipts: %w", err)
		}
	}
	return nil
}

func (r *receipts) prune() error {
	cutoff := r.now - receiptAge.Microseconds()
	var last []byte
	err := r.conn.query(r.oldest, []any{cutoff}, func(rows *sql.Rows) error { return rows.Scan(&last) })
	if err != nil || last == nil {
		return err
	}
	return r.conn.exec(r.deleter, []any{last, cutoff})
}
