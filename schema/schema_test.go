package schema

import (
	"database/sql"
	"errors"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/sqlitedialect"
	_ "modernc.org/sqlite"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func emptyDatabase(t *testing.T) *bun.DB {
	db, err := sql.Open("sqlite", filepath.Join(t.TempDir(), "test.db"))
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return bun.NewDB(db, sqlitedialect.New())
}

func TestMigrationsMakeTheModels(t *testing.T) {
	db := emptyDatabase(t)
	must(t, Migrate(t.Context(), db))
	type column struct {
		Name         string
		Key, NotNull bool
	}
	for _, model := range []any{Workflow{}, Run{}, Attribute{}, Event{}, Task{}, Message{}, Worker{}, Record{}, Receipt{}, Migration{}} {
		table := db.Table(reflect.TypeOf(model))
		var got, want []column
		for _, f := range table.Fields {
			want = append(want, column{f.Name, f.IsPK, !f.NullZero})
		}
		must(t, db.NewRaw(`SELECT name, pk > 0 AS key, "notnull" AS not_null FROM pragma_table_info(?)`, table.Name).Scan(t.Context(), &got))
		if !slices.Equal(got, want) {
			t.Errorf("%s has %v, and its model has %v", table.Name, got, want)
		}
	}
}

func TestIndexesFitMySQL(t *testing.T) {
	sizes := map[columnType]int{integer: 8, shortKey: 128, longKey: 1024, payload: 1 << 30}
	columns, totals := map[string]int{}, map[string]int{}
	for _, m := range migrations {
		for _, table := range m.tables {
			for i, c := range table.columns {
				columns[table.name+"."+c.name] = sizes[c.typ]
				if i < table.key {
					totals[table.name] += sizes[c.typ]
				}
			}
		}
		for _, index := range m.indexes {
			for name := range strings.SplitSeq(index.columns, ", ") {
				totals[index.name] += columns[index.table+"."+name]
			}
		}
	}
	for name, total := range totals {
		if total > 3072 {
			t.Errorf("the key of %s has %d bytes", name, total)
		}
	}
}

func TestFailedMigrationCanBeRepeated(t *testing.T) {
	db := emptyDatabase(t)
	_, err := db.Exec("CREATE TABLE reprise_records (x)")
	must(t, err)
	if err := Migrate(t.Context(), db); err == nil {
		t.Fatal("migrated over a table in the way")
	}
	_, err = db.Exec("DROP TABLE reprise_records")
	must(t, err)
	must(t, Migrate(t.Context(), db))
}

func TestOnlyLaterMigrationsRun(t *testing.T) {
	db, released := emptyDatabase(t), migrations
	defer func() { migrations = released }()
	must(t, Migrate(t.Context(), db))

	migrations = append(slices.Clone(released), migration{tables: []table{{name: "later", key: 1, columns: []column{{"id", integer}}}}})
	must(t, Migrate(t.Context(), db))
	_, err := db.Exec("SELECT id FROM later")
	must(t, err)

	migrations = released
	err = Migrate(t.Context(), db)
	if newer, ok := errors.AsType[*NewerError](err); !ok || *newer != (NewerError{Found: len(released) + 1, Known: len(released)}) {
		t.Errorf("got %v, want a NewerError", err)
	}
}

func TestOnlyAnUpgradeShutsOutTheFirstRelease(t *testing.T) {
	for mode, want := range map[Mode][2]int{AsIs: {1, 0}, Keep: {1, 1}, Upgrade: {2, 2}, "": {2, 2}} {
		db := emptyDatabase(t)
		must(t, Migrate(t.Context(), db))
		_, err := db.Exec("DELETE FROM reprise_records; DELETE FROM reprise_migrations WHERE version > 1")
		must(t, err)

		must(t, Migrate(WithMode(t.Context(), mode), db))
		var got [2]int
		got[0], err = Version(t.Context(), db)
		must(t, errors.Join(err, db.NewRaw("SELECT coalesce(max(version), 0) FROM reprise_records").Scan(t.Context(), &got[1])))
		if got != want {
			t.Errorf("in the mode %q, the version and its record are %v, want %v", mode, got, want)
		}
	}
}

// MySQL commits each statement of a migration by itself.
func TestAnUpgradeThatWasCutShortIsFinished(t *testing.T) {
	db := emptyDatabase(t)
	must(t, Migrate(t.Context(), db))
	_, err := db.Exec("UPDATE reprise_records SET version = 1")
	must(t, err)

	must(t, Migrate(WithMode(t.Context(), Upgrade), db))
	var published int
	must(t, db.NewRaw("SELECT version FROM reprise_records").Scan(t.Context(), &published))
	if published != len(migrations) {
		t.Errorf("hosts are shown the version %d, want %d", published, len(migrations))
	}
}
