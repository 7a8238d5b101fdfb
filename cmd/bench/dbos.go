package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
	_ "github.com/dbos-inc/dbos-transact-golang/dbos/driver/sqlite" // the driver that reprise uses too
)

// dbosEngine is DBOS's Go library on SQLite, in this process. With no Conductor
// configured it opens no port and calls nobody.
type dbosEngine struct {
	db  *sql.DB
	ctx dbos.Context
}

var dbosWorkflows = map[string]dbos.Workflow[string, string]{"W1": dbosW1}

func dbosW1(ctx dbos.Context, text string) (_ string, err error) {
	for range 3 {
		if text, err = dbos.RunAsStep(ctx, func(context.Context) (string, error) { return text + "+", nil }); err != nil {
			return "", err
		}
	}
	return text, nil
}

func openDBOS(ctx context.Context, dir string, o options) (engine, error) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "DBOS_") {
			return nil, fmt.Errorf("unset %s, which could connect DBOS to its cloud", name)
		}
	}
	// These are the settings that DBOS gives a pool of its own, except that there synchronous is NORMAL.
	db, err := sql.Open("sqlite", filepath.Join(dir, "dbos.db")+"?_txlock=immediate&_pragma=busy_timeout(5000)"+
		"&_pragma=foreign_keys(ON)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(o.dbosConnections)
	db.SetMaxIdleConns(o.dbosConnections)
	e := &dbosEngine{db: db}
	e.ctx, err = dbos.NewContext(ctx, dbos.Config{
		AppName: "bench", SQLiteSystemDB: db,
		Logger: slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})),
	})
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	for _, workflow := range dbosWorkflows {
		dbos.RegisterWorkflow(e.ctx, workflow)
	}
	if err = dbos.Launch(e.ctx); err == nil {
		err = checkDurable(ctx, db, o.dbosConnections)
	}
	if err != nil {
		return nil, errors.Join(err, e.close())
	}
	return e, nil
}

// checkDurable holds all of the pool's connections at once, since each has settings of its own.
func checkDurable(ctx context.Context, db *sql.DB, connections int) error {
	const full = 2
	for range connections {
		conn, err := db.Conn(ctx)
		if err != nil {
			return err
		}
		defer func() { _ = conn.Close() }()
		var journal string
		var synchronous int
		if err := conn.QueryRowContext(ctx, "SELECT * FROM pragma_journal_mode, pragma_synchronous").Scan(&journal, &synchronous); err != nil {
			return err
		}
		if journal != "wal" || synchronous != full {
			return fmt.Errorf("SQLite has journal_mode=%s and synchronous=%d, not WAL and FULL", journal, synchronous)
		}
	}
	return nil
}

func (e *dbosEngine) run(_ context.Context, workflow, input string) (string, error) {
	handle, err := dbos.RunWorkflow(e.ctx, dbosWorkflows[workflow], input)
	if err != nil {
		return "", err
	}
	return handle.GetResult()
}

func (e *dbosEngine) close() error {
	return errors.Join(dbos.Shutdown(e.ctx, 10*time.Second), e.db.Close())
}
