package sqlbroker

import (
	"fmt"

	"github.com/go-sql-driver/mysql"

	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/internal/primary"
)

// As with notices, the values are written into the statements, which saves preparing them.
// They are the key, version, expiry and data, then now and the expected version.
const (
	// MySQL counts only the rows that a statement alters, so each write adds to writes.
	// The MEMORY engine would spare the disk, but is full at about 13,000 such rows.
	mysqlCreateRecords = `CREATE TABLE IF NOT EXISTS reprise_broker_records (
		record_key VARBINARY(128) NOT NULL PRIMARY KEY,
		version BIGINT NOT NULL,
		expires_at BIGINT NOT NULL,
		data VARBINARY(1024) NOT NULL,
		writes BIGINT NOT NULL DEFAULT 0,
		INDEX reprise_broker_records_expiry (expires_at)
	) ENGINE = InnoDB`

	mysqlAssign = `writes = writes + 1, version = %[2]d, data = x'%[4]x', expires_at = %[3]d`
	mysqlUpsert = `INSERT INTO reprise_broker_records (record_key, version, expires_at, data)
		VALUES (x'%[1]x', %[2]d, %[3]d, x'%[4]x') ON DUPLICATE KEY UPDATE `

	mysqlPut = mysqlUpsert + mysqlAssign
	// expires_at comes last, as an assignment sees those before it.
	mysqlPutIfAbsent = mysqlUpsert + `writes = IF(expires_at <= %[5]d, writes + 1, writes),
		version = IF(expires_at <= %[5]d, %[2]d, version),
		data = IF(expires_at <= %[5]d, x'%[4]x', data),
		expires_at = IF(expires_at <= %[5]d, %[3]d, expires_at)`
	mysqlReplace = `UPDATE reprise_broker_records SET ` + mysqlAssign + `
		WHERE record_key = x'%[1]x' AND expires_at > %[5]d AND version = %[6]d`

	// It goes before the swap, in the same round trip, so that an error means that nothing was
	// stored. At this isolation level it locks no gaps, in which others would be inserting. A
	// plain DELETE would queue behind other hosts', and behind a write to the oldest live record.
	mysqlRetire = `SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
		DELETE reprise_broker_records FROM (
			SELECT record_key FROM reprise_broker_records FORCE INDEX (reprise_broker_records_expiry)
			WHERE expires_at <= %[1]d ORDER BY expires_at LIMIT %[2]d FOR UPDATE SKIP LOCKED
		) AS expired STRAIGHT_JOIN reprise_broker_records FORCE INDEX (PRIMARY) ON reprise_broker_records.record_key = expired.record_key
		WHERE reprise_broker_records.expires_at <= %[1]d; `
)

type mysqlRecords struct{}

func newMySQLRecords(config *mysql.Config) (*records, error) {
	config = config.Clone()
	// The shortest wait that MySQL allows, which leaves time to try again.
	config.Params["innodb_lock_wait_timeout"] = "1"
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	return newRecords(primary.MySQL(connector, primary.Writable), mysqlRecords{}), nil
}

func (mysqlRecords) createTable() string { return mysqlCreateRecords }

func (mysqlRecords) swap(r broker.Record, expect, now int64) (string, []any) {
	format := mysqlReplace
	switch expect {
	case broker.Any:
		format = mysqlPut
	case broker.Absent:
		format = fmt.Sprintf(mysqlRetire, now, broker.RetiredAtOnce) + mysqlPutIfAbsent
	}
	return fmt.Sprintf(format, r.Key, r.Version, r.ExpiresAt, r.Data, now, expect), nil
}

func (mysqlRecords) read(key string) (string, []any) {
	return fmt.Sprintf("SELECT version, expires_at, data FROM reprise_broker_records WHERE record_key = x'%x'", key), nil
}

func (mysqlRecords) isMissing(err error) bool { return isMySQLError(err, noSuchTable) }

func (mysqlRecords) isContended(err error) bool {
	return isMySQLError(err, deadlock, lockTimeout, recordChanged)
}
