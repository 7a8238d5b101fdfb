package bunstore

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"slices"

	"github.com/uptrace/bun/dialect"
)

// conn is the writer's connection. Statements wait in a queue until sync, so
// that a transaction takes two round trips: one to read and one to write.
type conn struct {
	db      *sql.DB
	dialect Dialect
	family  dialect.Name

	held     *sql.Conn // nil until needed, and after a failure
	pipeline Pipeline
	queue    []Call
	sources  []*statement // of each call in queue
	err      error        // met while queueing

	// stepwise sends each call alone, to learn which of them fails.
	stepwise bool
}

var control = &statement{action: "begin or end a transaction"}

// transact runs body in a transaction, which it commits unless body fails.
func (c *conn) transact(ctx context.Context, body func() error) error {
	if c.held == nil {
		if err := c.connect(ctx); err != nil {
			return err
		}
	}
	for _, sql := range c.dialect.Begin() {
		c.enqueue(control, Call{SQL: sql})
	}
	err := body()
	if err == nil {
		c.enqueue(control, Call{SQL: "COMMIT"})
		err = c.sync(ctx)
	}
	if err != nil {
		c.abandon(ctx, err)
	}
	return err
}

func (c *conn) connect(ctx context.Context) (err error) {
	if c.held, err = c.db.Conn(ctx); err != nil {
		return err
	}
	server, ok := c.dialect.(Server)
	if !ok {
		c.pipeline = &prepared{conn: c.held, stmts: map[string]*sql.Stmt{}}
	} else if c.pipeline, err = server.Pipeline(ctx, c.held); err != nil {
		c.discard()
	}
	return err
}

// abandon ends a transaction that failed with err.
func (c *conn) abandon(ctx context.Context, err error) {
	c.clearQueue()
	switch classify(c.dialect, err) {
	case Contended:
		// If it was SQLite's BEGIN that had to wait, there is nothing to roll back. On a server, a
		// transaction that is left open must not meet the next BEGIN, with which MySQL would commit it.
		if _, isServer := c.dialect.(Server); c.pipeline.Send(ctx, []Call{{SQL: "ROLLBACK"}}) != nil && isServer {
			c.discard()
		}
	case Refused, Duplicate:
		if c.pipeline.Send(ctx, []Call{{SQL: "ROLLBACK"}}) != nil {
			c.discard()
		}
	default:
		c.discard()
	}
}

// exec queues s for the rows whose parameters are args, which must not change
// before the next sync.
func (c *conn) exec(s *statement, args []any) { c.query(s, args, nil) }

// query is exec for a statement with results. During the next sync, each row is
// scanned into into, and then row is called.
func (c *conn) query(s *statement, args []any, row func(), into ...any) {
	for len(args) > 0 && c.err == nil {
		var call Call
		call, c.err = s.first(c.dialect, c.pipeline.Limits(), args)
		call.Into, call.Row = into, row
		c.enqueue(s, call)
		args = args[len(call.Args):]
	}
}

func (c *conn) enqueue(s *statement, call Call) {
	c.queue, c.sources = append(c.queue, call), append(c.sources, s)
}

// sync sends the queue.
func (c *conn) sync(ctx context.Context) error {
	defer c.clearQueue()
	if c.err != nil || len(c.queue) == 0 {
		return c.err
	}
	if !c.stepwise {
		err := c.pipeline.Send(ctx, c.queue)
		if err != nil && c.dialect.Classify(err) == Duplicate {
			c.stepwise = true
			return errRaced
		}
		return err
	}
	for i, s := range c.sources {
		err := c.pipeline.Send(ctx, c.queue[i:i+1])
		if err != nil && s.mayRace && c.dialect.Classify(err) == Duplicate {
			return errRaced
		} else if err != nil {
			return fmt.Errorf("%s: %w", s.action, err)
		}
	}
	return nil
}

func (c *conn) clearQueue() {
	c.queue = slices.Delete(c.queue, 0, len(c.queue)) // lets go of the payloads
	c.sources, c.err = c.sources[:0], nil
}

// discard closes the connection. It never goes back to the pool, where a reader
// could get it with a transaction open, or with the writer's settings.
func (c *conn) discard() {
	if c.held == nil {
		return
	}
	if c.pipeline != nil {
		c.pipeline.Close()
	}
	_ = c.held.Raw(func(any) error { return driver.ErrBadConn })
	_ = c.held.Close()
	c.held, c.pipeline = nil, nil
}
