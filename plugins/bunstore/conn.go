package bunstore

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"math/bits"
	"strings"
)

// A statement acts on any number of rows: its text is head, then item once for
// each row with sep between, then tail. Only item has parameters, written "?".
type statement struct {
	head, item, sep, tail string
}

// maxStatementRows bounds the rows of one statement. Rows are sent in powers of
// two, so that a statement is prepared in few sizes.
const maxStatementRows = 64

type sized struct {
	*statement
	rows int
}

// conn is the writer's connection and its prepared statements. Its calls take
// no context, since a transaction serves many callers and none may cancel it.
type conn struct {
	db      *sql.DB
	dialect Dialect

	held     *sql.Conn // nil until needed, and after a failure
	prepared map[sized]*sql.Stmt
}

// transact runs body in a transaction, which it commits unless body fails.
func (c *conn) transact(body func() error) (err error) {
	ctx := context.Background()
	if c.held == nil {
		if c.held, err = c.db.Conn(ctx); err != nil {
			return err
		}
		c.prepared = map[sized]*sql.Stmt{}
	}
	if _, err := c.held.ExecContext(ctx, c.dialect.Begin()); err != nil {
		if c.dialect.Classify(err) != Contended {
			c.discard()
		}
		return err
	}
	if err = body(); err == nil {
		_, err = c.held.ExecContext(ctx, "COMMIT")
	}
	if err != nil {
		if _, rollbackErr := c.held.ExecContext(ctx, "ROLLBACK"); rollbackErr != nil {
			c.discard()
		}
	}
	return err
}

// exec runs s for the rows whose parameters are args.
func (c *conn) exec(s *statement, args []any) error {
	return c.inPieces(s, args, func(stmt *sql.Stmt, args []any) error {
		_, err := stmt.Exec(args...)
		return err
	})
}

// query is exec for a statement with results, each of which it gives to scan.
func (c *conn) query(s *statement, args []any, scan func(*sql.Rows) error) error {
	return c.inPieces(s, args, func(stmt *sql.Stmt, args []any) error {
		rows, err := stmt.Query(args...)
		if err != nil {
			return err
		}
		defer func() { _ = rows.Close() }()
		for rows.Next() {
			if err := scan(rows); err != nil {
				return err
			}
		}
		return rows.Err()
	})
}

func (c *conn) inPieces(s *statement, args []any, run func(*sql.Stmt, []any) error) error {
	width := strings.Count(s.item, "?")
	for len(args) > 0 {
		rows := min(maxStatementRows, 1<<(bits.Len(uint(len(args)/width))-1))
		stmt, err := c.prepare(sized{s, rows})
		if err != nil {
			return err
		}
		if err := run(stmt, args[:rows*width]); err != nil {
			return err
		}
		args = args[rows*width:]
	}
	return nil
}

func (c *conn) prepare(s sized) (*sql.Stmt, error) {
	if stmt, ok := c.prepared[s]; ok {
		return stmt, nil
	}
	var text strings.Builder
	for i, part := range strings.Split(s.head+strings.Repeat(s.item+s.sep, s.rows-1)+s.item+s.tail, "?") {
		if i > 0 {
			text.WriteString(c.dialect.Placeholder(i))
		}
		text.WriteString(part)
	}
	stmt, err := c.held.PrepareContext(context.Background(), text.String())
	if err != nil {
		return nil, err
	}
	c.prepared[s] = stmt
	return stmt, nil
}

// discard closes a connection whose state is unknown, so that no reader can
// get it from the pool with a transaction open.
func (c *conn) discard() {
	c.closeStatements()
	_ = c.held.Raw(func(any) error { return driver.ErrBadConn })
	c.release()
}

// release gives the connection back to the pool.
func (c *conn) release() {
	if c.held != nil {
		c.closeStatements()
		_ = c.held.Close()
		c.held = nil
	}
}

func (c *conn) closeStatements() {
	for _, stmt := range c.prepared {
		_ = stmt.Close()
	}
	clear(c.prepared)
}
