package servertest

import (
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/plugins/internal/flattest"
	"github.com/reprise-engine/reprise/plugins/store"
)

// These tests count the work that a server does. Unlike a query's plan, that
// also shows a scan of an index, or a sort of all of it.

const tables = "reprise_workflows, reprise_runs, reprise_attributes, reprise_events, reprise_tasks, reprise_messages, reprise_workers, reprise_records, reprise_receipts"

func fill(t *testing.T, url string) {
	s := open(t, url)
	for changes := range slices.Chunk(flattest.Fill(), 1000) {
		commit(t, s, store.Applied, changes...)
	}
	must(t, s.Close())
}

func ask(t *testing.T, s store.Store, q any) {
	if n, err := flattest.Ask(t.Context(), s, q); err != nil || n == 0 {
		t.Errorf("%T%+v gave %d rows and error %v", q, q, n, err)
	}
}

// awaitEnd waits for an application's connections to end, which is when they
// report their work.
func awaitEnd(t *testing.T, db *sql.DB, application string) {
	for number(t, db, "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name = '"+application+"'") > 0 {
		time.Sleep(time.Millisecond)
	}
}

// pagesVisited returns the visits to the store's tables since it was last called.
func pagesVisited(t *testing.T, db *sql.DB) int {
	awaitEnd(t, db, "reprise")
	defer exec(t, db, "SELECT pg_stat_reset()")
	return number(t, db, "SELECT sum(heap_blks_hit + heap_blks_read + idx_blks_hit + idx_blks_read) FROM pg_statio_user_tables")
}

// unguarded is flattest.Commits for a store that holds none of their rows.
func unguarded() [][]store.Change {
	commits := flattest.Commits()
	for _, changes := range commits {
		for i, c := range changes {
			c.Workflow.Expect, c.Worker.Expect, c.Tasks[0].Expect, c.Records[0].Expect = store.Any, store.Any, store.Any, store.Any
			c.Events = nil
			changes[i] = stamp(c)
		}
	}
	return commits
}

func TestWorkDoesNotGrowOnPostgres(t *testing.T) {
	t.Parallel()
	url := testdb.NewDatabase(t, testdb.Postgres)
	early, db := open(t, url+"&application_name=early"), raw(t, url)
	for table := range strings.SplitSeq(tables, ", ") {
		exec(t, db, "ALTER TABLE "+table+" SET (autovacuum_enabled = off)")
	}
	write := func(s store.Store, commits [][]store.Change) {
		for _, changes := range commits {
			_, err := s.Commit(t.Context(), changes)
			must(t, err)
		}
	}
	requireFlat := func(what string, limit int) {
		if pages := pagesVisited(t, db); pages == 0 || pages > limit {
			t.Errorf("%s visited %d pages", what, pages)
		}
	}

	// This store plans its statements for empty tables, and keeps the plans.
	write(early, unguarded())
	fill(t, url)
	pagesVisited(t, db)
	write(early, unguarded())
	must(t, early.Close())
	awaitEnd(t, db, "early")
	requireFlat("a writer with early plans", 900)

	s := open(t, url)
	write(s, unguarded()[:1]) // puts the rows back
	must(t, s.Close())
	exec(t, db, "ANALYZE", "SELECT pg_stat_force_next_flush()")
	pagesVisited(t, db)
	for _, q := range flattest.Queries() {
		s := open(t, url)
		ask(t, s, q)
		must(t, s.Close())
		requireFlat(fmt.Sprintf("%T%+v", q, q), 100)
	}
	s = open(t, url)
	write(s, unguarded())
	must(t, s.Close())
	requireFlat("a writer with late plans", 700)
}

// rowsRead runs the searches among the requests again, and returns how many
// there were and the most rows that one of them read.
func rowsRead(t *testing.T, db *sql.DB, requests [][]byte) (searches, most int) {
	total := func() (sum int) {
		rows, err := db.Query("SHOW SESSION STATUS LIKE 'Handler_read%'")
		must(t, err)
		defer func() { _ = rows.Close() }()
		for rows.Next() {
			var n int
			must(t, rows.Scan(new(string), &n))
			sum += n
		}
		must(t, rows.Err())
		return sum
	}
	for _, request := range requests {
		// A packet starts with three bytes of length, then its number and command.
		text, isQuery := strings.CutPrefix(string(request[min(3, len(request)):]), "\x00\x03")
		if !isQuery {
			continue
		}
		for statement := range strings.SplitSeq(text, ";") {
			if strings.HasPrefix(statement, "INSERT") || !strings.Contains(statement, "reprise_") {
				continue
			}
			before := total()
			exec(t, db, statement)
			searches, most = searches+1, max(most, total()-before)
		}
	}
	return searches, most
}

func TestWorkDoesNotGrowOnMySQL(t *testing.T) {
	t.Parallel()
	url := testdb.NewDatabase(t, testdb.MySQL)
	fill(t, url)
	// Rows that a pushed-down condition skips would not be counted.
	db := raw(t, url, "ANALYZE TABLE "+tables, "SET optimizer_switch = 'index_condition_pushdown=off'")
	p := newProxy(t, url)
	s := open(t, p.url)
	commit(t, s, store.Applied, stamp(store.Change{})) // the first write prunes, which reads 1,024 receipts
	for _, q := range flattest.Queries() {
		p.arm(0, cut)
		ask(t, s, q)
		if searches, rows := rowsRead(t, db, p.sent()); searches == 0 || rows > 100 {
			t.Errorf("%T%+v read %d rows in %d searches", q, q, rows, searches)
		}
	}
	for i, changes := range flattest.Commits() {
		p.arm(0, cut)
		commit(t, s, store.Applied, changes...)
		if searches, rows := rowsRead(t, db, p.sent()); searches < 6 || rows > 100 {
			t.Errorf("commit %d read %d rows in one of %d searches", i, rows, searches)
		}
	}
}
