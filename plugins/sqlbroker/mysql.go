package sqlbroker

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/go-sql-driver/mysql"

	"github.com/reprise-engine/reprise/plugins/internal/relay"
	"github.com/reprise-engine/reprise/plugins/internal/sqlurl"
)

// Row 1 of the table is a turnstile. An insert locks it before it draws an ID and until it has
// committed, so IDs commit in order and a listener need only remember the last one it saw.
// That is all one statement: a host that is paused cannot be holding the lock.
const (
	createTable = `CREATE TABLE IF NOT EXISTS reprise_notices (
		id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
		payload BLOB NOT NULL
	) ENGINE = InnoDB`
	// Row 2 is where the first listeners start. Unlike the turnstile it is pruned, which is how
	// they learn that they have fallen behind.
	seedTable = `INSERT IGNORE INTO reprise_notices (id, payload) VALUES (1, ''), (2, '')`
	// Hexadecimal means the same in every SQL mode, and saves preparing a statement.
	insertNotice = `INSERT INTO reprise_notices (payload) SELECT x'%x' FROM reprise_notices WHERE id = 1 FOR UPDATE`
	pruneNotices = `DELETE FROM reprise_notices WHERE id > 1 AND id <= %d`

	keptNotices = 2048
	pruneEvery  = 64
)

// MySQL's numbers for errors.
const (
	databaseDenied = 1044
	accessDenied   = 1045
	noDatabase     = 1046
	badDatabase    = 1049
	tableDenied    = 1142
	noSuchTable    = 1146
	recordChanged  = 1020
	lockTimeout    = 1205
	deadlock       = 1213
)

func isMySQLError(err error, numbers ...uint16) bool {
	e, ok := errors.AsType[*mysql.MySQLError](err)
	return ok && slices.Contains(numbers, e.Number)
}

type mySQL struct {
	*records
	db   *sql.DB
	sent atomic.Int64
}

func newMySQL(url string) (relay.Link, error) {
	config, err := sqlurl.MySQL(url)
	if err != nil {
		return nil, err
	}
	if config.Params == nil {
		config.Params = map[string]string{}
	}
	config.Params["autocommit"] = "1"
	// The server should give up on a statement when the broker does.
	config.Params["innodb_lock_wait_timeout"] = fmt.Sprint(relay.Timeout.Seconds())
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	records, err := newMySQLRecords(config)
	if err != nil {
		return nil, err
	}
	return &mySQL{records: records, db: newPool(connector, noticeConnections)}, nil
}

func (*mySQL) MaxPayload() int { return 32_000 }

func (m *mySQL) Send(ctx context.Context, payload []byte) error {
	id, err := m.insert(ctx, payload)
	if isGone(err) {
		if err = m.Ping(ctx); err == nil {
			id, err = m.insert(ctx, payload)
		}
	}
	// Starting with the first keeps the table bounded even if no host lives long.
	if err == nil && m.sent.Add(1)%pruneEvery == 1 {
		_, err = m.db.ExecContext(ctx, fmt.Sprintf(pruneNotices, id-keptNotices))
	}
	return err
}

func (m *mySQL) insert(ctx context.Context, payload []byte) (id int64, err error) {
	result, err := m.db.ExecContext(ctx, fmt.Sprintf(insertNotice, payload))
	if err != nil {
		return 0, err
	}
	if rows, _ := result.RowsAffected(); rows == 0 {
		return 0, sql.ErrNoRows
	}
	return result.LastInsertId()
}

// isGone reports whether the table is missing, or has been emptied.
func isGone(err error) bool { return errors.Is(err, sql.ErrNoRows) || isMySQLError(err, noSuchTable) }

// Ping also makes the table. Each step may be repeated, or run by several hosts at once.
func (m *mySQL) Ping(ctx context.Context) error {
	err := m.db.QueryRowContext(ctx, "SELECT id FROM reprise_notices WHERE id = 1").Scan(new(int64))
	if !isGone(err) {
		return err
	}
	if _, err := m.db.ExecContext(ctx, createTable); err != nil {
		return err
	}
	_, err = m.db.ExecContext(ctx, seedTable)
	return err
}

func (*mySQL) Explain(err error) (text string, refused bool) {
	return err.Error(), isMySQLError(err, databaseDenied, accessDenied, noDatabase, badDatabase, tableDenied)
}

func (m *mySQL) Close() error { return errors.Join(m.db.Close(), m.pool.Close()) }
