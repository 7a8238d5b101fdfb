package sqlite

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	sqlite3 "modernc.org/sqlite/lib"

	"github.com/reprise-engine/reprise/plugins/bunstore"
	"github.com/reprise-engine/reprise/plugins/durable"
	"github.com/reprise-engine/reprise/schema"
)

var (
	errNotDatabase = errors.New("it is not a SQLite database: choose another path")
	errForeign     = errors.New("it is another program's database: choose another path")
)

// creating keeps other goroutines from opening a new file before create has
// closed it, which on Unix would drop the locks that they took.
var creating sync.Mutex

// create makes an empty file unless there is one. SQLite would let everyone
// read it, and it is to hold secrets.
func create(path string) error {
	creating.Lock()
	defer creating.Unlock()
	if err := durable.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return f.Close()
}

// inspect returns an error unless the file is empty, or a store that this
// release can use. It leaves the file as it was.
func inspect(ctx context.Context, path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return errors.New("it is a folder: give the path of a file")
	case !info.Mode().IsRegular(), info.Size() == 1: // SQLite takes one byte for none, and overwrites it
		return errNotDatabase
	}
	// Closing a connection that can write folds a log into the file, and
	// closing one that cannot leaves a new log behind.
	mode := "rw"
	if _, err := os.Stat(path + "-wal"); err == nil {
		mode = "ro"
	}
	db, err := connect(path, url.Values{"mode": {mode}})
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()

	err = bunstore.Retry(ctx, dialect{}, func() error {
		// In this order, a store that another process is just making is seen
		// as empty or as whole.
		var used bool
		const query = "SELECT EXISTS (SELECT 1 FROM sqlite_schema) OR application_id != 0 FROM pragma_application_id"
		if err := db.QueryRowContext(ctx, query).Scan(&used); err != nil {
			return err
		}
		version, err := schema.Version(ctx, db)
		if err == nil && used && version == 0 {
			return errForeign
		}
		return err
	})
	if primaryCode(err) == sqlite3.SQLITE_NOTADB {
		return errNotDatabase
	}
	return err
}
