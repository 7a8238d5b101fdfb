package bunstore

import (
	"cmp"
	"database/sql"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/schema"
)

// A guard is what a change expects of one row, and what it makes of it.
type guard struct {
	row      rowKey
	expect   int64
	conflict store.Outcome
	// next is the row's version after the change: store.Absent if it deletes
	// the row, and store.Any if it only checks it.
	next int64
}

// guardsOf yields a change's guards in the order of their outcomes.
func guardsOf(c *store.Change) iter.Seq[guard] {
	next := func(version int64, deleted bool) int64 {
		if deleted {
			return store.Absent
		}
		return version
	}
	key := func(t *table, a, b string) rowKey { return rowKey{table: t, namespace: c.Namespace, a: a, b: b} }
	return func(yield func(guard) bool) {
		if f := c.Fence; f != nil && !yield(guard{key(workersTable, f.Worker, ""), f.Incarnation, store.WorkerConflict, store.Any}) {
			return
		}
		if w := c.Worker; w != nil && !yield(guard{key(workersTable, w.ID, ""), w.Expect, store.WorkerConflict, next(w.Incarnation, w.Delete)}) {
			return
		}
		if w := c.Workflow; w != nil && !yield(guard{key(workflowsTable, w.ID, ""), w.Expect, store.WorkflowConflict, next(w.Version, w.Delete)}) {
			return
		}
		for i := range c.Tasks {
			if t := &c.Tasks[i]; !yield(guard{key(tasksTable, t.RunID, t.ID), t.Expect, store.TaskConflict, next(t.Version, t.Delete)}) {
				return
			}
		}
		for i := range c.Records {
			if r := &c.Records[i]; !yield(guard{key(recordsTable, r.Kind, r.Key), r.Expect, store.RecordConflict, next(r.Version, r.Delete)}) {
				return
			}
		}
		for _, r := range c.Checks {
			if !yield(guard{key(recordsTable, r.Kind, r.Key), r.Expect, store.RecordConflict, store.Any}) {
				return
			}
		}
	}
}

// A versionRead reads the versions of some of a table's rows.
type versionRead struct {
	table         *table
	locked, plain *statement
}

// guards holds the versions of the rows that a group's guards name, as they
// will be once the changes decided so far are written.
type guards struct {
	conn       *conn
	reads      []versionRead // in the order in which every host locks tables
	liveLeases *statement
	versions   map[rowKey]int64
}

func newGuards(c *conn) guards {
	g := guards{conn: c, versions: map[rowKey]int64{}}
	for _, t := range []*table{workersTable, workflowsTable, tasksTable, recordsTable} {
		version := t.rest[0]
		g.reads = append(g.reads, versionRead{t, t.lookUp(c.dialect.ForUpdate(), version), t.lookUp("", version)})
	}
	g.liveLeases = &statement{
		head: "SELECT 1 FROM " + tasksTable.name + " " + c.dialect.UseIndex(schema.TasksByWorker) + " WHERE ",
		item: "namespace = ? AND worker = ? AND poll_key = ? AND incarnation = ? AND due_at > ?",
		tail: " LIMIT 1",
	}
	return g
}

// load reads, and locks, the rows that the group's guards name. Records that
// are only checked are not locked, or every start of a workflow would queue on
// its deployment.
func (g *guards) load(group []*entry) error {
	clear(g.versions)
	locked, plain := map[*table][]rowKey{}, map[*table][]rowKey{}
	for _, e := range group {
		for guard := range guardsOf(e.Change) {
			switch t := guard.row.table; {
			case guard.expect == store.Any:
			case t == recordsTable && guard.next == store.Any:
				plain[t] = append(plain[t], guard.row)
			default:
				locked[t] = append(locked[t], guard.row)
			}
		}
	}
	for _, r := range g.reads {
		if err := g.read(r.table, r.plain, plain[r.table]); err != nil {
			return err
		}
		if err := g.read(r.table, r.locked, locked[r.table]); err != nil {
			return err
		}
	}
	return nil
}

func (g *guards) read(t *table, s *statement, keys []rowKey) error {
	slices.SortFunc(keys, func(x, y rowKey) int {
		return cmp.Or(strings.Compare(x.namespace, y.namespace), strings.Compare(x.a, y.a), strings.Compare(x.b, y.b))
	})
	args := make([]any, 0, len(keys)*len(t.key))
	for _, k := range slices.Compact(keys) {
		args = append(args, []byte(k.namespace), []byte(k.a))
		if len(t.key) == 3 {
			args = append(args, []byte(k.b))
		}
	}
	row, version := rowKey{table: t}, int64(0)
	into := append([]any{&row.namespace, &row.a, &row.b}[:len(t.key)], &version)
	err := g.conn.query(s, args, func(rows *sql.Rows) error {
		err := rows.Scan(into...)
		g.versions[row] = version
		return err
	})
	if err != nil {
		return fmt.Errorf("read versions in %s: %w", t.name, err)
	}
	return nil
}

// check returns store.Applied if all of a change's guards hold.
func (g *guards) check(c *store.Change) (store.Outcome, error) {
	outcome := store.Applied
	for guard := range guardsOf(c) {
		if guard.expect != store.Any && guard.expect != g.versions[guard.row] {
			outcome = guard.conflict
			break
		}
	}
	f := c.Fence
	if f == nil || outcome == store.WorkerConflict {
		return outcome, nil
	}
	// Absent and Any are not incarnations that a fence could hold on to.
	if f.Incarnation <= 0 {
		return store.WorkerConflict, nil
	}
	if f.PollKey == "" {
		return outcome, nil
	}
	args := []any{[]byte(c.Namespace), []byte(f.Worker), []byte(f.PollKey), f.Incarnation, f.Now}
	err := g.conn.query(g.liveLeases, args, func(*sql.Rows) error {
		outcome = store.PollConflict
		return nil
	})
	if err != nil {
		return 0, fmt.Errorf("look for a poll's lease: %w", err)
	}
	return outcome, nil
}

// advance shows an applied change to the guards of those that follow it.
func (g *guards) advance(c *store.Change) {
	for guard := range guardsOf(c) {
		if guard.next != store.Any {
			g.versions[guard.row] = guard.next
		}
	}
}
