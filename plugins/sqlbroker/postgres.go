package sqlbroker

import (
	"context"
	"database/sql"
	"encoding/base64"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/reprise-engine/reprise/plugins/internal/relay"
	"github.com/reprise-engine/reprise/plugins/internal/sqlurl"
)

// channel needs no more in its name, because each database has channels of its own.
const channel = "reprise_notices"

type postgres struct {
	*records
	config *pgx.ConnConfig
	db     *sql.DB
}

func newPostgres(url string) (relay.Link, error) {
	config, err := sqlurl.Postgres(url)
	if err != nil {
		return nil, err
	}
	connector := stdlib.GetConnector(*config)
	return &postgres{records: newRecords(connector, postgresRecords{}), config: config, db: newPool(connector, noticeConnections)}, nil
}

// MaxPayload is what fits NOTIFY, which takes text of less than 8,000 bytes, as base64.
func (*postgres) MaxPayload() int { return base64.StdEncoding.DecodedLen(7999) }

func (p *postgres) Send(ctx context.Context, payload []byte) error {
	_, err := p.db.ExecContext(ctx, "SELECT pg_notify($1, $2)", channel, base64.StdEncoding.EncodeToString(payload))
	return err
}

func (p *postgres) Receive(ctx context.Context, hear func([]byte)) error {
	starting, cancel := context.WithTimeout(ctx, relay.Timeout)
	defer cancel()
	conn, err := pgx.ConnectConfig(starting, p.config)
	if err != nil {
		return err
	}
	defer func() {
		closing, cancel := context.WithTimeout(context.Background(), relay.Timeout)
		defer cancel()
		_ = conn.Close(closing)
	}()
	if _, err := conn.Exec(starting, "LISTEN "+channel); err != nil {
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

// nextNotification pings while it waits, since a server that is cut off sounds like a quiet one.
func nextNotification(ctx context.Context, conn *pgx.Conn) (*pgconn.Notification, error) {
	for {
		waiting, cancel := context.WithTimeout(ctx, relay.Heartbeat)
		notification, err := conn.WaitForNotification(waiting)
		quiet := waiting.Err() != nil && ctx.Err() == nil
		cancel()
		if notification != nil {
			return notification, nil
		}
		if !quiet {
			return nil, err
		}
		pinging, cancel := context.WithTimeout(ctx, relay.Timeout)
		err = conn.Ping(pinging)
		cancel()
		if err != nil {
			return nil, err
		}
	}
}

func (p *postgres) Ping(ctx context.Context) error { return p.db.PingContext(ctx) }

func (*postgres) Explain(err error) (text string, refused bool) {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		// A wrong user or password, no such database, or no permission.
		refused = strings.HasPrefix(e.Code, "28") || e.Code == "3D000" || e.Code == "42501"
	}
	return err.Error(), refused
}

func (p *postgres) Close() error { return errors.Join(p.db.Close(), p.pool.Close()) }
