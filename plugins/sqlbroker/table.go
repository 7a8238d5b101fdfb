package sqlbroker

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync/atomic"
)

const (
	pruneNotices = `DELETE FROM reprise_notices WHERE id > 1 AND id <= %d`

	keptNotices = 2048
	pruneEvery  = 64
)

// A noticeTable carries notices in the table reprise_notices, which listeners poll.
//
// Row 1 is a turnstile. An insert locks it before it draws an ID and until it has
// committed, so IDs commit in order and a listener need only remember the last one it saw.
// That is all one statement: a host that is paused cannot be holding the lock.
//
// Row 2 is where the first listeners start. Unlike the turnstile it is pruned, which is how
// they learn that they have fallen behind.
type noticeTable struct {
	db           *sql.DB
	create, seed string
	// insert returns sql.ErrNoRows if there is no turnstile.
	insert func(ctx context.Context, payload []byte) (id int64, err error)
	sent   atomic.Int64
}

func (t *noticeTable) Send(ctx context.Context, payload []byte) error {
	id, err := t.insert(ctx, payload)
	if isGone(err) {
		if err = t.Ping(ctx); err == nil {
			id, err = t.insert(ctx, payload)
		}
	}
	// Starting with the first keeps the table bounded even if no host lives long.
	if err == nil && t.sent.Add(1)%pruneEvery == 1 {
		_, err = t.db.ExecContext(ctx, fmt.Sprintf(pruneNotices, id-keptNotices))
	}
	return err
}

// isGone reports whether the table is missing, or has been emptied.
func isGone(err error) bool {
	return errors.Is(err, sql.ErrNoRows) || isMySQLError(err, noSuchTable) || isPostgresError(err, "42P01")
}

// Ping also makes the table. Each step may be repeated, or run by several hosts at once.
func (t *noticeTable) Ping(ctx context.Context) error {
	err := t.db.QueryRowContext(ctx, "SELECT id FROM reprise_notices WHERE id = 1").Scan(new(int64))
	if !isGone(err) {
		return err
	}
	if _, err := t.db.ExecContext(ctx, t.create); err != nil {
		return err
	}
	_, err = t.db.ExecContext(ctx, t.seed)
	return err
}
