package bunstore

import (
	"fmt"
	"iter"
	"slices"

	"github.com/reprise-engine/reprise/plugins/store"
)

// pending is a statement and the rows that wait to be sent with it.
type pending struct {
	*statement
	action string // for errors
	args   []any
}

func (p *pending) add(args ...any) { p.args = append(p.args, args...) }

// guarded is the three ways to write a table whose rows have versions.
type guarded struct{ insert, upsert, remove *pending }

// put picks a plain insert for a row that must be absent. There was no row to
// lock, so only its key can stop another host from making it meanwhile.
func (g guarded) put(expect int64) *pending {
	if expect == store.Absent {
		return g.insert
	}
	return g.upsert
}

// A batch gathers the rows of applied changes, to write them table by table.
// It holds no row twice, so their order does not matter.
type batch struct {
	conn *conn
	all  []*pending // in the order in which they are sent
	rows map[rowKey]struct{}

	workers, workflows, tasks, records guarded

	deleteRuns, deleteAttributes, deleteEvents, deleteMessages *pending
	deleteUnlikeRuns, runs, attributes, events, messages       *pending
}

func newBatch(c *conn) batch {
	b := batch{conn: c, rows: map[rowKey]struct{}{}}
	queue := func(action string, s *statement) *pending {
		p := &pending{statement: s, action: action}
		b.all = append(b.all, p)
		return p
	}
	versioned := func(name string, t *table) guarded {
		return guarded{
			remove: queue("delete "+name, t.deleteBy(len(t.key))),
			insert: queue("insert "+name, t.insert()),
			upsert: queue("write "+name, t.upsert(c.dialect, t.rest...)),
		}
	}
	b.workers = versioned("workers", workersTable)
	b.workflows = versioned("workflows", workflowsTable)
	b.tasks = versioned("tasks", tasksTable)
	b.records = versioned("records", recordsTable)
	b.deleteRuns = queue("delete runs", runsTable.deleteBy(2))
	b.deleteAttributes = queue("delete attributes", attributesTable.deleteBy(2))
	b.deleteEvents = queue("delete events", eventsTable.deleteBy(2))
	b.deleteMessages = queue("delete messages", messagesTable.deleteBy(3))
	// Setting a column rewrites its index entry even if the value is the same,
	// and that by workflow ID is on a page of its own. So a run is updated in
	// the columns that often change, and deleted first if it differs in others.
	unlike := runsTable.deleteBy(2)
	unlike.item = "(" + unlike.item + " AND NOT (workflow_id = ? AND type = ? AND module = ?))"
	b.deleteUnlikeRuns = queue("replace runs", unlike)
	b.runs = queue("write runs", runsTable.upsert(c.dialect, "status", "attributes", "data"))
	b.attributes = queue("insert attributes", attributesTable.insert())
	b.events = queue("insert events", eventsTable.insert())
	b.messages = queue("write messages", messagesTable.upsert(c.dialect, messagesTable.rest...))
	return b
}

// writtenRows yields the rows that a change puts or deletes, events aside.
func writtenRows(c *store.Change) iter.Seq[rowKey] {
	return func(yield func(rowKey) bool) {
		for g := range guardsOf(c) {
			if g.next != store.Any && !yield(g.row) {
				return
			}
		}
		for i := range c.Runs {
			if !yield(rowKey{table: runsTable, namespace: c.Namespace, a: c.Runs[i].ID}) {
				return
			}
		}
		for _, id := range c.DeleteRuns {
			if !yield(rowKey{table: runsTable, namespace: c.Namespace, a: id}) {
				return
			}
		}
		for i := range c.Messages {
			if m := &c.Messages[i]; !yield(rowKey{table: messagesTable, namespace: c.Namespace, a: m.WorkflowID, seq: m.Seq}) {
				return
			}
		}
		for _, m := range c.DeleteMessages {
			if !yield(rowKey{table: messagesTable, namespace: c.Namespace, a: m.WorkflowID, seq: m.Seq}) {
				return
			}
		}
	}
}

