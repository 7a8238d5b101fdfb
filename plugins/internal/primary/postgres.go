package primary

import (
	"context"
	"database/sql/driver"
	"errors"
	"strconv"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

const (
	// With synchronous_commit=local, the operator has chosen that commits wait for no standby.
	postgresHasStandbys = `(current_setting('synchronous_standby_names') <> '' AND current_setting('synchronous_commit') <> 'local')`
	// The time of its start tells a server from its copies.
	postgresServer = `extract(epoch FROM pg_postmaster_start_time())`

	postgresInspect = `SELECT ` + postgresServer + `, current_setting('transaction_read_only'), current_setting('fsync'), ` +
		postgresHasStandbys + `, pg_backend_pid()`
)

// Postgres returns a connector for config.
func Postgres(config pgx.ConnConfig, needs Needs) *Connector {
	config.OnNotice = noteCancelledWait
	if config.ValidateConnect == nil && needs != AnyServer {
		config.ValidateConnect = passOverStandby
	}
	// An inspection does what the driver's ping would.
	noPing := stdlib.OptionShouldPing(func(context.Context, stdlib.ShouldPingParams) bool { return false })
	return newConnector(stdlib.GetConnector(config, noPing), postgres{}, needs)
}

// passOverStandby has the driver try the next of a URL's hosts.
func passOverStandby(_ context.Context, conn *pgconn.PgConn) error {
	if reportsReadOnly(conn) {
		return ErrReadOnly
	}
	return nil
}

// reportsReadOnly costs nothing: from version 14, a server tells each session when these change.
func reportsReadOnly(conn *pgconn.PgConn) bool {
	return conn.ParameterStatus("in_hot_standby") == "on" || conn.ParameterStatus("default_transaction_read_only") == "on"
}

func pgConn(raw driver.Conn) *pgconn.PgConn { return raw.(*stdlib.Conn).Conn().PgConn() }

type postgres struct{}

func (postgres) inspect(ctx context.Context, raw driverConn) (status, error) {
	conn := pgConn(raw)
	row, err := oneRow(ctx, conn, postgresInspect)
	if err != nil {
		return status{}, err
	}
	s := status{
		server: string(row[0]), readOnly: string(row[1]) == "on", standbys: string(row[3]) == "t",
		// A pooler greets its clients with a process ID of its own making.
		pooled: string(row[4]) != strconv.FormatUint(uint64(conn.PID()), 10),
	}
	if string(row[2]) != "on" {
		s.unsynced = "fsync is off, and must be on"
	}
	return s, nil
}

func oneRow(ctx context.Context, conn *pgconn.PgConn, query string) ([][]byte, error) {
	results, err := conn.Exec(ctx, query).ReadAll()
	if err != nil {
		return nil, err
	}
	if len(results) != 1 || len(results[0].Rows) != 1 {
		return nil, errors.New("the server did not answer with one row")
	}
	return results[0].Rows[0], nil
}

// adapt keeps the driver from preparing a statement in a session that the next transaction may not get.
func (postgres) adapt(c *conn, query string, args []driver.NamedValue) (string, []driver.NamedValue) {
	if c.pooled {
		args = append([]driver.NamedValue{{Value: pgx.QueryExecModeExec}}, args...)
	}
	return query, args
}

func (postgres) showsDemotion(raw driverConn, err error) bool {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok && e.Code == "25006" { // read_only_sql_transaction
		return true
	}
	conn := pgConn(raw)
	return !conn.IsClosed() && reportsReadOnly(conn)
}
