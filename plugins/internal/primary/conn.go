package primary

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"time"
)

// driverConn is what the connections of both drivers can do.
type driverConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.Pinger
	driver.NamedValueChecker
	driver.SessionResetter
}

// A conn is a connection that ends with its generation.
type conn struct {
	driverConn
	connector  *Connector
	generation *generation
	inspected  time.Time
	pooled     bool
}

func (c *conn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	if c.generation.ended() {
		return nil, driver.ErrBadConn
	}
	query, args = c.connector.family.adapt(c, query, args)
	rows, err := c.driverConn.QueryContext(ctx, query, args)
	if err != nil {
		return nil, c.observe(err)
	}
	return rows, nil
}

func (c *conn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	if c.generation.ended() {
		return nil, driver.ErrBadConn
	}
	query, args = c.connector.family.adapt(c, query, args)
	result, err := c.driverConn.ExecContext(ctx, query, args)
	if err != nil {
		return nil, c.observe(err)
	}
	return result, nil
}

// Ping is an inspection.
func (c *conn) Ping(ctx context.Context) error {
	if g, err := c.connector.inspect(ctx, c); err != nil || g != c.generation {
		return driver.ErrBadConn
	}
	return nil
}

// ResetSession is called as the connection leaves the pool.
func (c *conn) ResetSession(ctx context.Context) error {
	if c.generation.ended() {
		return driver.ErrBadConn
	}
	if err := c.driverConn.ResetSession(ctx); err != nil || time.Since(c.inspected) < inspectAfter {
		return err
	}
	return c.Ping(ctx)
}

// IsValid is called as the connection returns to the pool, which is before its rows' Close returns.
func (c *conn) IsValid() bool {
	if v, ok := c.driverConn.(driver.Validator); ok && !v.IsValid() {
		return false
	}
	return c.observe(nil) == nil && !c.generation.ended()
}

// observe returns err, unless the server has shown that it is demoted.
func (c *conn) observe(err error) error {
	if c.connector.needs == AnyServer || !c.connector.family.showsDemotion(c.driverConn, err) {
		return err
	}
	c.connector.empty(c.generation)
	return driver.ErrBadConn
}

// Raw is conn.Raw for a pool of this package. f is given the driver's own
// connection, and whether that leads to a pooler such as PgBouncer.
func Raw(held *sql.Conn, f func(raw driver.Conn, pooled bool) error) error {
	return held.Raw(func(wrapped any) error {
		c := wrapped.(*conn)
		if c.generation.ended() {
			return driver.ErrBadConn
		}
		return c.observe(f(c.driverConn, c.pooled))
	})
}
