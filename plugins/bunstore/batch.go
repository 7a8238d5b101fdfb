package bunstore

import (
	"bytes"
	"iter"
	"slices"

	"github.com/reprise-engine/reprise/plugins/store"
)

// pending is a statement and the rows that wait to be sent with it.
type pending struct {
	*statement
	args []any
	// ordered, if set, is the table in the order of whose keys the rows are
	// sent. New rows cannot be locked beforehand, and two hosts that insert the
	// same ones in different orders would deadlock.
	ordered *table
}

func (p *pending) add(args ...any) { p.args = append(p.args, args...) }

// rows returns the parameters to send.
func (p *pending) rows() []any {
	t := p.ordered
	if t == nil || len(p.args) <= len(t.key)+len(t.rest) {
		return p.args
	}
	return slices.Concat(slices.SortedFunc(slices.Chunk(p.args, len(t.key)+len(t.rest)), func(x, y []any) int {
		return slices.CompareFunc(x[:len(t.key)], y[:len(t.key)], func(a, b any) int { return bytes.Compare(a.([]byte), b.([]byte)) })
	})...)
}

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

// drop deletes a row, unless it must be absent: then it was not locked, and any
// that is there by now belongs to a later change.
func (g guarded) drop(expect int64, key ...any) {
	if expect != store.Absent {
		g.remove.add(key...)
	}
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
	receipts                                                   *pending
}

func newBatch(c *conn) batch {
	b := batch{conn: c, rows: map[rowKey]struct{}{}}
	queue := func(action string, s *statement) *pending {
		s.action = action
		p := &pending{statement: s}
		b.all = append(b.all, p)
		return p
	}
	insert := func(name string, t *table) *pending {
		p := queue("insert "+name, t.insert())
		p.mayRace, p.ordered = true, t
		return p
	}
	versioned := func(name string, t *table) guarded {
		g := guarded{
			remove: queue("delete "+name, t.deleteBy(c, len(t.key))),
			insert: insert(name, t),
			upsert: queue("write "+name, t.upsert(c.dialect, t.rest...)),
		}
		g.upsert.ordered = t
		return g
	}
	// Receipts go first, so that of two hosts with the same change, the loser
	// fails here and not on an event, for which the change would be rejected.
	b.receipts = insert("receipts", receiptsTable)
	b.workers = versioned("workers", workersTable)
	b.workflows = versioned("workflows", workflowsTable)
	b.tasks = versioned("tasks", tasksTable)
	b.records = versioned("records", recordsTable)
	b.deleteRuns = queue("delete runs", runsTable.deleteBy(c, 2))
	b.deleteEvents = queue("delete events", eventsTable.deleteBy(c, 2))
	b.deleteMessages = queue("delete messages", messagesTable.deleteBy(c, 3))
	// Setting a column rewrites its index entry even if the value is the same,
	// and that by workflow ID is on a page of its own. So a run is updated in
	// the columns that often change, and deleted first if it differs in others.
	unlike := runsTable.deleteBy(c, 2)
	unlike.item = "(" + unlike.item + " AND NOT (workflow_id = ? AND type = ? AND module = ?))"
	b.deleteUnlikeRuns = queue("replace runs", unlike)
	b.runs = queue("write runs", runsTable.upsert(c.dialect, "status", "attributes", "data"))
	// The run's row is locked by now, so two writers' attributes cannot mix.
	b.deleteAttributes = queue("delete attributes", attributesTable.deleteBy(c, 2))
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
func (b *batch) add(c *store.Change, now int64) {
	if b.overlaps(c) {
		b.flush()
	}
	b.receipts.add(c.ID[:], now)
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
		b.workers.drop(w.Expect, ns, []byte(w.ID))
	} else if w != nil {
		b.workers.put(w.Expect).add(ns, []byte(w.ID), w.Incarnation, blob(w.Data))
	}
	if w := c.Workflow; w != nil && w.Delete {
		b.workflows.drop(w.Expect, ns, []byte(w.ID))
	} else if w != nil {
		b.workflows.put(w.Expect).add(ns, []byte(w.ID), w.Version, blob(w.Data))
	}
	for _, t := range c.Tasks {
		if t.Delete {
			b.tasks.drop(t.Expect, ns, []byte(t.RunID), []byte(t.ID))
			continue
		}
		b.tasks.put(t.Expect).add(ns, []byte(t.RunID), []byte(t.ID), t.Version, []byte(t.Queue), t.DueAt,
			blobOrNull(t.Lane), t.Position, blobOrNull(t.Worker), t.Incarnation, []byte(t.PollKey), blob(t.Data))
	}
	for _, r := range c.Records {
		if r.Delete {
			b.records.drop(r.Expect, ns, []byte(r.Kind), []byte(r.Key))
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

// flush queues the rows on the connection and empties the batch.
func (b *batch) flush() {
	for _, p := range b.all {
		b.conn.exec(p.statement, p.rows())
	}
	b.reset()
}

func (b *batch) reset() {
	clear(b.rows)
	for _, p := range b.all {
		p.args = nil // the connection's queue may still hold them
	}
}
