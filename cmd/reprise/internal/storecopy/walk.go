package storecopy

import (
	"context"
	"iter"

	"github.com/reprise-engine/reprise/plugins/store"
)

// namespaces lists those of a store. The contract has no way to, so it reads the records that hosts keep of them.
func namespaces(ctx context.Context, s store.Store) ([]string, error) {
	names := []string{"default"}
	for query := (store.RecordQuery{Namespace: names[0], Kind: "namespace", OmitData: true}); ; {
		records, err := s.Records(ctx, query)
		if err != nil || len(records) == 0 {
			return names, err
		}
		for _, record := range records {
			if query.After = record.RecordKey; record.Key != names[0] {
				names = append(names, record.Key)
			}
		}
	}
}

// A walker reads a store a page at a time, in an order that every store agrees on.
type walker struct {
	ctx       context.Context
	store     store.Store
	namespace string
	// versionedOnly leaves out runs, events and messages, which never change without their workflow's version.
	versionedOnly bool
	yield         func(row, error) bool
}

// allRows yields every row, and ends after an error.
func allRows(ctx context.Context, s store.Store) iter.Seq2[row, error] {
	return walker{ctx: ctx, store: s}.walk
}

// versionedRows yields enough rows to show any change that a host has made.
func versionedRows(ctx context.Context, s store.Store) iter.Seq2[row, error] {
	return walker{ctx: ctx, store: s, versionedOnly: true}.walk
}

// walk puts tasks last, so that no work is due in a target before all that it needs is there.
func (w walker) walk(yield func(row, error) bool) {
	w.yield = yield
	names, err := namespaces(w.ctx, w.store)
	if err != nil {
		yield(row{}, err)
		return
	}
	for _, w.namespace = range names {
		if !w.records() || !w.workers() || !w.workflows() || !w.runs() || !w.tasks() {
			return
		}
	}
}

func (w walker) records() bool {
	return pages(w, w.store.Records, store.RecordQuery{Namespace: w.namespace},
		func(q *store.RecordQuery, r store.Record) bool { q.After = r.RecordKey; return true })
}

func (w walker) workers() bool {
	return pages(w, w.store.Workers, store.WorkerQuery{Namespace: w.namespace},
		func(q *store.WorkerQuery, r store.Worker) bool { q.AfterID = r.ID; return true })
}

// workflows finds messages too: an ID that has any has a row, even before its first run.
func (w walker) workflows() bool {
	return pages(w, w.store.Workflows, store.WorkflowQuery{Namespace: w.namespace}, func(q *store.WorkflowQuery, r store.Workflow) bool {
		q.AfterID = r.ID
		return w.versionedOnly || pages(w, w.store.Messages, store.MessageQuery{Namespace: w.namespace, WorkflowID: r.ID},
			func(q *store.MessageQuery, r store.Message) bool { q.AfterSeq = r.Seq; return true })
	})
}

func (w walker) runs() bool {
	return w.versionedOnly || pages(w, w.store.Runs, store.RunQuery{Namespace: w.namespace, OldestFirst: true}, func(q *store.RunQuery, r store.Run) bool {
		q.AfterID = r.ID
		return pages(w, w.store.Events, store.EventQuery{Namespace: w.namespace, RunID: r.ID},
			func(q *store.EventQuery, r store.Event) bool { q.AfterSeq = r.Seq; return true })
	})
}

func (w walker) tasks() bool {
	return pages(w, w.store.Tasks, store.TaskQuery{Namespace: w.namespace},
		func(q *store.TaskQuery, r store.Task) bool { q.After = r.TaskKey; return true })
}

// pages yields the rows of a query. after moves the query past a row, and may
// yield that row's dependants. Both report whether to go on.
func pages[Query, Row any](w walker, read func(context.Context, Query) ([]Row, error), q Query, after func(*Query, Row) bool) bool {
	for {
		page, err := persist(w.ctx, read, q)
		if err != nil {
			w.yield(row{}, err)
			return false
		}
		size := 0
		for _, value := range page {
			r := newRow(w.namespace, value)
			if size += len(r.data); !w.yield(r, nil) || !after(&q, value) {
				return false
			}
		}
		if len(page) < store.DefaultLimit && size < store.PageBytes {
			return true
		}
	}
}
