package memstore

import (
	"cmp"
	"context"
	"slices"

	"github.com/reprise-engine/reprise/plugins/store"
)

// Commit implements store.Store.
func (s *Store) Commit(_ context.Context, changes []store.Change) ([]store.Result, error) {
	defer s.lock()()
	results := make([]store.Result, len(changes))
	for i := range changes {
		if results[i] = s.judge(&changes[i]); results[i].Outcome == store.Applied {
			s.write(&changes[i])
		}
	}
	return results, nil
}

func (s *Store) judge(c *store.Change) store.Result {
	if why := cmp.Or(c.Malformed(), namedTwice(c)); why != "" {
		return store.Result{Outcome: store.Rejected, Reason: why}
	}
	if s.applied[c.ID] {
		return store.Result{Outcome: store.AlreadyApplied}
	}
	if conflict := s.conflict(c); conflict != 0 {
		return store.Result{Outcome: conflict}
	}
	for _, e := range c.Events {
		if _, exists := slices.BinarySearchFunc(s.events[key{c.Namespace, e.RunID, ""}], e.Seq, eventAt); exists {
			return store.Result{Outcome: store.Rejected, Reason: "an event exists already"}
		}
	}
	return store.Result{Outcome: store.Applied}
}

// namedTwice checks the host's side of the contract, which other stores may take on trust.
func namedTwice(c *store.Change) string {
	named := map[any]bool{}
	for _, run := range c.Runs {
		named[run.ID] = true
	}
	for _, m := range c.Messages {
		named[store.MessageKey{WorkflowID: m.WorkflowID, Seq: m.Seq}] = true
	}
	for _, t := range c.Tasks {
		named[t.TaskKey] = true
	}
	for _, record := range c.Records {
		named[record.RecordKey] = true
	}
	if len(named) < len(c.Runs)+len(c.Messages)+len(c.Tasks)+len(c.Records) {
		return "a row is named twice"
	}
	return ""
}

func (s *Store) conflict(c *store.Change) store.Outcome {
	differs := func(expect, version int64) bool { return expect != store.Any && expect != version }
	record := func(k store.RecordKey) int64 { return s.records[key{c.Namespace, k.Kind, k.Key}].Version }
	f := c.Fence
	switch {
	case f != nil && (f.Incarnation <= 0 || s.workers[key{c.Namespace, f.Worker, ""}].Incarnation != f.Incarnation),
		c.Worker != nil && differs(c.Worker.Expect, s.workers[key{c.Namespace, c.Worker.ID, ""}].Incarnation):
		return store.WorkerConflict
	case f != nil && f.PollKey != "" && s.liveLeases(c.Namespace, f) > 0:
		return store.PollConflict
	case c.Workflow != nil && differs(c.Workflow.Expect, s.workflows[key{c.Namespace, c.Workflow.ID, ""}].Version):
		return store.WorkflowConflict
	case slices.ContainsFunc(c.Tasks, func(t store.TaskWrite) bool {
		return differs(t.Expect, s.tasks[key{c.Namespace, t.RunID, t.ID}].Version)
	}):
		return store.TaskConflict
	case slices.ContainsFunc(c.Records, func(w store.RecordWrite) bool { return differs(w.Expect, record(w.RecordKey)) }),
		slices.ContainsFunc(c.Checks, func(w store.RecordCheck) bool { return differs(w.Expect, record(w.RecordKey)) }):
		return store.RecordConflict
	}
	return 0
}

func (s *Store) liveLeases(namespace string, f *store.Fence) int {
	return len(matching(s.tasks, func(k key, t *store.Task) bool {
		return k.namespace == namespace && t.Worker == f.Worker && t.Incarnation == f.Incarnation && t.PollKey == f.PollKey && t.DueAt > f.Now
	}))
}

func put[Row any](table map[key]Row, k key, row Row, deleted bool) {
	if table[k] = row; deleted {
		delete(table, k)
	}
}

func (s *Store) write(c *store.Change) {
	s.applied[c.ID] = true
	at := func(a, b string) key { return key{c.Namespace, a, b} }
	if w := c.Workflow; w != nil {
		put(s.workflows, at(w.ID, ""), w.Workflow, w.Delete)
	}
	if w := c.Worker; w != nil {
		put(s.workers, at(w.ID, ""), w.Worker, w.Delete)
	}
	for _, id := range c.DeleteRuns {
		delete(s.runs, at(id, ""))
		delete(s.events, at(id, ""))
	}
	for _, run := range c.Runs {
		run.Attributes = slices.SortedFunc(slices.Values(run.Attributes), func(x, y store.Attribute) int {
			return cmp.Or(cmp.Compare(x.Name, y.Name), cmp.Compare(x.Value, y.Value))
		})
		s.runs[at(run.ID, "")] = run
	}
	for _, e := range c.Events {
		k := at(e.RunID, "")
		i, _ := slices.BinarySearchFunc(s.events[k], e.Seq, eventAt)
		s.events[k] = slices.Insert(s.events[k], i, e)
	}
	for _, gone := range c.DeleteMessages {
		k := at(gone.WorkflowID, "")
		left := slices.DeleteFunc(s.messages[k], func(m store.Message) bool { return m.Seq == gone.Seq })
		put(s.messages, k, left, len(left) == 0)
	}
	for _, m := range c.Messages {
		k := at(m.WorkflowID, "")
		if i, exists := slices.BinarySearchFunc(s.messages[k], m.Seq, messageAt); exists {
			s.messages[k][i] = m
		} else {
			s.messages[k] = slices.Insert(s.messages[k], i, m)
		}
	}
	for _, t := range c.Tasks {
		t.Namespace = c.Namespace
		put(s.tasks, at(t.RunID, t.ID), t.Task, t.Delete)
	}
	for _, w := range c.Records {
		w.Namespace = c.Namespace
		put(s.records, at(w.Kind, w.Key), w.Record, w.Delete)
	}
}
