package sqlite

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/plugins/storetest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openAt(t *testing.T, path string) store.Store {
	t.Helper()
	s, err := Open(t.Context(), "sqlite:"+path)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

// raw connects as another program would.
func raw(t *testing.T, path string, statements ...string) *sql.DB {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	db.SetMaxOpenConns(1)
	for _, s := range statements {
		_, err := db.Exec(s)
		must(t, err)
	}
	return db
}

func put(id byte) []store.Change {
	w := store.Workflow{ID: string(id), Version: 1}
	return []store.Change{{ID: [16]byte{0xff, id}, Workflow: &store.WorkflowWrite{Workflow: w}}}
}

func commit(t *testing.T, s store.Store, changes []store.Change, want store.Outcome) {
	t.Helper()
	if results, err := s.Commit(t.Context(), changes); err != nil || results[0].Outcome != want {
		t.Errorf("got %v and error %v, want outcome %d", results, err, want)
	}
}

// contents returns the files of a folder, but for SQLite's shared memory.
func contents(t *testing.T, dir string) map[string][]byte {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	files := map[string][]byte{}
	for _, e := range entries {
		if !strings.HasSuffix(e.Name(), "-shm") {
			files[e.Name()], err = os.ReadFile(filepath.Join(dir, e.Name()))
			must(t, err)
		}
	}
	return files
}

func TestContract(t *testing.T) {
	path := filepath.Join(t.TempDir(), "store.db")
	storetest.Run(t, func(t *testing.T) store.Store { return openAt(t, path) })
}

func TestPathIsTakenAsItStands(t *testing.T) {
	t.Chdir(t.TempDir())
	name := "a b#c%41&d=e"
	if runtime.GOOS != "windows" {
		name += "?mode=memory"
	}
	path := filepath.Join("new", name, name)
	commit(t, openAt(t, path), put(1), store.Applied)
	commit(t, openAt(t, "//"+path), put(1), store.AlreadyApplied)
	info, err := os.Stat(path)
	must(t, err)
	if info.Size() == 0 || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the file has %d bytes and mode %v", info.Size(), info.Mode())
	}
}

func TestBadURLIsExplained(t *testing.T) {
	for url, want := range map[string]string{
		"data.db":               "sqlite:PATH",
		"sqlite:":               "sqlite:PATH",
		"sqlite::memory:":       "must be a file",
		"sqlite:" + t.TempDir(): "is a folder",
	} {
		if _, err := Open(t.Context(), url); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", url, err, want)
		}
	}
}

func TestWritesAreSyncedToALog(t *testing.T) {
	db, err := open(t.Context(), filepath.Join(t.TempDir(), "store.db"))
	must(t, err)
	defer func() { must(t, db.Close()) }()
	var mode string
	var synchronous int
	must(t, db.QueryRow("SELECT * FROM pragma_journal_mode, pragma_synchronous").Scan(&mode, &synchronous))
	if mode != "wal" || synchronous != 2 {
		t.Errorf("journal_mode is %s and synchronous is %d, want wal and 2", mode, synchronous)
	}
}

func TestOtherFilesAreRefusedUntouched(t *testing.T) {
	text := func(s string) func(*testing.T, string) {
		return func(t *testing.T, path string) { must(t, os.WriteFile(path, []byte(s), 0o600)) }
	}
	database := func(statements ...string) func(*testing.T, string) {
		return func(t *testing.T, path string) { must(t, raw(t, path, statements...).Close()) }
	}
	for name, c := range map[string]struct {
		make func(t *testing.T, path string)
		want string
	}{
		"text":            {text(strings.Repeat("notes\n", 100)), "not a SQLite database"},
		"one byte":        {text("\n"), "not a SQLite database"},
		"foreign":         {database("CREATE TABLE notes (x)"), "another program's"},
		"foreign, in WAL": {database("PRAGMA journal_mode = WAL", "CREATE TABLE notes (x)"), "another program's"},
		"foreign, empty":  {database("PRAGMA application_id = 7"), "another program's"},
		"foreign, crashed": {func(t *testing.T, path string) {
			dir := t.TempDir()
			raw(t, filepath.Join(dir, filepath.Base(path)), "PRAGMA journal_mode = WAL", "CREATE TABLE notes (x)")
			must(t, os.CopyFS(filepath.Dir(path), os.DirFS(dir)))
		}, "another program's"},
		"newer": {func(t *testing.T, path string) {
			must(t, openAt(t, path).Close())
			database("INSERT INTO reprise_migrations VALUES (999)", "PRAGMA journal_mode = DELETE")(t, path)
		}, "schema version 999"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			path := filepath.Join(dir, "file")
			c.make(t, path)
			before := contents(t, dir)
			if _, err := Open(t.Context(), "sqlite:"+path); err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), path) {
				t.Errorf("got %v, want the path and %q", err, c.want)
			}
			if !maps.EqualFunc(before, contents(t, dir), bytes.Equal) {
				t.Error("the folder changed")
			}
		})
	}
}

