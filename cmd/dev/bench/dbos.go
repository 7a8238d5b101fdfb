package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
	_ "github.com/dbos-inc/dbos-transact-golang/dbos/driver/sqlite" // the driver that reprise uses too

	"github.com/reprise-engine/reprise/cmd/dev/bench/work"
)

// dbosConnections is the size that DBOS gives a pool of its own on SQLite.
const dbosConnections = 8

// dbosEngine is DBOS's Go library, in this process. With no Conductor configured it opens no port and calls nobody.
type dbosEngine struct {
	ctx  dbos.Context
	stub string
}

func dbosStep(text string) dbos.Step[string] {
	return func(ctx context.Context) (string, error) { return work.AddMark(ctx, text) }
}

func dbosW1(ctx dbos.Context, input string) (string, error) {
	return work.Thrice(input, func(text string) (string, error) { return dbos.RunAsStep(ctx, dbosStep(text)) })
}

func (e dbosEngine) w2(ctx dbos.Context, input string) (string, error) {
	return work.Thrice(input, func(text string) (string, error) {
		return dbos.RunAsStep(ctx, func(ctx context.Context) (string, error) { return work.Call(ctx, e.stub, text) })
	})
}

func dbosChain(ctx dbos.Context, n int) (marks int, _ error) {
	for range n {
		output, err := dbos.RunAsStep(ctx, dbosStep(chainInput))
		if marks += len(output) - len(chainInput); err != nil {
			return 0, err
		}
	}
	return marks, nil
}

func dbosFanOut(ctx dbos.Context, n int) (marks int, err error) {
	steps := make([]<-chan dbos.StepOutcome[string], n)
	for i := 0; i < n && err == nil; i++ {
		steps[i], err = dbos.Go(ctx, dbosStep(chainInput))
	}
	for i := 0; i < n && err == nil; i++ {
		outcome := <-steps[i]
		marks, err = marks+len(outcome.Result)-len(chainInput), outcome.Err
	}
	return marks, err
}

func openDBOS(kind string) opener {
	return func(ctx context.Context, s *site) (c contender, err error) {
		for _, variable := range os.Environ() {
			if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "DBOS_") {
				return c, fmt.Errorf("unset %s, which could connect DBOS to its cloud", name)
			}
		}
		if c.storeURL, err = s.newStoreOn(kind); err != nil {
			return c, err
		}
		config := dbos.Config{AppName: "bench", Logger: warnings}
		if path, isSQLite := strings.CutPrefix(c.storeURL, "sqlite:"); !isSQLite {
			config.DatabaseURL = c.storeURL
		} else if config.SQLiteSystemDB, err = s.openDurableSQLite(ctx, path); err != nil {
			return c, err
		}
		root, err := dbos.NewContext(ctx, config)
		if err != nil {
			return c, err
		}
		s.atEnd(func() error { return dbos.Shutdown(root, 10*time.Second) })
		dbos.RegisterWorkflow(root, dbosW1)
		dbos.RegisterWorkflow(root, dbosChain)
		dbos.RegisterWorkflow(root, dbosFanOut)
		e := dbosEngine{root, s.stub.URL}
		dbos.RegisterWorkflow(root, e.w2)
		c.engine, c.database = e, s.databasePID(kind)
		return c, dbos.Launch(root)
	}
}

func (s *site) openDurableSQLite(ctx context.Context, path string) (*sql.DB, error) {
	// These are the settings that DBOS gives a pool of its own, except that there synchronous is NORMAL.
	db, err := sql.Open("sqlite", path+"?_txlock=immediate&_pragma=busy_timeout(5000)"+
		"&_pragma=foreign_keys(ON)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)")
	if err != nil {
		return nil, err
	}
	s.atEnd(db.Close)
	db.SetMaxOpenConns(dbosConnections)
	db.SetMaxIdleConns(dbosConnections)
	return db, checkDurable(ctx, db, dbosConnections)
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

func (e dbosEngine) run(_ context.Context, workflow string, input, output any) error {
	switch workflow {
	case "W1":
		return runOnDBOS(e.ctx, dbosW1, input, output)
	case "W2":
		return runOnDBOS(e.ctx, e.w2, input, output)
	case "chain":
		return runOnDBOS(e.ctx, dbosChain, input, output)
	case "fan-out":
		return runOnDBOS(e.ctx, dbosFanOut, input, output)
	}
	return errors.New("DBOS has no workflow " + workflow)
}

func runOnDBOS[T any](ctx dbos.Context, workflow dbos.Workflow[T, T], input, output any) error {
	handle, err := dbos.RunWorkflow(ctx, workflow, input.(T))
	if err == nil {
		*output.(*T), err = handle.GetResult()
	}
	return err
}
