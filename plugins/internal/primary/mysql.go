package primary

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"

	"github.com/go-sql-driver/mysql"
)

const (
	// Newer versions of MariaDB give the setting as a word.
	mysqlReadOnly = `CAST(@@read_only AS CHAR) NOT IN ('0', 'OFF')`

	// No session can override these. MariaDB's innodb_flush_log_at_trx_commit of 3 syncs as 1 does.
	mysqlInspect = `SELECT CONCAT_WS(' ', @@hostname, @@port, @@server_id), IF(` + mysqlReadOnly + `, 'yes', 'no'), CASE
		WHEN @@innodb_flush_log_at_trx_commit IN (0, 2)
			THEN CONCAT('innodb_flush_log_at_trx_commit is ', @@innodb_flush_log_at_trx_commit, ', and must be 1')
		WHEN CAST(@@log_bin AS CHAR) IN ('1', 'ON') AND @@sync_binlog <> 1
			THEN CONCAT('sync_binlog is ', @@sync_binlog, ', and must be 1')
		WHEN @@innodb_flush_method = 'nosync' THEN 'innodb_flush_method is nosync'
		ELSE '' END`

	// A read-only server takes reads, and an administrator's writes too. This goes before them in the same
	// round trip. It fails on such a server, as the setting cannot have that value.
	mysqlRequireWritable = `SET SESSION sql_safe_updates = IF(` + mysqlReadOnly + `, 'read_only', 'OFF');`
)

// MySQL wraps a connector whose connections take several statements in one text.
func MySQL(plain driver.Connector, needs Needs) *Connector {
	return newConnector(plain, mySQL{}, needs)
}

type mySQL struct{}

func (mySQL) inspect(ctx context.Context, raw driverConn) (status, error) {
	rows, err := raw.QueryContext(ctx, mysqlInspect, nil)
	if err != nil {
		return status{}, err
	}
	row := make([]driver.Value, 3)
	err = rows.Next(row)
	text := func(i int) string { return fmt.Sprintf("%s", row[i]) }
	s := status{server: text(0), readOnly: text(1) == "yes", unsynced: text(2)}
	return s, errors.Join(err, rows.Close())
}

func (mySQL) adapt(c *conn, query string, args []driver.NamedValue) (string, []driver.NamedValue) {
	// A statement with parameters is prepared, and must be alone.
	if len(args) > 0 || c.connector.needs == AnyServer {
		return query, args
	}
	return mysqlRequireWritable + query, nil
}

func (mySQL) showsDemotion(_ driverConn, err error) bool {
	e, ok := errors.AsType[*mysql.MySQLError](err)
	if !ok {
		return false
	}
	switch e.Number {
	case 1290, 1792, 1836: // ER_OPTION_PREVENTS_STATEMENT, ER_CANT_EXECUTE_IN_READ_ONLY_TRANSACTION, ER_READ_ONLY_MODE
		return true
	case 1231: // ER_WRONG_VALUE_FOR_VAR
		return strings.Contains(e.Message, "read_only")
	}
	return false
}
