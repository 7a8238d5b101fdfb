package sqlbroker

import (
	"context"
	"database/sql"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/internal/primary"
	"github.com/reprise-engine/reprise/plugins/internal/recordrule"
)

const (
	// A call that meets contention is tried this often, with pauses of up to maxRetryPause.
	maxTries      = 12
	maxRetryPause = 64 * time.Millisecond
)

var errOvertaken = errors.New("other hosts kept changing the record")

// A recordDialect is one database's SQL for the table reprise_broker_records. Each statement commits by
// itself, so a host that is paused cannot be holding a lock.
type recordDialect interface {
	createTable() string
	// swap affects a row only if the live version is expect. For Absent it also retires records.
	swap(r broker.Record, expect, now int64) (statement string, args []any)
	// read selects the version, expiry and data under a key.
	read(key string) (statement string, args []any)
	isMissing(err error) bool
	// isContended reports whether the statement lost to another, and changed nothing.
	isContended(err error) bool
}

// records implements relay.Records.
type records struct {
	pool    *sql.DB
	dialect recordDialect
}

func newRecords(connector *primary.Connector, dialect recordDialect) *records {
	return &records{pool: newPool(connector, recordConnections), dialect: dialect}
}

func (t *records) Remember(ctx context.Context, r broker.Record, expect, now int64) (current broker.Record, stored bool, err error) {
	statement, args := t.dialect.swap(r, expect, now)
	err = t.retry(ctx, func() error {
		result, err := t.pool.ExecContext(ctx, statement, args...)
		if err != nil {
			return err
		}
		rows, err := result.RowsAffected()
		if stored = rows > 0; stored || err != nil {
			return err
		}
		// The read is a step of its own, by which time the swap may have become possible.
		if current, err = t.read(ctx, r.Key, now); err == nil && recordrule.Matches(current.Version, expect) {
			return errOvertaken
		}
		return err
	})
	return current, stored, err
}

func (t *records) Recall(ctx context.Context, key string, now int64) (r broker.Record, err error) {
	err = t.retry(ctx, func() (err error) {
		r, err = t.read(ctx, key, now)
		return err
	})
	return r, err
}

func (t *records) CountRecords(ctx context.Context) (count int64, err error) {
	err = t.retry(ctx, func() error {
		return t.pool.QueryRowContext(ctx, "SELECT COUNT(*) FROM reprise_broker_records").Scan(&count)
	})
	return count, err
}

func (t *records) read(ctx context.Context, key string, now int64) (broker.Record, error) {
	r := broker.Record{Key: key}
	statement, args := t.dialect.read(key)
	err := t.pool.QueryRowContext(ctx, statement, args...).Scan(&r.Version, &r.ExpiresAt, &r.Data)
	if errors.Is(err, sql.ErrNoRows) {
		return r, nil
	}
	return recordrule.At(r, now), err
}

// retry runs step again after contention, and makes the table whenever it is missing.
func (t *records) retry(ctx context.Context, step func() error) error {
	for try := 1; ; try++ {
		err := step()
		if t.dialect.isMissing(err) {
			if _, err = t.pool.ExecContext(ctx, t.dialect.createTable()); err == nil {
				err = step()
			}
		}
		if try == maxTries || !errors.Is(err, errOvertaken) && !t.dialect.isContended(err) {
			return err
		}
		select {
		case <-time.After(rand.N(min(time.Millisecond<<try, maxRetryPause))):
		case <-ctx.Done():
			return err
		}
	}
}
