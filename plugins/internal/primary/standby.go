package primary

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// PostgreSQL shows a commit once its wait for a synchronous standby ends, even if the wait was cancelled or the
// server restarted. No reader can tell such a commit from others. But the log is replicated in order, so a later
// commit that has had its full wait vouches for all that was visible before it.

const (
	// AwaitStandbys are the columns of a SELECT that makes its transaction's commit wait for the
	// standbys, if there are any. A transaction that has put nothing in the log would not.
	AwaitStandbys = `CASE WHEN ` + postgresHasStandbys + ` THEN pg_logical_emit_message(true, 'reprise', '') END`
	// SyncCommit are the columns of a SELECT that makes its transaction's commit wait, and tell if that is cancelled.
	// Every value of synchronous_commit but off waits for the disk.
	SyncCommit = `CASE WHEN current_setting('synchronous_commit') = 'off' THEN set_config('synchronous_commit', 'on', true) END,
	set_config('client_min_messages', 'warning', true)`

	standbyTimeout = 5 * time.Second
	cancelledKey   = "cancelled wait"
)

// ErrUnreplicated means that what the server shows may not have reached its synchronous standby.
var ErrUnreplicated = errors.New("the database's synchronous standby has not confirmed its commits")

// noteCancelledWait catches the only sign, since the commit itself succeeds. The warning's text may be translated.
func noteCancelledWait(conn *pgconn.PgConn, n *pgconn.Notice) {
	if n.Routine == "SyncRepWaitForLSN" && n.SeverityUnlocalized == "WARNING" {
		conn.CustomData()[cancelledKey] = true
	}
}

// CheckWait returns ErrUnreplicated if a commit on conn has been cut short since it was last called.
func CheckWait(conn *pgconn.PgConn) error {
	if conn.CustomData()[cancelledKey] == nil {
		return nil
	}
	delete(conn.CustomData(), cancelledKey)
	return ErrUnreplicated
}

// A Barrier waits for the synchronous standbys of a PostgreSQL server. Callers that wait together share one commit.
type Barrier struct {
	connector *Connector
	begun     atomic.Int64  // commits
	turn      chan struct{} // held to commit, and to use passed
	passed    int64         // the number of the last commit that succeeded
}

// NewBarrier returns a barrier for the pool of c.
func NewBarrier(c *Connector) *Barrier { return &Barrier{connector: c, turn: make(chan struct{}, 1)} }

// Wait returns once the standbys have all that was visible when it was called, and at once if there are none.
// It must be called within the same Guard as the read, or the two could be of different servers.
func (b *Barrier) Wait(ctx context.Context, pool *sql.DB) error {
	if !b.connector.current.Load().standbys.Load() {
		return nil
	}
	bounded, cancel := context.WithTimeout(ctx, standbyTimeout)
	defer cancel()
	err := b.pass(bounded, pool)
	if err != nil && bounded.Err() != nil && ctx.Err() == nil {
		return ErrUnreplicated
	}
	return err
}

func (b *Barrier) pass(ctx context.Context, pool *sql.DB) error {
	tooEarly := b.begun.Load()
	select {
	case b.turn <- struct{}{}:
		defer func() { <-b.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if b.passed > tooEarly {
		return nil
	}
	number := b.begun.Add(1)
	err := b.commit(ctx, pool)
	if err == nil {
		b.passed = number
	}
	return err
}

func (b *Barrier) commit(ctx context.Context, pool *sql.DB) error {
	held, err := pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = held.Close() }()
	g := b.connector.current.Load()
	return Raw(held, func(raw driver.Conn, _ bool) error {
		row, err := oneRow(ctx, pgConn(raw), "SELECT "+postgresServer+", "+SyncCommit+", "+AwaitStandbys)
		if err = errors.Join(err, CheckWait(pgConn(raw))); err != nil {
			return err
		}
		// A pooler can move to another server under an open connection.
		if b.connector.admit(g, status{server: string(row[0]), standbys: g.standbys.Load()}) != g {
			return driver.ErrBadConn
		}
		return nil
	})
}
