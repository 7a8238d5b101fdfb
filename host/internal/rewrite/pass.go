package rewrite

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/reprise-engine/reprise/host/envelope"
	"github.com/reprise-engine/reprise/host/internal/notify"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

const (
	// pageRows are rewritten by one commit.
	pageRows = 500
	// atOnce is how many runs or workflows share commits. It leaves most of the store's time to the hosts.
	atOnce = 8
)

// errConflict means that a row has been written between its reading and its rewriting.
var errConflict = errors.New("a row has changed")

// pass goes once through a store.
type pass struct {
	Rewriter
	format envelope.Format
	// raw has rows as they are stored, and values has them out of their envelopes.
	raw    store.Store
	values rows.Store

	runsSeen, rowsWritten atomic.Int64
}

func (p *pass) run(ctx context.Context) error {
	namespaces, err := p.values.Namespaces(ctx)
	for i := 0; i < len(namespaces) && err == nil && p.format.Bare; i++ {
		err = p.Store.StopBareWrites(ctx, namespaces[i])
	}
	for _, namespace := range namespaces {
		for _, part := range []func(context.Context, string) error{p.secrets, p.unfinishedMoves, p.runs, p.workflows, p.tasks, p.workers, p.records} {
			if err == nil {
				err = part(ctx, namespace)
			}
		}
	}
	return err
}

func (p *pass) secrets(ctx context.Context, namespace string) error {
	if !p.format.Rewrite.Secrets {
		return nil
	}
	return p.Secrets(ctx, namespace)
}

// unfinishedMoves comes before runs, since such a run may have no row by which to find it.
func (p *pass) unfinishedMoves(ctx context.Context, namespace string) error {
	return eachAtOnce(ctx, p.raw.Records, store.RecordQuery{Namespace: namespace, Kind: rows.KindMove, OmitData: true}, func(r store.Record) error {
		return p.moveRun(ctx, namespace, r.Key, "")
	})
}

func (p *pass) runs(ctx context.Context, namespace string) error {
	return eachAtOnce(ctx, p.raw.Runs, store.RunQuery{Namespace: namespace, OldestFirst: true, Limit: pageRows}, func(run store.Run) error {
		defer p.runsSeen.Add(1)
		stale := !p.format.Fits("", run.Data)
		for page, err := range store.Pages(ctx, p.raw.Events, store.EventQuery{Namespace: namespace, RunID: run.ID}) {
			if err != nil {
				return err
			}
			if stale = stale || slices.ContainsFunc(page, func(e store.Event) bool { return !p.format.Fits("", e.Data) }); stale {
				break
			}
		}
		if !stale {
			return nil
		}
		return p.moveRun(ctx, namespace, run.ID, run.WorkflowID)
	})
}

// workflows rewrites each one's messages under the guard of its row, and so that row too.
func (p *pass) workflows(ctx context.Context, namespace string) error {
	return eachAtOnce(ctx, p.raw.Workflows, store.WorkflowQuery{Namespace: namespace, Limit: pageRows}, func(w store.Workflow) error {
		query, rowFits := store.MessageQuery{Namespace: namespace, WorkflowID: w.ID, Limit: pageRows}, p.format.Fits("", w.Data)
		for page, err := range store.Pages(ctx, p.raw.Messages, query) {
			if err == nil && slices.ContainsFunc(page, func(m store.Message) bool { return !p.format.Fits("", m.Data) }) {
				query.AfterSeq, rowFits = page[0].Seq-1, true
				err = insist(ctx, func() error { return p.rewriteWorkflow(ctx, query) })
			}
			if err != nil {
				return err
			}
		}
		if rowFits {
			return nil
		}
		return p.rewriteWorkflow(ctx, query)
	})
}

// rewriteWorkflow rewrites a workflow's row, and one page of its messages.
func (p *pass) rewriteWorkflow(ctx context.Context, messages store.MessageQuery) error {
	change, err := p.guarded(ctx, messages.Namespace, messages.WorkflowID)
	if err == nil {
		change.Messages, err = p.values.Messages(ctx, messages)
	}
	if err != nil {
		return err
	}
	return p.commit(ctx, change)
}

