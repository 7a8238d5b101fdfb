package mysql

import (
	"database/sql"
	"fmt"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/plugins/bunstore"
	"github.com/reprise-engine/reprise/plugins/internal/sqlurl"
	"github.com/reprise-engine/reprise/plugins/store"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connect(t *testing.T, url string) (_ *sql.DB, database string) {
	config, err := sqlurl.MySQL(url)
	must(t, err)
	connector, err := mysql.NewConnector(config)
	must(t, err)
	db := sql.OpenDB(connector)
	t.Cleanup(func() { _ = db.Close() })
	return db, config.DBName
}

// Operators kill slow queries just when a disk stalls.
func TestKilledWaitForACommitDoesNotPass(t *testing.T) {
	db, database := connect(t, testdb.NewDatabase(t, testdb.MySQL))
	writer, err := db.Conn(t.Context())
	must(t, err)
	defer func() { _ = writer.Close() }()
	locks := newCommitLocks(database)
	take, _, _ := strings.Cut(locks.commit, ";")
	_, err = writer.ExecContext(t.Context(), take)
	must(t, err)

	waited := make(chan error, 1)
	go func() {
		_, err := db.Exec(locks.await)
		waited <- err
	}()
	const waiter = "SELECT coalesce(max(id), 0) FROM information_schema.processlist WHERE db = database() AND state = 'User lock'"
	var id int
	for id == 0 && len(waited) == 0 {
		must(t, db.QueryRow(waiter).Scan(&id))
	}
	_, err = db.Exec(fmt.Sprint("KILL QUERY ", id))
	must(t, err)
	if err := <-waited; err == nil || (dialect{}).Classify(err) != bunstore.Lost {
		t.Errorf("the wait ended with the error %v, want one that is tried again", err)
	}
}

func TestFailedReadLeavesNoSnapshotInThePool(t *testing.T) {
	url := testdb.NewDatabase(t, testdb.MySQL)
	s, err := Open(store.AllowUnsynced(t.Context()), url)
	must(t, err)
	defer func() { _ = s.Close() }()
	db, _ := connect(t, url)
	_, err = db.Exec("DROP TABLE reprise_runs")
	must(t, err)
	if _, err := s.Runs(t.Context(), store.RunQuery{}); err == nil {
		t.Fatal("a table that is gone was read")
	}
	_, err = db.Exec("DELETE FROM reprise_migrations")
	must(t, err)
	if s.Ping(t.Context()) == nil {
		t.Error("Ping saw the database as it was at the failed read")
	}
}
