package sqlite

import (
	"errors"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/reprise-engine/reprise/plugins/bunstore"
)

type dialect struct{}

// Begin takes the write lock at once, so that no row needs one of its own.
func (dialect) Begin() []string        { return []string{"BEGIN IMMEDIATE"} }
func (dialect) ForUpdate() string      { return "" }
func (dialect) Placeholder(int) string { return "?" }

func (dialect) UseIndex(name string) string {
	if name == "" {
		return ""
	}
	return "INDEXED BY " + name
}

func (dialect) Upsert(key, columns []string) string {
	set := make([]string, len(columns))
	for i, c := range columns {
		set[i] = c + " = excluded." + c
	}
	return "ON CONFLICT (" + strings.Join(key, ", ") + ") DO UPDATE SET " + strings.Join(set, ", ")
}

func (dialect) Classify(err error) bunstore.Fault {
	switch primaryCode(err) {
	case sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL:
		return bunstore.Contended
	case sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_NOMEM, sqlite3.SQLITE_CANTOPEN:
		return bunstore.Unavailable
	case sqlite3.SQLITE_CONSTRAINT, sqlite3.SQLITE_TOOBIG:
		return bunstore.Refused
	default:
		return bunstore.Unexpected
	}
}

// primaryCode returns SQLite's result code without its extension, or zero if
// err is not SQLite's.
func primaryCode(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xff
	}
	return 0
}