// add takes in a change, after flushing any rows that it must come after.
func (b *batch) add(c *store.Change) error {
	if b.overlaps(c) {
		if err := b.flush(); err != nil {
			return err
		}
	}
	for row := range writtenRows(c) {
		b.rows[row] = struct{}{}
	}
	var ns any = []byte(c.Namespace)
	b.addGuarded(ns, c)
	b.addRuns(ns, c)
	for _, e := range c.Events {
		b.events.add(ns, []byte(e.RunID), e.Seq, blob(e.Data))
	}
	for _, m := range c.Messages {
		b.messages.add(ns, []byte(m.WorkflowID), m.Seq, []byte(m.Stream), []byte(m.State), blobOrNull(m.Key), m.ExpiresAt, blob(m.Data))
	}
	for _, m := range c.DeleteMessages {
		b.deleteMessages.add(ns, []byte(m.WorkflowID), m.Seq)
	}
	return nil
}

func (b *batch) overlaps(c *store.Change) bool {
	// Deleting a run deletes its events, which b.rows does not list.
	if len(c.DeleteRuns) > 0 && len(b.events.args) > 0 {
		return true
	}
	for row := range writtenRows(c) {
		if _, ok := b.rows[row]; ok {
			return true
		}
	}
	return false
}

func (b *batch) addGuarded(ns any, c *store.Change) {
	if w := c.Worker; w != nil && w.Delete {
		b.workers.remove.add(ns, []byte(w.ID))
	} else if w != nil {
		b.workers.put(w.Expect).add(ns, []byte(w.ID), w.Incarnation, blob(w.Data))
	}
	if w := c.Workflow; w != nil && w.Delete {
		b.workflows.remove.add(ns, []byte(w.ID))
	} else if w != nil {
		b.workflows.put(w.Expect).add(ns, []byte(w.ID), w.Version, blob(w.Data))
	}
	for _, t := range c.Tasks {
		if t.Delete {
			b.tasks.remove.add(ns, []byte(t.RunID), []byte(t.ID))
			continue
		}
		b.tasks.put(t.Expect).add(ns, []byte(t.RunID), []byte(t.ID), t.Version, []byte(t.Queue), t.DueAt,
			blobOrNull(t.Lane), t.Position, blobOrNull(t.Worker), t.Incarnation, []byte(t.PollKey), blob(t.Data))
	}
	for _, r := range c.Records {
		if r.Delete {
			b.records.remove.add(ns, []byte(r.Kind), []byte(r.Key))
			continue
		}
		b.records.put(r.Expect).add(ns, []byte(r.Kind), []byte(r.Key), r.Version, intOrNull(r.DueAt), blob(r.Data))
	}
}

func (b *batch) addRuns(ns any, c *store.Change) {
	for _, id := range c.DeleteRuns {
		for _, p := range []*pending{b.deleteRuns, b.deleteAttributes, b.deleteEvents} {
			p.add(ns, []byte(id))
		}
	}
	for _, r := range c.Runs {
		var id, workflowID, typ, module any = []byte(r.ID), []byte(r.WorkflowID), []byte(r.Type), []byte(r.Module)
		attributes := sortedAttributes(r.Attributes)
		b.deleteUnlikeRuns.add(ns, id, workflowID, typ, module)
		b.runs.add(ns, id, workflowID, typ, []byte(r.Status), module, encodeAttributes(attributes), blob(r.Data))
		b.deleteAttributes.add(ns, id)
		for _, a := range attributes {
			b.attributes.add(ns, id, []byte(a.Name), []byte(a.Value))
		}
	}
}

// flush writes the rows and empties the batch.
func (b *batch) flush() error {
	defer b.reset()
	for _, p := range b.all {
		if err := b.conn.exec(p.statement, p.args); err != nil {
			return fmt.Errorf("%s: %w", p.action, err)
		}
	}
	return nil
}

func (b *batch) reset() {
	clear(b.rows)
	for _, p := range b.all {
		p.args = slices.Delete(p.args, 0, len(p.args)) // lets go of the payloads
	}
}