// guarded returns a change that is applied only if the workflow is still as it is now.
func (p *pass) guarded(ctx context.Context, namespace, workflowID string) (store.Change, error) {
	row, err := rows.First(p.values.Workflows(ctx, store.WorkflowQuery{Namespace: namespace, ID: workflowID, Limit: 1}))
	write := &store.WorkflowWrite{Workflow: row, Expect: row.Version, Delete: row.Version == store.Absent}
	// Only damage makes a version negative, and no store takes such a row back.
	write.ID, write.Version = workflowID, max(row.Version, 1)
	return store.Change{Namespace: namespace, Workflow: write}, err
}

// commit returns errConflict unless every change is applied.
func (p *pass) commit(ctx context.Context, changes ...store.Change) error {
	results, err := p.values.Apply(ctx, changes...)
	for i, result := range results {
		switch c := &changes[i]; {
		case result.OK():
			p.rowsWritten.Add(int64(max(1, len(c.Events)+len(c.Messages))))
		case result.Outcome == store.Rejected:
			return fmt.Errorf("the store rejected a row: %s", result.Reason)
		default:
			err = errConflict
		}
	}
	return err
}

func (p *pass) tasks(ctx context.Context, namespace string) error {
	return rewriteVersioned(ctx, p, store.Store.Tasks, store.TaskQuery{Namespace: namespace, Limit: pageRows},
		func(t store.Task) bool { return p.format.Fits("", t.Data) },
		func(t store.Task) store.Change {
			return store.Change{Namespace: namespace, Tasks: []store.TaskWrite{{Task: t, Expect: t.Version}}}
		})
}

func (p *pass) workers(ctx context.Context, namespace string) error {
	return rewriteVersioned(ctx, p, store.Store.Workers, store.WorkerQuery{Namespace: namespace, Limit: pageRows},
		func(w store.Worker) bool { return p.format.Fits("", w.Data) },
		func(w store.Worker) store.Change {
			return store.Change{Namespace: namespace, Worker: &store.WorkerWrite{Worker: w, Expect: w.Incarnation}}
		})
}

func (p *pass) records(ctx context.Context, namespace string) error {
	return rewriteVersioned(ctx, p, store.Store.Records, store.RecordQuery{Namespace: namespace, Limit: pageRows},
		func(r store.Record) bool { return p.format.Fits(r.Kind, r.Data) },
		func(r store.Record) store.Change {
			return store.Change{Namespace: namespace, Records: []store.RecordWrite{{Record: r, Expect: r.Version}}}
		})
}

// rewriteVersioned writes back the rows of a table in which each has its own guard.
// A conflict needs no second try: the host that caused it has written the row in the new format.
func rewriteVersioned[Query store.Pageable[Query, Row], Row any](
	ctx context.Context, p *pass, read func(store.Store, context.Context, Query) ([]Row, error), q Query,
	fits func(Row) bool, put func(Row) store.Change,
) error {
	rewritePage := func(ctx context.Context, q Query) ([]Row, error) {
		stored, err := read(p.raw, ctx, q)
		if err != nil || !slices.ContainsFunc(stored, func(row Row) bool { return !fits(row) }) {
			return stored, err
		}
		page, err := read(p.values, ctx, q)
		var changes []store.Change
		for _, row := range page {
			// A row that damage has made impossible to write stays as it is, for verify to name.
			change := put(row)
			change.ID = rows.NewID()
			if change.Malformed() == "" {
				changes = append(changes, change)
			}
		}
		if err == nil && len(changes) > 0 {
			err = p.commit(ctx, changes...)
		}
		if errors.Is(err, errConflict) {
			err = nil
		}
		return page, err
	}
	return store.Each(ctx, rewritePage, q, func(Row) error { return nil })
}

// eachAtOnce is store.Each with several visits at a time, each of which is repeated after a conflict.
func eachAtOnce[Query store.Pageable[Query, Row], Row any](
	ctx context.Context, read func(context.Context, Query) ([]Row, error), q Query, visit func(Row) error,
) error {
	visits, ctx := errgroup.WithContext(ctx)
	visits.SetLimit(atOnce)
	err := store.Each(ctx, read, q, func(row Row) error {
		visits.Go(func() error { return insist(ctx, func() error { return visit(row) }) })
		return ctx.Err()
	})
	if failure := visits.Wait(); failure != nil {
		return failure
	}
	return err
}

// insist calls try again for as long as hosts get in its way.
func insist(ctx context.Context, try func() error) error {
	for {
		if err := try(); !errors.Is(err, errConflict) {
			return err
		}
		if !notify.Sleep(ctx, retryPause/50) {
			return context.Cause(ctx)
		}
	}
}
