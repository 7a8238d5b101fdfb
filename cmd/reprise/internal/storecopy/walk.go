package storecopy

import (
	"context"
	"errors"
	"iter"

	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/host/envelope"
	"github.com/reprise-engine/reprise/plugins/store"
)

// A walker reads a store a page at a time, in an order that every store agrees on.
type walker struct {
	ctx       context.Context
	store     store.Store
	namespace string
	// versionedOnly leaves out runs, events and messages, which never change without their workflow's version.
	versionedOnly bool
	yield         func(row, error) bool
}

var errStopped = errors.New("the walk's reader has stopped")

// allRows yields every row, and ends after an error.
func allRows(ctx context.Context, s store.Store) iter.Seq2[row, error] {
	return walker{ctx: ctx, store: s}.walk
}

// versionedRows yields enough rows to show any change that a host has made.
func versionedRows(ctx context.Context, s store.Store) iter.Seq2[row, error] {
	return walker{ctx: ctx, store: s, versionedOnly: true}.walk
}

func (w walker) walk(yield func(row, error) bool) {
	w.yield = yield
	names, err := persist(w.ctx, host.Namespaces, w.store)
	for ; err == nil && len(names) > 0; names = names[1:] {
		w.namespace = names[0]
		err = w.walkNamespace()
	}
	if err != nil && !errors.Is(err, errStopped) {
		yield(row{}, err)
	}
}

// walkNamespace puts tasks last, so that no work is due in a target before all that it needs is there.
func (w walker) walkNamespace() error {
	if err := visit(w, w.store.Records, store.RecordQuery{Namespace: w.namespace}); err != nil {
		return err
	}
	if err := visit(w, w.store.Workers, store.WorkerQuery{Namespace: w.namespace}); err != nil {
		return err
	}
	if err := visit(w, w.store.Workflows, store.WorkflowQuery{Namespace: w.namespace}); err != nil {
		return err
	}
	if !w.versionedOnly {
		if err := visit(w, w.store.Runs, store.RunQuery{Namespace: w.namespace, OldestFirst: true}); err != nil {
			return err
		}
	}
	return visit(w, w.store.Tasks, store.TaskQuery{Namespace: w.namespace})
}

// visit yields the rows of a query, each followed by the rows that belong to it.
func visit[Query store.Pageable[Query, Row], Row any](w walker, read func(context.Context, Query) ([]Row, error), q Query) error {
	readPatiently := func(ctx context.Context, q Query) ([]Row, error) { return persist(ctx, read, q) }
	return store.Each(w.ctx, readPatiently, q, func(value Row) error {
		if !w.yield(newRow(w.namespace, value), nil) {
			return errStopped
		}
		return w.dependants(value)
	})
}

// dependants finds every message, as an ID that has any has a row even before its first run.
func (w walker) dependants(value any) error {
	if workflow, is := value.(store.Workflow); is && !w.versionedOnly {
		return visit(w, w.store.Messages, store.MessageQuery{Namespace: w.namespace, WorkflowID: workflow.ID})
	}
	if run, is := value.(store.Run); is {
		return visit(w, w.store.Events, store.EventQuery{Namespace: w.namespace, RunID: run.ID})
	}
	record, _ := value.(store.Record)
	if runID, has := envelope.EventsOf(record); has && !w.versionedOnly {
		return visit(w, w.store.Events, store.EventQuery{Namespace: w.namespace, RunID: runID})
	}
	return nil
}
