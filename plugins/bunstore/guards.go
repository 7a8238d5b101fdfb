package bunstore

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/plugins/store"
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
	conn     *conn
	reads    []versionRead // in the order in which every host locks tables
	versions map[rowKey]int64
}

func newGuards(c *conn) guards {
	g := guards{conn: c, versions: map[rowKey]int64{}}
	for _, t := range []*table{workersTable, workflowsTable, tasksTable, recordsTable} {
		version := t.rest[0]
		g.reads = append(g.reads, versionRead{t, t.lookUp(c, c.dialect.ForUpdate(), version), t.lookUp(c, "", version)})
	}
	return g
}

// load queues the reads that lock the rows which the group's guards name, even
// those written with store.Any: a lock taken later would be out of order.
// Records that are only checked are not locked, or every start of a workflow
// would queue on its deployment.
func (g *guards) load(group []*entry) {
	clear(g.versions)
	locked, plain := map[*table][]rowKey{}, map[*table][]rowKey{}
	for _, e := range group {
		for guard := range guardsOf(e.Change) {
			switch t := guard.row.table; {
			case guard.expect == store.Any && g.conn.dialect.ForUpdate() == "":
			case t == recordsTable && guard.next == store.Any:
				plain[t] = append(plain[t], guard.row)
			default:
				locked[t] = append(locked[t], guard.row)
			}
		}
	}
	for _, r := range g.reads {
		g.read(r.table, r.plain, plain[r.table])
		g.read(r.table, r.locked, locked[r.table])
	}
}

func (g *guards) read(t *table, s *statement, keys []rowKey) {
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
	g.conn.query(s, args, func() { g.versions[row] = version }, into...)
}

// check returns store.Applied if all the versions that a change expects hold.
func (g *guards) check(c *store.Change) store.Outcome {
	// Absent and Any are not incarnations that a fence can name.
	if c.Fence != nil && c.Fence.Incarnation <= 0 {
		return store.WorkerConflict
	}
	for guard := range guardsOf(c) {
		if guard.expect != store.Any && guard.expect != g.versions[guard.row] {
			return guard.conflict
		}
	}
	return store.Applied
}

// advance shows an applied change to the guards of those that follow it.
func (g *guards) advance(c *store.Change) {
	for guard := range guardsOf(c) {
		if guard.next != store.Any {
			g.versions[guard.row] = guard.next
		}
	}
}
