package bunstore

import (
	"context"
	"database/sql"
	"database/sql/driver"

	"github.com/uptrace/bun"
)

// An EagerServer shows a commit to other connections before the commit is on disk.
// The store answers from what it has read there only once that is synced.
type EagerServer interface {
	Server
	// AwaitSync is a statement that ends once all that its connection has seen is on disk.
	AwaitSync() string
	// Synced wraps a SELECT in a transaction, which gives no row until all that it shows is on disk.
	Synced(query string) string
}

// awaitSync queues the wait of a transaction that writes nothing. One that writes needs none:
// its commit syncs the log, and with it all that came before.
func (c *conn) awaitSync() {
	if server, ok := c.dialect.(EagerServer); ok {
		c.enqueue(control, Call{SQL: server.AwaitSync()})
	}
}

// query runs a SELECT that sees only what is on disk, and has scan read as many of its rows as it wants.
func (s *Store) query(ctx context.Context, source rowSource, q *bun.SelectQuery, scan func(*sql.Rows) error) (err error) {
	if server, ok := s.dialect.(EagerServer); ok {
		var held *sql.Conn
		if held, err = s.db.DB.Conn(ctx); err != nil {
			return err
		}
		defer func() {
			if err != nil { // The transaction may still be open.
				_ = held.Raw(func(any) error { return driver.ErrBadConn })
			}
			_ = held.Close()
		}()
		source = func(q *bun.SelectQuery, ctx context.Context) (*sql.Rows, error) {
			text, err := q.AppendQuery(s.db.QueryGen(), nil)
			if err != nil {
				return nil, err
			}
			return held.QueryContext(ctx, server.Synced(string(text)))
		}
	}
	rows, err := source(q, ctx)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	return scan(rows)
}
