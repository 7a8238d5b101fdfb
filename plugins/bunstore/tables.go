package bunstore

import (
	"reflect"
	"slices"
	"strings"

	"github.com/uptrace/bun/dialect"
	bunschema "github.com/uptrace/bun/schema"

	"github.com/reprise-engine/reprise/schema"
)

// A table builds the statements of the write path. Parameters are bound in the
// order of key, then rest.
type table struct {
	name      string
	key, rest []string
}

// tableOf takes a table's name and columns from its model. They are the same in every dialect.
func tableOf[Model any]() *table {
	model := bunschema.NewNopQueryGen().Dialect().Tables().Get(reflect.TypeFor[Model]())
	t := &table{name: model.Name}
	for _, field := range model.PKs {
		t.key = append(t.key, field.Name)
	}
	for _, field := range model.DataFields {
		t.rest = append(t.rest, field.Name)
	}
	return t
}

var (
	workflowsTable  = tableOf[schema.Workflow]()
	runsTable       = tableOf[schema.Run]()
	attributesTable = tableOf[schema.Attribute]()
	eventsTable     = tableOf[schema.Event]()
	tasksTable      = tableOf[schema.Task]()
	messagesTable   = tableOf[schema.Message]()
	workersTable    = tableOf[schema.Worker]()
	recordsTable    = tableOf[schema.Record]()
	receiptsTable   = tableOf[schema.Receipt]()
)

// columnsWithout lists the columns for a SELECT, but for those that its caller knows or does not need.
func (t *table) columnsWithout(omitted ...string) string {
	columns := slices.DeleteFunc(slices.Concat(t.key, t.rest), func(name string) bool { return slices.Contains(omitted, name) })
	return strings.Join(columns, ", ")
}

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
