package bunstore

import (
	"slices"
	"strings"

	"github.com/uptrace/bun/dialect"
)

// A table builds the statements of the write path. Parameters are bound in the
// order of key, then rest.
type table struct {
	name      string
	key, rest []string
}

func newTable(name, key, rest string) *table {
	return &table{name: name, key: strings.Fields(key), rest: strings.Fields(rest)}
}

var (
	workflowsTable  = newTable("reprise_workflows", "namespace id", "version data")
	runsTable       = newTable("reprise_runs", "namespace id", "workflow_id type status module attributes data")
	attributesTable = newTable("reprise_attributes", "namespace run_id name value", "")
	eventsTable     = newTable("reprise_events", "namespace run_id seq", "data")
	tasksTable      = newTable("reprise_tasks", "namespace run_id id", "version queue due_at lane lane_position worker incarnation poll_key data")
	messagesTable   = newTable("reprise_messages", "namespace workflow_id seq", "stream state message_key expires_at data")
	workersTable    = newTable("reprise_workers", "namespace id", "incarnation data")
	recordsTable    = newTable("reprise_records", "namespace kind record_key", "version due_at data")
	receiptsTable   = newTable("reprise_receipts", "id", "applied_at")
)

// A rowKey names a row. Parts that its table does not have are zero.
type rowKey struct {
	table           *table
	namespace, a, b string
	seq             int64
}

func (t *table) insert() *statement {
	columns := slices.Concat(t.key, t.rest)
	return &statement{
		head: "INSERT INTO " + t.name + " (" + strings.Join(columns, ", ") + ") VALUES ",
		item: "(?" + strings.Repeat(", ?", len(columns)-1) + ")",
		sep:  ", ",
	}
}

// upsert inserts rows, and replaces the given columns of those that exist.
func (t *table) upsert(d Dialect, columns ...string) *statement {
	s := t.insert()
	s.tail = " " + d.Upsert(t.key, columns)
	return s
}

// deleteBy deletes rows by the first n columns of their key.
func (t *table) deleteBy(c *conn, n int) *statement {
	return matching(c.deleteFrom(t), t.key[:n], "")
}

// lookUp reads the key and the given columns of rows, by key.
func (t *table) lookUp(c *conn, tail string, columns ...string) *statement {
	head := "SELECT " + strings.Join(slices.Concat(t.key, columns), ", ") + " FROM " + c.byKey(t)
	s := matching(head, t.key, " "+tail)
	if c.family == dialect.PG {
		// Only a loop over the keys can serve this, which also fixes the order of locks.
		key := strings.Join(t.key, ", ")
		s = &statement{
			head: "SELECT found.* FROM (VALUES ", item: "(?::bytea" + strings.Repeat(", ?::bytea", len(t.key)-1) + ")", sep: ", ",
			tail: ") AS wanted (" + key + "), LATERAL (" + head + " WHERE (" + key + ") = (wanted." + strings.Join(t.key, ", wanted.") + ") OFFSET 0 " + tail + ") AS found",
		}
	}
	s.action = "read " + t.name
	return s
}

// byKey names a table that is to be searched by its primary key, even when it
// is small: a scan that locks would wait for rows that it has no use for.
func (c *conn) byKey(t *table) string {
	return strings.TrimSpace(t.name + " " + c.dialect.UseIndex(""))
}

func (c *conn) deleteFrom(t *table) string {
	if c.family == dialect.MySQL { // only this form of DELETE takes a hint
		return "DELETE " + t.name + " FROM " + c.byKey(t)
	}
	return "DELETE FROM " + t.name
}

// matching spells out its alternatives because SQLite answers a list of row
// values, (a, b) IN (...), by scanning the table.
func matching(head string, columns []string, tail string) *statement {
	return &statement{
		head: head + " WHERE ",
		item: "(" + strings.Join(columns, " = ? AND ") + " = ?)",
		sep:  anyKey,
		tail: tail,
	}
}

// blob binds data, which drivers would take for NULL if it were nil.
func blob(data []byte) []byte {
	if data == nil {
		return []byte{}
	}
	return data
}

// blobOrNull binds a key of a partial index.
func blobOrNull(s string) any {
	if s == "" {
		return nil
	}
	return []byte(s)
}

// intOrNull binds a number of a partial index.
func intOrNull(n int64) any {
	if n == 0 {
		return nil
	}
	return n
}
