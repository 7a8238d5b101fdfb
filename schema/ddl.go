package schema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/uptrace/bun/dialect"
)

type columnType int

const (
	integer  columnType = iota
	shortKey            // up to store.MaxShortKeyBytes
	longKey             // up to store.MaxKeyBytes
	payload
)

type column struct {
	name string
	typ  columnType
}

type table struct {
	name     string
	columns  []column
	key      int // how many of the first columns are the primary key
	nullable []string
	narrow   bool // holds no payload, so its rows can live in the key's tree
}

type index struct {
	name, table, columns string
	unlessNull           string // rows in which this column is NULL may be left out
}

// A flavour is all that differs between databases.
type flavour struct {
	types          map[columnType]string
	narrowSuffix   string
	partialIndexes bool
	// countTables counts the tables with the name that it is given.
	countTables string
	// lock holds off other migrations until its connection runs unlock, after
	// a migration that succeeded, or abort.
	lock, unlock, abort string
}

var flavours = map[dialect.Name]flavour{
	dialect.SQLite: {
		types:          map[columnType]string{integer: "INTEGER", shortKey: "BLOB", longKey: "BLOB", payload: "BLOB"},
		narrowSuffix:   " WITHOUT ROWID",
		partialIndexes: true,
		countTables:    "SELECT count(*) FROM sqlite_schema WHERE type = 'table' AND name = ?",
		lock:           "BEGIN IMMEDIATE",
		unlock:         "COMMIT",
		abort:          "ROLLBACK",
	},
}

func (f flavour) statements(m migration) []string {
	var out []string
	for _, t := range m.tables {
		out = append(out, f.createTable(t))
	}
	for _, i := range m.indexes {
		out = append(out, f.createIndex(i))
	}
	return out
}

func (f flavour) createTable(t table) string {
	var columns, key []string
	for i, c := range t.columns {
		def := c.name + " " + f.types[c.typ]
		if !slices.Contains(t.nullable, c.name) {
			def += " NOT NULL"
		}
		columns = append(columns, def)
		if i < t.key {
			key = append(key, c.name)
		}
	}
	sql := fmt.Sprintf("CREATE TABLE %s (%s, PRIMARY KEY (%s))", t.name, strings.Join(columns, ", "), strings.Join(key, ", "))
	if t.narrow {
		sql += f.narrowSuffix
	}
	return sql
}

func (f flavour) createIndex(i index) string {
	sql := fmt.Sprintf("CREATE INDEX %s ON %s (%s)", i.name, i.table, i.columns)
	if i.unlessNull != "" && f.partialIndexes {
		sql += " WHERE " + i.unlessNull + " IS NOT NULL"
	}
	return sql
}
