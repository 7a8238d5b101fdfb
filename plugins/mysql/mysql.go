// Package mysql is the store on MySQL 8. Any number of hosts may share the
// database. A store on MariaDB can be opened only to be read.
package mysql

import (
	"context"
	"database/sql"
	"database/sql/driver"

	"github.com/go-sql-driver/mysql"
	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/mysqldialect"

	"github.com/reprise-engine/reprise/plugins/internal/primary"
	"github.com/reprise-engine/reprise/plugins/internal/sqlpool"
	"github.com/reprise-engine/reprise/plugins/internal/sqlurl"
	"github.com/reprise-engine/reprise/plugins/store"
)

// session replaces those of a server's defaults that would change what the
// store's statements mean.
const session = `SET SESSION sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', autocommit = 1,
	completion_type = 'NO_CHAIN', sql_safe_updates = 0, innodb_lock_wait_timeout = 5, lock_wait_timeout = 5;
	SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ`

// Open opens the store at a URL such as mysql://USER:PASSWORD@HOST/DATABASE, and
// migrates its schema. The database must exist. If the server cannot be
// reached, the error wraps store.ErrUnavailable. ctx bounds only the opening.
//
// A server that is set not to sync is refused, unless ctx comes from store.AllowUnsynced.
func Open(ctx context.Context, url string) (store.Store, error) {
	config, err := sqlurl.MySQL(url)
	if err != nil {
		return nil, err
	}
	config.MultiStatements = true
	config.MaxAllowedPacket = 0 // the driver asks the server
	plain, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	connector := &sqlpool.Connector{
		Connector: primary.MySQL(sessions{plain}, sqlpool.Needs(ctx)),
		Server:    "MySQL at " + config.Addr,
		Timeout:   config.Timeout,
		Explain:   func(err error) *sqlpool.ConnectError { return explain(config, err) },
	}
	return sqlpool.Open(ctx, connector, dialect{connector, newCommitLocks(config.DBName)}, ready)
}

// sessions is a connector that sets up each session.
type sessions struct{ driver.Connector }

func (s sessions) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := s.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := conn.(driver.ExecerContext).ExecContext(ctx, session, nil); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

func ready(ctx context.Context, pool *sql.DB) (*bun.DB, error) {
	if err := refuseMariaDB(ctx, pool); err != nil {
		return nil, err
	}
	return bun.NewDB(pool, mysqldialect.New()), nil
}
