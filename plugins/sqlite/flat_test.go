package sqlite

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"path/filepath"
	"testing"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/sqlitedialect"
	"modernc.org/sqlite"

	"github.com/reprise-engine/reprise/plugins/bunstore"
	"github.com/reprise-engine/reprise/plugins/internal/flattest"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/schema"
)

// A meter is a connector that counts the pages its connections visit. Unlike a
// query's plan, that also shows a scan of an index, or a sort of all of it.
type meter struct {
	path  string
	conns []sqlite.DBStatus
}

func (m *meter) Driver() driver.Driver { return &sqlite.Driver{} }

func (m *meter) Connect(context.Context) (driver.Conn, error) {
	conn, err := m.Driver().Open(m.path)
	if err == nil {
		m.conns = append(m.conns, conn.(sqlite.DBStatus))
	}
	return conn, err
}

// pages returns the visits since it was last called.
func (m *meter) pages(t *testing.T) (total int) {
	for _, conn := range m.conns {
		for _, op := range []sqlite.DBStatusOp{sqlite.DBStatusCacheHit, sqlite.DBStatusCacheMiss} {
			n, _, err := conn.Status(op, true)
			must(t, err)
			total += n
		}
	}
	return total
}

func TestWorkDoesNotGrowWithTables(t *testing.T) {
	m := &meter{path: filepath.Join(t.TempDir(), "store.db")}
	db := bun.NewDB(sql.OpenDB(m), sqlitedialect.New())
	must(t, schema.Migrate(t.Context(), db))
	s := bunstore.New(db, dialect{})
	defer func() { must(t, s.Close()) }()
	commit(t, s, flattest.Fill(), store.Applied)
	must(t, s.Ping(t.Context())) // a reader's first query loads the schema

	for _, q := range flattest.Queries() {
		m.pages(t)
		n, err := flattest.Ask(t.Context(), s, q)
		if pages := m.pages(t); err != nil || n == 0 || pages > 60 {
			t.Errorf("%T%+v visited %d pages for %d rows, with error %v", q, q, pages, n, err)
		}
	}

	for i, changes := range flattest.Commits() {
		commit(t, s, changes, store.Applied)
		if pages := m.pages(t); pages > 500 {
			t.Errorf("commit %d visited %d pages", i, pages)
		}
	}
}
