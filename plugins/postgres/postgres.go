// Package postgres is the store on PostgreSQL. Any number of hosts may share
// the database.
package postgres

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"net"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/reprise-engine/reprise/plugins/internal/primary"
	"github.com/reprise-engine/reprise/plugins/internal/sqlpool"
	"github.com/reprise-engine/reprise/plugins/internal/sqlurl"
	"github.com/reprise-engine/reprise/plugins/store"
)

// Open opens the store at a URL such as postgres://USER:PASSWORD@HOST/DATABASE,
// and migrates its schema. The database must exist. If the server cannot be
// reached, the error wraps store.ErrUnavailable. ctx bounds only the opening.
//
// A server that is set not to sync is refused, unless ctx comes from store.AllowUnsynced.
func Open(ctx context.Context, url string) (store.Store, error) {
	config, err := sqlurl.Postgres(url)
	if err != nil {
		return nil, err
	}
	// bun writes values into the text of a read, so no two are worth preparing,
	// and it writes them as standard strings.
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	config.RuntimeParams["standard_conforming_strings"] = "on"
	connector := &sqlpool.Connector{
		Connector: primary.Postgres(*config, sqlpool.Needs(ctx)),
		Server:    "PostgreSQL at " + net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port))),
		Timeout:   timeout(config),
		Explain:   func(err error) *sqlpool.ConnectError { return explain(config, err) },
	}
	return sqlpool.Open(ctx, connector, dialect{connector, primary.NewBarrier(connector.Connector)}, ready)
}

// timeout allows for each of the URL's hosts to be tried in turn.
func timeout(config *pgx.ConnConfig) time.Duration {
	total, last := config.ConnectTimeout, pgconn.FallbackConfig{Host: config.Host, Port: config.Port}
	for _, next := range config.Fallbacks {
		if next.Host != last.Host || next.Port != last.Port {
			total, last = total+config.ConnectTimeout, *next
		}
	}
	return total
}

func ready(ctx context.Context, pool *sql.DB) (*bun.DB, error) {
	var fullPages string
	var hasSchema bool
	if err := pool.QueryRowContext(ctx, "SELECT current_setting('full_page_writes'), current_schema() IS NOT NULL").Scan(&fullPages, &hasSchema); err != nil {
		return nil, err
	}
	if !hasSchema {
		return nil, errors.New("the schema is missing or closed to this user: run CREATE SCHEMA, or correct the URL")
	}
	// This is right on a file system that never tears a page, which only the operator can know.
	if fullPages != "on" {
		slog.Warn("PostgreSQL runs with full_page_writes off: unless its file system writes whole pages, as ZFS does, a power cut can damage it")
	}
	return bun.NewDB(pool, pgdialect.New()), nil
}
