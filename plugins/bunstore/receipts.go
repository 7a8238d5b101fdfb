package bunstore

import (
	"context"
	"strconv"
	"time"

	"github.com/uptrace/bun/dialect"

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
	conn                          *conn
	lookUp, oldest, lock, deleter *statement

	applied    map[[16]byte]bool // of the group in hand
	now        int64
	untilPrune int
}

func newReceipts(c *conn) receipts {
	from := c.byKey(receiptsTable)
	among := func(action, head, tail string) *statement {
		return &statement{action: action, head: head + " WHERE id IN (", item: "?", sep: ", ", tail: ")" + tail}
	}
	r := receipts{
		conn:   c,
		lookUp: among("read receipts", "SELECT id FROM "+from, ""),
		oldest: &statement{
			action: "find old receipts",
			head:   "SELECT id FROM (SELECT id, applied_at FROM " + from + " ORDER BY id LIMIT " + strconv.Itoa(pruneRows) + ") AS oldest WHERE ",
			item:   "applied_at < ?",
		},
		deleter: among("prune receipts", c.deleteFrom(receiptsTable), ""),
		applied: map[[16]byte]bool{},
	}
	if c.family == dialect.MySQL { // given a list, it may scan, and wait for others' rows
		r.deleter = receiptsTable.deleteBy(c, 1)
		r.deleter.action = "prune receipts"
	}
	if forUpdate := c.dialect.ForUpdate(); forUpdate != "" {
		// Every host prunes from the same end, and none should wait for another.
		r.lock = among("lock old receipts", "SELECT id FROM "+from, " "+forUpdate+" SKIP LOCKED")
	}
	return r
}

// load queues the read of which of the group's changes were applied before.
func (r *receipts) load(group []*entry) {
	clear(r.applied)
	r.now = time.Now().UnixMicro()
	ids := make([]any, len(group))
	for i, e := range group {
		ids[i] = e.ID[:]
	}
	var id string
	r.conn.query(r.lookUp, ids, func() { r.applied[[16]byte([]byte(id))] = true }, &id)
}

func (r *receipts) has(id [16]byte) bool { return r.applied[id] }

func (r *receipts) advance(c *store.Change) { r.applied[c.ID] = true }

// prune counts receipts as added, and deletes old ones when their turn is due.
func (r *receipts) prune(ctx context.Context, added int) error {
	for r.untilPrune -= added; added > 0 && r.untilPrune < 0; r.untilPrune += pruneEvery {
		ids, err := r.ids(ctx, r.oldest, []any{r.now - receiptAge.Microseconds()})
		if err == nil && r.lock != nil {
			ids, err = r.ids(ctx, r.lock, ids)
		}
		if err != nil {
			return err
		}
		r.conn.exec(r.deleter, ids)
	}
	return nil
}

func (r *receipts) ids(ctx context.Context, s *statement, args []any) (ids []any, err error) {
	var id string
	r.conn.query(s, args, func() { ids = append(ids, []byte(id)) }, &id)
	err = r.conn.sync(ctx)
	return ids, err
}
