package main

import (
	"fmt"

	"github.com/reprise-engine/reprise/plugins/store"
)

// judge says what becomes of a change, and writes nothing. There is only one
// writer, so what it reads stays true until the commit: guards need no locks.
func judge(tx *txn, c store.Change) store.Result {
	// This also keeps every key within bbolt's limit, where an error would fail the whole group.
	if reason := c.Malformed(); reason != "" {
		return store.Result{Outcome: store.Rejected, Reason: reason}
	}
	if hasReceipt(tx, c.ID) {
		return store.Result{Outcome: store.AlreadyApplied}
	}
	if outcome := checkGuards(tx, c); outcome != store.Applied {
		return store.Result{Outcome: outcome}
	}
	if reason := repeatedEvent(tx, c); reason != "" {
		return store.Result{Outcome: store.Rejected, Reason: reason}
	}
	return store.Result{Outcome: store.Applied}
}

// checkGuards goes in the order of the outcomes, as the contract asks.
func checkGuards(tx *txn, c store.Change) store.Outcome {
	ns := c.Namespace
	if w := c.Worker; w != nil {
		if old, _ := workers.get(tx, ns, w.Worker); !expected(w.Expect, old.Incarnation) {
			return store.WorkerConflict
		}
	}
	if f := c.Fence; f != nil {
		if w, found := workers.get(tx, ns, store.Worker{ID: f.Worker}); !found || w.Incarnation != f.Incarnation {
			return store.WorkerConflict
		}
		if f.PollKey != "" {
			for t := range tasks.scan(tx, path{span: under(tasksByWorker, ns, f.Worker, f.PollKey), indexed: true}) {
				if t.Incarnation == f.Incarnation && t.DueAt > f.Now {
					return store.PollConflict
				}
			}
		}
	}
	if w := c.Workflow; w != nil {
		if old, _ := workflows.get(tx, ns, w.Workflow); !expected(w.Expect, old.Version) {
			return store.WorkflowConflict
		}
	}
	for _, w := range c.Tasks {
		if old, _ := tasks.get(tx, ns, w.Task); !expected(w.Expect, old.Version) {
			return store.TaskConflict
		}
	}
	for _, w := range c.Records {
		if old, _ := records.get(tx, ns, w.Record); !expected(w.Expect, old.Version) {
			return store.RecordConflict
		}
	}
	for _, check := range c.Checks {
		if old, _ := records.get(tx, ns, store.Record{RecordKey: check.RecordKey}); !expected(check.Expect, old.Version) {
			return store.RecordConflict
		}
	}
	return store.Applied
}

// expected relies on a missing row's version being zero, which is store.Absent.
func expected(expect, version int64) bool {
	return expect == store.Any || expect == version
}

func repeatedEvent(tx *txn, c store.Change) string {
	seen := map[string]bool{}
	for _, e := range c.Events {
		k := events.key(c.Namespace, &e)
		if _, found := events.load(tx, k); found || seen[string(k)] {
			return fmt.Sprintf("event %d of run %q exists already", e.Seq, e.RunID)
		}
		seen[string(k)] = true
	}
	return ""
}
