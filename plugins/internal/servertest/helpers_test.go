package servertest

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/binary"
	"net/url"
	"reflect"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/reprise-engine/reprise/plugins/internal/sqlurl"
	"github.com/reprise-engine/reprise/plugins/store"
)

// raw connects as another program would, with one connection.
func raw(t testing.TB, url string, statements ...string) (db *sql.DB) {
	t.Helper()
	if isPostgres(url) {
		config, err := sqlurl.Postgres(url)
		must(t, err)
		config.RuntimeParams["application_name"] = "test"
		db = stdlib.OpenDB(*config)
	} else {
		config, err := sqlurl.MySQL(url)
		must(t, err)
		connector, err := mysql.NewConnector(config)
		must(t, err)
		db = sql.OpenDB(connector)
	}
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { _ = db.Close() })
	exec(t, db, statements...)
	return db
}

func exec(t testing.TB, db *sql.DB, statements ...string) {
	t.Helper()
	for _, s := range statements {
		_, err := db.Exec(s)
		must(t, err)
	}
}

func number(t testing.TB, db *sql.DB, query string) (n int) {
	t.Helper()
	must(t, db.QueryRow(query).Scan(&n))
	return n
}

func edit(t testing.TB, address string, change func(*url.URL)) string {
	t.Helper()
	u, err := url.Parse(address)
	must(t, err)
	change(u)
	return u.String()
}

func stamp(c store.Change) store.Change {
	binary.BigEndian.PutUint64(c.ID[:], uint64(time.Now().UnixMicro()))
	_, _ = rand.Read(c.ID[8:])
	return c
}

// turn raises a workflow's version from expect, and adds an event.
func turn(id string, expect int64) store.Change {
	return stamp(store.Change{
		Workflow: &store.WorkflowWrite{Workflow: store.Workflow{ID: id, Version: expect + 1}, Expect: expect},
		Events:   []store.Event{{RunID: id, Seq: expect + 1}},
	})
}

func commit(t testing.TB, s store.Store, want store.Outcome, changes ...store.Change) {
	t.Helper()
	results, err := s.Commit(t.Context(), changes)
	must(t, err)
	for i, r := range results {
		if r.Outcome != want {
			t.Fatalf("change %d: got %+v, want outcome %d", i, r, want)
		}
	}
}

// readData returns the Data of each row that a query reads.
func readData[Query, Row any](t *testing.T, read func(context.Context, Query) ([]Row, error), q Query) (data [][]byte) {
	t.Helper()
	rows, err := read(t.Context(), q)
	must(t, err)
	for _, row := range rows {
		data = append(data, reflect.ValueOf(row).FieldByName("Data").Bytes())
	}
	return data
}