func TestManyOpenANewFileAtOnce(t *testing.T) {
	for range 5 {
		path := filepath.Join(t.TempDir(), "store.db")
		var wg sync.WaitGroup
		for i := range byte(8) {
			wg.Go(func() {
				s, err := Open(t.Context(), "sqlite:"+path)
				if err != nil {
					t.Error(err)
					return
				}
				commit(t, s, put(i), store.Applied)
				if err := s.Close(); err != nil {
					t.Error(err)
				}
			})
		}
		wg.Wait()
	}
}

func TestLockHoldsUpOnlyCommits(t *testing.T) {
	path := filepath.Join(t.TempDir(), "store.db")
	commit(t, openAt(t, path), put(1), store.Applied)
	other := raw(t, path, "BEGIN IMMEDIATE")
	s := openAt(t, path)

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := s.Commit(ctx, put(2)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want a commit that waits", err)
	}
	if rows, err := s.Workflows(t.Context(), store.WorkflowQuery{}); err != nil || len(rows) != 1 {
		t.Errorf("read %v and error %v, want one row", rows, err)
	}
	_, err := other.Exec("ROLLBACK")
	must(t, err)
	commit(t, s, put(3), store.Applied)
}

func TestReceiptsArePrunedOnlyByWrites(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "store.db")
	s := openAt(t, path)
	commit(t, s, put(1), store.Applied)
	commit(t, s, put(2), store.Applied)
	must(t, s.Close())
	db := raw(t, path)
	for id, age := range map[byte]time.Duration{1: store.ReceiptLifetime, 2: 2 * store.ReceiptLifetime} {
		_, err := db.Exec("UPDATE reprise_receipts SET applied_at = applied_at - ? WHERE id = ?", age.Microseconds(), put(id)[0].ID[:])
		must(t, err)
	}
	must(t, db.Close())

	before := contents(t, dir)
	s = openAt(t, path)
	must(t, s.Ping(t.Context()))
	_, err := s.Runs(t.Context(), store.RunQuery{})
	must(t, err)
	commit(t, s, put(2), store.AlreadyApplied)
	must(t, s.Close())
	if !maps.EqualFunc(before, contents(t, dir), bytes.Equal) {
		t.Error("a store that applied nothing changed")
	}

	s = openAt(t, path)
	commit(t, s, put(3), store.Applied)
	commit(t, s, put(1), store.AlreadyApplied)
	commit(t, s, put(2), store.WorkflowConflict)
}

func TestMalformedChangesAreRejected(t *testing.T) {
	s := openAt(t, filepath.Join(t.TempDir(), "store.db"))
	for want, c := range map[string]store.Change{
		"no ID":            {},
		"must be positive": {ID: [16]byte{1}, Tasks: []store.TaskWrite{{}}},
		"twice":            {ID: [16]byte{2}, Runs: []store.Run{{ID: "run"}}, DeleteRuns: []string{"run"}},
		"namespace has 129 bytes, and the limit is 128": {ID: [16]byte{3}, Namespace: strings.Repeat("n", 129)},
	} {
		results, err := s.Commit(t.Context(), []store.Change{c})
		must(t, err)
		if r := results[0]; r.Outcome != store.Rejected || !strings.Contains(r.Reason, want) {
			t.Errorf("got %+v, want a rejection with %q", r, want)
		}
	}
}
