// Package sqlite is the store on a SQLite file. It needs no server and no cgo,
// and several processes on one machine may share the file.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/sqlitedialect"
	"modernc.org/sqlite"

	"github.com/reprise-engine/reprise/plugins/bunstore"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/schema"
)

// maxConnections is the writer's and those of the readers.
const maxConnections = 1 + 8

// pragmas apply to every connection. None of them writes to the file. There is
// no busy timeout: SQLite backs off for so long that a busy process would
// starve the others, so bunstore.Retry does the waiting.
var pragmas = []string{
	"synchronous(FULL)",
	"fullfsync(ON)",     // on macOS, a plain fsync leaves the data in the drive's cache
	"cache_size(-8192)", // in KiB, for each connection
	"temp_store(MEMORY)",
	// A checkpoint copies a page once however often it was written, so rare
	// ones do less work. The log is cut back after a large transaction.
	"wal_autocheckpoint(4096)",
	"journal_size_limit(67108864)",
}

// Open opens the store at a URL of the form sqlite:PATH, or sqlite://PATH. The
// path is taken as it stands, with no escapes or parameters. Open makes the
// file and its folder if need be, for their owner alone, and migrates the
// schema. A file that is not a database, is another program's, or was migrated
// by a later release is refused and left as it was.
//
// ctx bounds only the opening. Open makes modernc.org/sqlite use fdatasync in
// the whole process.
func Open(ctx context.Context, url string) (store.Store, error) {
	path, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	// As durable as fsync, without waiting for the file's timestamps. Where
	// there is no such call, SQLite keeps to fsync.
	_, _ = sqlite.Fdatasync(true)
	db, err := open(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	return bunstore.New(db, dialect{}), nil
}

func parseURL(url string) (string, error) {
	path, ok := strings.CutPrefix(url, "sqlite:")
	switch path = strings.TrimPrefix(path, "//"); {
	case !ok || path == "":
		return "", errors.New("a SQLite store's URL is sqlite:PATH, as in sqlite:data/reprise.db")
	case path == ":memory:":
		return "", errors.New("a SQLite store cannot be :memory: and must be a file, as in sqlite:data/reprise.db")
	}
	return filepath.Abs(path)
}

func open(ctx context.Context, path string) (*bun.DB, error) {
	if err := create(path); err != nil {
		return nil, err
	}
	if err := inspect(ctx, path); err != nil {
		return nil, err
	}
	db, err := connect(path, url.Values{"mode": {"rw"}, "_pragma": pragmas})
	if err != nil {
		return nil, err
	}
	err = bunstore.Retry(ctx, dialect{}, func() error {
		// A backup has no log yet, and to give it one would change the file.
		if schema.ModeOf(ctx) == schema.AsIs {
			return schema.Migrate(ctx, db)
		}
		var mode string
		if err := db.QueryRowContext(ctx, "PRAGMA journal_mode = WAL").Scan(&mode); err != nil {
			return err
		}
		if mode != "wal" {
			return errors.New("its file system does not support SQLite's write-ahead log: use a local disk")
		}
		return schema.Migrate(ctx, db)
	})
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func connect(path string, params url.Values) (*bun.DB, error) {
	// A Windows path needs a slash before its drive.
	path = "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: params.Encode()}).String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(maxConnections)
	db.SetMaxIdleConns(maxConnections)
	return bun.NewDB(db, sqlitedialect.New()), nil
}
