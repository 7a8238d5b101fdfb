package testdb

import (
	"context"
	"database/sql"
	"net/url"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func ask(t *testing.T, kind Kind, server, query string) (answer string) {
	t.Helper()
	must(t, administer(kind, server, func(ctx context.Context, db *sql.DB) error {
		return db.QueryRowContext(ctx, query).Scan(&answer)
	}))
	return answer
}

func TestDatabaseIsDroppedThoughInUse(t *testing.T) {
	for _, kind := range Databases {
		t.Run(string(kind), func(t *testing.T) {
			server := NewDatabase(t, kind)
			count := "SELECT COUNT(*) FROM information_schema.schemata WHERE schema_name = "
			if kind == Postgres {
				count = "SELECT COUNT(*) FROM pg_database WHERE datname = "
			}
			var db *sql.DB
			t.Run("user", func(t *testing.T) {
				u, err := url.Parse(NewDatabase(t, kind))
				must(t, err)
				name := strings.TrimPrefix(u.Path, "/")
				count += "'" + name + "'"
				db, err = connect(kind, u.String())
				must(t, err)
				statements := []string{"USE " + name, "CREATE TABLE t (n INT)", "BEGIN", "INSERT INTO t VALUES (1)"}
				if kind == Postgres {
					statements = statements[1:]
				}
				for _, statement := range statements {
					_, err := db.Exec(statement)
					must(t, err)
				}
			})
			defer func() { _ = db.Close() }()
			if got := ask(t, kind, server, count); got != "0" {
				t.Errorf("%s gives %s", count, got)
			}
		})
	}
}

// Tests on these servers prove little unless the servers are as awkward as real ones.
func TestMySQLsFoldCaseAndDifferInEscapes(t *testing.T) {
	for kind, want := range map[Kind]string{MySQL: "1 1", MariaDB: "1 1", MySQLNoBackslashEscapes: "1 2"} {
		t.Run(string(kind), func(t *testing.T) {
			if got := ask(t, kind, NewDatabase(t, kind), `SELECT CONCAT(@@collation_server LIKE '%_ci', ' ', LENGTH('\\'))`); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestKillEndsEveryProcessAndRestartKeepsData(t *testing.T) {
	server := Start(t, Postgres)
	url := server.NewDatabase(t)
	db, err := connect(Postgres, url)
	must(t, err)
	defer func() { _ = db.Close() }()
	_, err = db.Exec("CREATE TABLE t AS SELECT 'kept' AS word")
	must(t, err)

	// A backend that is busy does not notice that its parent has gone, and holds up a restart.
	busy := make(chan error, 1)
	go func() {
		_, err := db.ExecContext(t.Context(), "DO $$ BEGIN FOR i IN 1..2000000000 LOOP END LOOP; END $$")
		busy <- err
	}()
	for ask(t, Postgres, url, "SELECT COUNT(*) FROM pg_stat_activity WHERE query LIKE 'DO %'") == "0" {
		continue
	}
	server.Kill()
	if <-busy == nil {
		t.Error("a backend outlived the kill")
	}
	server.Restart()
	if got := ask(t, Postgres, url, "SELECT word FROM t"); got != "kept" {
		t.Errorf("got %q", got)
	}
}
