package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/reprise-engine/reprise/plugins/store"
)

// groupChanges is where a group stops taking in more calls. It bounds how long
// the first caller waits for the work of those behind it.
const groupChanges = 1000

// request is one call of Commit, handed to the writer.
type request struct {
	changes []store.Change
	results []store.Result
	done    chan error
}

func (s *boltStore) Commit(ctx context.Context, changes []store.Change) ([]store.Result, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	r := &request{changes: changes, done: make(chan error, 1)}
	select {
	case s.requests <- r:
	case <-s.closing:
		return nil, fmt.Errorf("%w: it is closed", store.ErrUnavailable)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	select {
	case err := <-r.done:
		if err != nil {
			return nil, err
		}
		return r.results, nil
	case <-ctx.Done():
		// The writer goes on. The caller learns the outcome by sending again.
		return nil, ctx.Err()
	}
}

// writeLoop gives one transaction, and so one sync, to all the calls that came
// during the last. Unlike bbolt's Batch, it never delays a lone caller.
func (s *boltStore) writeLoop() {
	for {
		select {
		case first := <-s.requests:
			s.commitGroup(s.gather(first))
		case <-s.closing:
			return
		}
	}
}

func (s *boltStore) gather(first *request) []*request {
	group := []*request{first}
	for n := len(first.changes); n < groupChanges; {
		select {
		case r := <-s.requests:
			group = append(group, r)
			n += len(r.changes)
		default:
			return group
		}
	}
	return group
}

func (s *boltStore) commitGroup(group []*request) {
	err := s.update(func(tx *txn) {
		now, total := s.now(), 0
		for _, r := range group {
			for _, c := range r.changes {
				// bbolt has no savepoints, so a change is judged in full before
				// any of it is written: a refusal leaves nothing to undo.
				result := judge(tx, c)
				if result.Outcome == store.Applied {
					apply(tx, c)
					putReceipt(tx, c.ID, now)
				}
				r.results = append(r.results, result)
			}
			total += len(r.changes)
		}
		pruneReceipts(tx, now, total)
	})
	for _, r := range group {
		r.done <- err
	}
}

func apply(tx *txn, c store.Change) {
	ns := c.Namespace
	for _, id := range c.DeleteRuns {
		runs.delete(tx, ns, store.Run{ID: id})
		// Collected first, because a delete disturbs an open cursor.
		for _, e := range slices.Collect(events.scan(tx, path{span: under(ns, id)})) {
			events.delete(tx, ns, e)
		}
	}
	for _, m := range c.DeleteMessages {
		messages.delete(tx, ns, store.Message{WorkflowID: m.WorkflowID, Seq: m.Seq})
	}
	if w := c.Workflow; w != nil {
		workflows.write(tx, ns, w.Workflow, w.Delete)
	}
	if w := c.Worker; w != nil {
		workers.write(tx, ns, w.Worker, w.Delete)
	}
	for _, r := range c.Runs {
		r.Attributes = slices.SortedFunc(slices.Values(r.Attributes), func(a, b store.Attribute) int {
			return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Value, b.Value))
		})
		runs.put(tx, ns, r)
	}
	for _, e := range c.Events {
		events.put(tx, ns, e)
	}
	for _, m := range c.Messages {
		messages.put(tx, ns, m)
	}
	for _, w := range c.Tasks {
		w.Namespace = ns
		tasks.write(tx, ns, w.Task, w.Delete)
	}
	for _, w := range c.Records {
		w.Namespace = ns
		records.write(tx, ns, w.Record, w.Delete)
	}
}
