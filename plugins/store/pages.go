package store

import (
	"context"
	"iter"
)

// pageable is a query that can go on after one of its rows.
type pageable[Query, Row any] interface{ after(last Row) Query }

// Pages yields all that a query matches, a page at a time. read is a method of
// a Store. An error is the last thing that it yields. It does not suit the
// queries that have no way to go on: of tasks by queue, lane or worker, and of records by DueBy.
func Pages[Query pageable[Query, Row], Row any](
	ctx context.Context, read func(context.Context, Query) ([]Row, error), q Query,
) iter.Seq2[[]Row, error] {
	return func(yield func([]Row, error) bool) {
		for {
			page, err := read(ctx, q)
			if (err == nil && len(page) == 0) || !yield(page, err) || err != nil {
				return
			}
			q = q.after(page[len(page)-1])
		}
	}
}

// Each visits the rows of Pages, and stops at the first error.
func Each[Query pageable[Query, Row], Row any](
	ctx context.Context, read func(context.Context, Query) ([]Row, error), q Query, visit func(Row) error,
) error {
	for page, err := range Pages(ctx, read, q) {
		for i := 0; i < len(page) && err == nil; i++ {
			err = visit(page[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (q WorkflowQuery) after(last Workflow) WorkflowQuery { q.AfterID = last.ID; return q }
func (q EventQuery) after(last Event) EventQuery          { q.AfterSeq = last.Seq; return q }
func (q TaskQuery) after(last Task) TaskQuery             { q.After = last.TaskKey; return q }
func (q MessageQuery) after(last Message) MessageQuery    { q.AfterSeq = last.Seq; return q }
func (q WorkerQuery) after(last Worker) WorkerQuery       { q.AfterID = last.ID; return q }
func (q RecordQuery) after(last Record) RecordQuery       { q.After = last.RecordKey; return q }

func (q RunQuery) after(last Run) RunQuery {
	if q.OldestFirst {
		q.AfterID = last.ID
	} else {
		q.BeforeID = last.ID
	}
	return q
}
