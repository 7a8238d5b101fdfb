package sqlbroker

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/base64"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/reprise-engine/reprise/plugins/internal/primary"
	"github.com/reprise-engine/reprise/plugins/internal/relay"
	"github.com/reprise-engine/reprise/plugins/internal/sqlurl"
)

// channel needs no more in its name, because each database has channels of its own.
const channel = "reprise_notices"

type postgres struct {
	*records
	db *sql.DB
	// listening has no bound, since each LISTEN keeps its connection for good.
	listening *sql.DB
	table     *noticeTable // used only behind a pooler
}

func newPostgres(url string) (relay.Link, error) {
	config, err := sqlurl.Postgres(url)
	if err != nil {
		return nil, err
	}
	connector := primary.Postgres(*config, primary.Writable)
	db, listening := newPool(connector, noticeConnections), sql.OpenDB(boundedConnector{connector})
	records := newRecords(primary.Postgres(*config, primary.Writable), postgresRecords{})
	return &postgres{records: records, db: db, listening: listening, table: newPostgresTable(db)}, nil
}

// MaxPayload is what fits NOTIFY, which takes text of less than 8,000 bytes, as base64.
func (*postgres) MaxPayload() int { return base64.StdEncoding.DecodedLen(7999) }

func (p *postgres) Send(ctx context.Context, payload []byte) error {
	pooled, err := p.isPooled(ctx)
	if err != nil {
		return err
	}
	if pooled {
		return p.table.Send(ctx, payload)
	}
	_, err = p.db.ExecContext(ctx, "SELECT pg_notify($1, $2)", channel, base64.StdEncoding.EncodeToString(payload))
	return err
}

func (p *postgres) Receive(ctx context.Context, hear func([]byte)) error {
	starting, cancel := context.WithTimeout(ctx, relay.Timeout)
	defer cancel()
	pooled, err := p.isPooled(starting)
	if err != nil {
		return err
	}
	if pooled {
		return p.table.Receive(ctx, hear)
	}
	conn, err := p.listening.Conn(starting)
	if err != nil {
		return err
	}
	// A connection that has listened does not go back to the pool.
	defer func() { _ = conn.Raw(func(any) error { return driver.ErrBadConn }) }()
	if _, err := conn.ExecContext(starting, "LISTEN "+channel); err != nil {
		return err
	}
	hear(nil)
	for {
		notification, err := nextNotification(ctx, conn)
		if err != nil {
			return err
		}
		payload, err := base64.StdEncoding.DecodeString(notification.Payload)
		if err != nil {
			payload = nil
		}
		hear(payload)
	}
}

// nextNotification pings while it waits, since a server that is cut off or demoted sounds like a quiet one.
func nextNotification(ctx context.Context, conn *sql.Conn) (notification *pgconn.Notification, _ error) {
	for {
		waiting, cancel := context.WithTimeout(ctx, relay.Heartbeat)
		err := primary.Raw(conn, func(raw driver.Conn, _ bool) (err error) {
			notification, err = raw.(*stdlib.Conn).Conn().WaitForNotification(waiting)
			return err
		})
		quiet := waiting.Err() != nil && ctx.Err() == nil
		cancel()
		if notification != nil {
			return notification, nil
		}
		if !quiet {
			return nil, err
		}
		pinging, cancel := context.WithTimeout(ctx, relay.Timeout)
		err = conn.PingContext(pinging)
		cancel()
		if err != nil {
			return nil, err
		}
	}
}

func (p *postgres) Ping(ctx context.Context) error {
	pooled, err := p.isPooled(ctx)
	if err != nil {
		return err
	}
	if pooled {
		return p.table.Ping(ctx)
	}
	return p.db.PingContext(ctx)
}

func (*postgres) Explain(err error) (text string, refused bool) {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		// A wrong user or password, no such database, or no permission.
		refused = strings.HasPrefix(e.Code, "28") || e.Code == "3D000" || e.Code == "42501"
	}
	return err.Error(), refused
}

func (p *postgres) Close() error {
	return errors.Join(p.db.Close(), p.listening.Close(), p.pool.Close())
}
