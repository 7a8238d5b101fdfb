// Package sqlpool is what the stores on database servers share: a pool whose
// failures to connect say what to do, and the order of opening.
package sqlpool

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"time"

	"github.com/uptrace/bun"

	"github.com/reprise-engine/reprise/plugins/bunstore"
	"github.com/reprise-engine/reprise/plugins/internal/primary"
	"github.com/reprise-engine/reprise/plugins/internal/sqlurl"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/schema"
)

const (
	// maxConnections is the writer's and those of the readers.
	maxConnections = 1 + 8
	// probeTimeout is short, as requests wait for it. A URL that allows longer
	// than usual to connect allows as long for a probe.
	probeTimeout  = 1500 * time.Millisecond
	slowMigration = 5 * time.Second
)

// Connector makes the connections of a pool.
type Connector struct {
	*primary.Connector
	// Server names the server in errors.
	Server string
	// Timeout bounds the making of a connection.
	Timeout time.Duration
	// Explain is given a failure to connect. If it is the server's own answer,
	// Explain returns it as a ConnectError, and otherwise nil.
	Explain func(error) *ConnectError
}

// ConnectError is a failure to connect.
type ConnectError struct {
	// Advice says what is wrong, and what to do.
	Advice string
	// Passing is set if waiting may help.
	Passing bool

	server string
	silent bool
	cause  error
}

func (e *ConnectError) Error() string {
	return fmt.Sprintf("connect to %s: %s (%v)", e.server, e.Advice, e.cause)
}

// Connect implements driver.Connector. Its errors are of type *ConnectError.
func (c *Connector) Connect(ctx context.Context) (driver.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	conn, err := c.Connector.Connect(ctx)
	if err == nil {
		return conn, nil
	}
	e := cmp.Or(explainUnfit(err), c.Explain(err))
	if e == nil {
		e = &ConnectError{Advice: "no answer: check that the server is running, and the host and port in the URL", Passing: true, silent: true}
	}
	e.server, e.cause = c.Server, err
	return nil, e
}

// explainUnfit knows the servers that answer, but are not fit to hold a store.
func explainUnfit(err error) *ConnectError {
	if _, ok := errors.AsType[primary.UnsyncedError](err); ok {
		return &ConnectError{Advice: "it is set not to sync, so a crash could lose work that was acknowledged: " +
			"change the setting, or give --allow-unsynced if this is meant"}
	}
	if errors.Is(err, primary.ErrReadOnly) {
		return &ConnectError{Advice: "wait for a switchover to end, or give the primary server's address", Passing: true}
	}
	return nil
}

// Needs returns what the store that is opened with ctx needs of its server.
func Needs(ctx context.Context) primary.Needs {
	switch {
	case schema.ModeOf(ctx) == schema.AsIs:
		return primary.AnyServer
	case store.UnsyncedAllowed(ctx):
		return primary.WarnUnsynced
	}
	return primary.Synced
}

// Probe implements bunstore.Server. Even a refusal shows that the server lives.
func (c *Connector) Probe() error {
	timeout := probeTimeout
	if c.Timeout > sqlurl.ConnectTimeout {
		timeout = c.Timeout
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	conn, err := c.Connect(ctx)
	if err == nil {
		_ = conn.Close()
	} else if e, ok := errors.AsType[*ConnectError](err); ok && e.silent {
		return err
	}
	return nil
}

// Classify knows the errors that are not a server's own.
func Classify(err error) bunstore.Fault {
	// Once the store is open, even a refused password is something to wait out.
	if _, ok := errors.AsType[*ConnectError](err); ok {
		return bunstore.Unavailable
	}
	if errors.Is(err, primary.ErrUnreplicated) {
		return bunstore.Unavailable
	}
	if _, ok := errors.AsType[net.Error](err); ok {
		return bunstore.Lost
	}
	for _, lost := range []error{driver.ErrBadConn, sql.ErrConnDone, io.EOF, io.ErrUnexpectedEOF} {
		if errors.Is(err, lost) {
			return bunstore.Lost
		}
	}
	return bunstore.Unexpected
}

// Open connects, has ready check the server and wrap the pool, and migrates.
func Open(ctx context.Context, c *Connector, d bunstore.Primary, ready func(context.Context, *sql.DB) (*bun.DB, error)) (store.Store, error) {
	pool := c.Pool(c, maxConnections)
	var db *bun.DB
	err := bunstore.Retry(ctx, d, func() (err error) {
		if db, err = reach(ctx, c, pool, ready); err != nil {
			return err
		}
		// A migration may rightly take long, so it is only reported.
		defer time.AfterFunc(slowMigration, func() {
			slog.Warn("still migrating the store, or waiting for another host that is", "server", c.Server)
		}).Stop()
		return schema.Migrate(ctx, db)
	})
	if err == nil {
		return bunstore.New(db, d), nil
	}
	_ = pool.Close()
	if e, ok := errors.AsType[*ConnectError](err); !ok {
		return nil, fmt.Errorf("open the store on %s: %w", c.Server, err)
	} else if !e.Passing {
		return nil, e
	}
	return nil, err
}

// reach bounds the first queries, since no watchdog looks after the pool yet.
func reach(ctx context.Context, c *Connector, pool *sql.DB, ready func(context.Context, *sql.DB) (*bun.DB, error)) (*bun.DB, error) {
	bounded, cancel := context.WithTimeout(ctx, 2*c.Timeout)
	defer cancel()
	db, err := ready(bounded, pool)
	if err == nil {
		_, err = schema.Version(bounded, db)
	}
	if err != nil && bounded.Err() != nil && ctx.Err() == nil {
		err = &ConnectError{Advice: "it took the connection, and then stopped answering", Passing: true, server: c.Server, cause: err}
	}
	return db, err
}
