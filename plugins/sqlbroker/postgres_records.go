package sqlbroker

import (
	"errors"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/reprise-engine/reprise/plugins/broker"
)

const (
	// A write to an unlogged table waits for no disk. The table is emptied by a crash.
	postgresCreateRecords = `CREATE UNLOGGED TABLE IF NOT EXISTS reprise_broker_records (
		record_key BYTEA PRIMARY KEY,
		version BIGINT NOT NULL,
		expires_at BIGINT NOT NULL,
		data BYTEA NOT NULL
	);
	CREATE INDEX IF NOT EXISTS reprise_broker_records_expiry ON reprise_broker_records (expires_at)`

	postgresPut = `INSERT INTO reprise_broker_records AS kept (record_key, version, expires_at, data) VALUES ($1, $2, $3, $4)
		ON CONFLICT (record_key) DO UPDATE SET version = $2, expires_at = $3, data = $4`
	// Retiring leaves out the statement's own row, which it may not change twice, and waits for no one.
	postgresPutIfAbsent = `WITH retired AS (
		DELETE FROM reprise_broker_records WHERE record_key = ANY (ARRAY(
			SELECT record_key FROM reprise_broker_records WHERE expires_at <= $5 AND record_key <> $1
			ORDER BY expires_at LIMIT $6 FOR UPDATE SKIP LOCKED))
	) ` + postgresPut + ` WHERE kept.expires_at <= $5`
	postgresReplace = `UPDATE reprise_broker_records SET version = $2, expires_at = $3, data = $4
		WHERE record_key = $1 AND expires_at > $5 AND version = $6`
)

type postgresRecords struct{}

func (postgresRecords) createTable() string { return postgresCreateRecords }

func (postgresRecords) swap(r broker.Record, expect, now int64) (string, []any) {
	row := []any{notNull(r.Key), r.Version, r.ExpiresAt, notNull(r.Data)}
	switch expect {
	case broker.Any:
		return postgresPut, row
	case broker.Absent:
		return postgresPutIfAbsent, append(row, now, broker.RetiredAtOnce)
	default:
		return postgresReplace, append(row, now, expect)
	}
}

func (postgresRecords) read(key string) (string, []any) {
	return "SELECT version, expires_at, data FROM reprise_broker_records WHERE record_key = $1", []any{notNull(key)}
}

// notNull keeps the driver from sending NULL for no bytes.
func notNull[T string | []byte](value T) []byte { return append([]byte{}, value...) }

func (postgresRecords) isMissing(err error) bool { return isPostgresError(err, "42P01") }

func (postgresRecords) isContended(err error) bool {
	// A serialization failure, a deadlock, a lock timeout, and three ways to lose the race to make the table.
	return isPostgresError(err, "40001", "40P01", "55P03", "23505", "42P07", "42710")
}

func isPostgresError(err error, codes ...string) bool {
	e, ok := errors.AsType[*pgconn.PgError](err)
	return ok && slices.Contains(codes, e.Code)
}
