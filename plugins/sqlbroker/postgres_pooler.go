package sqlbroker

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/base64"

	"github.com/reprise-engine/reprise/plugins/internal/primary"
)

// Behind a pooler LISTEN hears nothing, so notices go through a table, as on MySQL, with the same turnstile.
const (
	// The statements are one transaction, whose lock lets several hosts run them at once.
	// The turnstile counts the IDs, since an unlogged sequence can be unreadable once a standby is promoted.
	postgresCreateNotices = `SELECT pg_advisory_xact_lock(x'6e6f7469636573'::bigint);
		CREATE UNLOGGED TABLE IF NOT EXISTS reprise_notices (
			id BIGINT PRIMARY KEY,
			payload BYTEA NOT NULL,
			last_id BIGINT NOT NULL DEFAULT 2
		)`
	postgresSeedNotices = `INSERT INTO reprise_notices (id, payload) VALUES (1, ''), (2, '') ON CONFLICT DO NOTHING`
	// It also notifies the hosts that connect directly.
	postgresInsertNotice = `WITH turnstile AS (UPDATE reprise_notices SET last_id = last_id + 1 WHERE id = 1 RETURNING last_id)
		INSERT INTO reprise_notices (id, payload) SELECT last_id, decode($2, 'base64') FROM turnstile RETURNING id, pg_notify($1, $2)`
)

// isPooled reports whether the URL leads to a pooler. It takes no round trip once there is a connection.
func (p *postgres) isPooled(ctx context.Context) (pooled bool, err error) {
	conn, err := p.db.Conn(ctx)
	if err != nil {
		return false, err
	}
	defer func() { _ = conn.Close() }()
	err = primary.Raw(conn, func(_ driver.Conn, is bool) error {
		pooled = is
		return nil
	})
	return pooled, err
}

func newPostgresTable(db *sql.DB) *noticeTable {
	return &noticeTable{
		db: db, create: postgresCreateNotices, seed: postgresSeedNotices,
		insert: func(ctx context.Context, payload []byte) (id int64, err error) {
			err = db.QueryRowContext(ctx, postgresInsertNotice, channel, base64.StdEncoding.EncodeToString(payload)).Scan(&id, new(any))
			return id, err
		},
	}
}
