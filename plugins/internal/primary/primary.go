// Package primary keeps a pool of connections on the one server that takes a database's writes.
//
// A switchover leaves open connections on the old primary, which goes on answering reads. So each
// connection is inspected when it is made and while it is used, and any sign that the server is
// demoted or replaced ends all of them at once. They fail with driver.ErrBadConn.
package primary

import (
	"context"
	"database/sql/driver"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// inspectAfter is how long a connection is used on the strength of its last inspection.
	inspectAfter = 250 * time.Millisecond
	// lookEvery is how often a new connection is made, to learn where the address now leads.
	lookEvery = 10 * time.Second
)

// ErrReadOnly is a failure to connect to a standby, a replica or a demoted primary.
var ErrReadOnly = errors.New("the database is read-only")

// UnsyncedError is a failure to connect to a server that can lose commits in a crash.
// It holds the setting and its value.
type UnsyncedError string

func (e UnsyncedError) Error() string { return string(e) }

// Needs is what a pool asks of its server.
type Needs int

// Each need includes those before it.
const (
	// AnyServer may be a replica.
	AnyServer Needs = iota
	// Writable refuses a server with ErrReadOnly.
	Writable
	// WarnUnsynced logs a server that does not sync.
	WarnUnsynced
	// Synced refuses such a server with an UnsyncedError.
	Synced
)

// status is what an inspection finds.
type status struct {
	server   string // differs between any two servers
	readOnly bool
	unsynced string // the setting that is to blame, if any
	standbys bool   // commits wait for a synchronous standby
	pooled   bool   // a pooler may give each transaction another session
}

// A family is what differs between PostgreSQL and MySQL.
type family interface {
	inspect(ctx context.Context, raw driverConn) (status, error)
	// adapt returns what to send in place of a statement.
	adapt(c *conn, query string, args []driver.NamedValue) (string, []driver.NamedValue)
	// showsDemotion looks at a connection after a statement, which ended with err.
	showsDemotion(raw driverConn, err error) bool
}

// Connector makes the connections of one pool.
type Connector struct {
	driver.Connector
	family family
	needs  Needs
	warn   sync.Once

	mu      sync.Mutex // held to replace current
	current atomic.Pointer[generation]
}

func newConnector(plain driver.Connector, f family, needs Needs) *Connector {
	c := &Connector{Connector: plain, family: f, needs: needs}
	c.current.Store(newGeneration())
	return c
}

// Connect implements driver.Connector.
func (c *Connector) Connect(ctx context.Context) (driver.Conn, error) {
	raw, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	conn := &conn{driverConn: raw.(driverConn), connector: c}
	for conn.generation == nil {
		if conn.generation, err = c.inspect(ctx, conn); err != nil {
			_ = raw.Close()
			return nil, err
		}
	}
	return conn, nil
}

// inspect returns the generation of a connection's server. It returns nil if
// the pool was emptied meanwhile, since what it found may then be out of date.
func (c *Connector) inspect(ctx context.Context, conn *conn) (*generation, error) {
	g := c.current.Load()
	conn.inspected = time.Now()
	s, err := c.family.inspect(ctx, conn.driverConn)
	if err != nil {
		return nil, err
	}
	conn.pooled = s.pooled
	if c.needs == AnyServer {
		return g, nil
	}
	if err := c.judge(s); err != nil {
		c.empty(g)
		return nil, err
	}
	return c.admit(g, s), nil
}

func (c *Connector) judge(s status) error {
	switch {
	case s.readOnly:
		return ErrReadOnly
	case s.unsynced != "" && c.needs == Synced:
		return UnsyncedError(s.unsynced)
	case s.unsynced != "" && c.needs == WarnUnsynced:
		c.warn.Do(func() {
			slog.Warn("the database does not sync its commits, so a crash can lose work that was acknowledged", "setting", s.unsynced)
		})
	}
	return nil
}
