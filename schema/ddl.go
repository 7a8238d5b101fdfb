package schema

import (
	"fmt"
	"slices"
	"strings"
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
	onlyFor              string // queries that do not filter on this column have no use for the index
}

// A step is one statement of a migration.
type step struct {
	sql   string
	index *index // if it creates one
}

func (f flavour) steps(m migration) []step {
	var out []step
	for _, t := range m.tables {
		out = append(out, step{sql: f.createTable(t)})
	}
	for _, i := range m.indexes {
		out = append(out, step{f.createIndex(i), &i})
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
	create := "CREATE TABLE"
	if f.countIndexes != "" {
		create += " IF NOT EXISTS"
	}
	sql := fmt.Sprintf("%s %s (%s, PRIMARY KEY (%s))%s", create, t.name, strings.Join(columns, ", "), strings.Join(key, ", "), f.tableSuffix)
	if t.narrow {
		sql += f.narrowSuffix
	}
	return sql
}

func (f flavour) createIndex(i index) string {
	sql := fmt.Sprintf("CREATE INDEX %s ON %s (%s)", i.name, i.table, i.columns)
	if i.unlessNull != "" && f.partialIndexes {
		sql += " WHERE " + i.unlessNull + " IS NOT NULL"
	} else if i.onlyFor != "" && f.steersByPredicate {
		sql += " WHERE " + i.onlyFor + " IS NOT NULL"
	}
	return sql
}
