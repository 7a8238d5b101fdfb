package sqlbroker

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/go-sql-driver/mysql"

	"github.com/reprise-engine/reprise/plugins/internal/primary"
	"github.com/reprise-engine/reprise/plugins/internal/relay"
	"github.com/reprise-engine/reprise/plugins/internal/sqlurl"
)

const (
	createTable = `CREATE TABLE IF NOT EXISTS reprise_notices (
		id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
		payload BLOB NOT NULL
	) ENGINE = InnoDB`
	seedTable = `INSERT IGNORE INTO reprise_notices (id, payload) VALUES (1, ''), (2, '')`
	// Hexadecimal means the same in every SQL mode, and saves preparing a statement.
	insertNotice = `INSERT INTO reprise_notices (payload) SELECT x'%x' FROM reprise_notices WHERE id = 1 FOR UPDATE`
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
	*noticeTable
}

func newMySQL(url string) (relay.Link, error) {
	config, err := sqlurl.MySQL(url)
	if err != nil {
		return nil, err
	}
	if config.Params == nil {
		config.Params = map[string]string{}
	}
	config.MultiStatements = true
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
	m := &mySQL{records: records}
	db := newPool(primary.MySQL(connector, primary.Writable), noticeConnections)
	m.noticeTable = &noticeTable{db: db, create: createTable, seed: seedTable, insert: m.insertNotice}
	return m, nil
}

func (*mySQL) MaxPayload() int { return 32_000 }

func (m *mySQL) insertNotice(ctx context.Context, payload []byte) (id int64, err error) {
	result, err := m.db.ExecContext(ctx, fmt.Sprintf(insertNotice, payload))
	if err != nil {
		return 0, err
	}
	if rows, _ := result.RowsAffected(); rows == 0 {
		return 0, sql.ErrNoRows
	}
	return result.LastInsertId()
}

func (*mySQL) Explain(err error) (text string, refused bool) {
	return err.Error(), isMySQLError(err, databaseDenied, accessDenied, noDatabase, badDatabase, tableDenied)
}

func (m *mySQL) Close() error { return errors.Join(m.db.Close(), m.pool.Close()) }
