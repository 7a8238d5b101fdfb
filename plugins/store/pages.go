package store

import (
	"cmp"
	"context"
	"iter"
)

// Pageable is a query of this package, whose answers are made of Row.
type Pageable[Query, Row any] interface {
	// after returns the query for what follows a row, its Limit, and the size of the row's Data.
	after(Row) (next Query, limit, dataBytes int)
}

// MayEndPage reports whether a page with this much Data may have been ended early by its size.
// It allows for a caller that sees the Data with some bytes of its own taken off.
func MayEndPage(dataBytes int) bool { return dataBytes >= PageBytes*3/4 }

// Pages yields all that a query matches, a page at a time. read is a method of
// a Store. An error is the last thing that it yields. It does not suit the
// queries that have no way to go on: of tasks by queue, lane or worker, and of records by DueBy.
func Pages[Query Pageable[Query, Row], Row any](
	ctx context.Context, read func(context.Context, Query) ([]Row, error), q Query,
) iter.Seq2[[]Row, error] {
	return func(yield func([]Row, error) bool) {
		for more := true; more; {
			page, err := read(ctx, q)
			if err != nil {
				yield(nil, err)
				return
			}
			var limit, size, total int
			for _, row := range page {
				q, limit, size = q.after(row)
				total += size
			}
			mayGoOn := len(page) >= cmp.Or(limit, DefaultLimit) || MayEndPage(total)
			more = len(page) > 0 && yield(page, nil) && mayGoOn
		}
	}
}

// Each visits the rows of Pages, and stops at the first error.
func Each[Query Pageable[Query, Row], Row any](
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

func (q WorkflowQuery) after(r Workflow) (WorkflowQuery, int, int) {
	q.AfterID = r.ID
	return q, q.Limit, len(r.Data)
}

func (q RunQuery) after(r Run) (RunQuery, int, int) {
	if q.OldestFirst {
		q.AfterID = r.ID
	} else {
		q.BeforeID = r.ID
	}
	return q, q.Limit, len(r.Data)
}

func (q EventQuery) after(r Event) (EventQuery, int, int) {
	q.AfterSeq = r.Seq
	return q, q.Limit, len(r.Data)
}

func (q TaskQuery) after(r Task) (TaskQuery, int, int) {
	q.After = r.TaskKey
	return q, q.Limit, len(r.Data)
}

func (q MessageQuery) after(r Message) (MessageQuery, int, int) {
	q.AfterSeq = r.Seq
	return q, q.Limit, len(r.Data)
}

func (q WorkerQuery) after(r Worker) (WorkerQuery, int, int) {
	q.AfterID = r.ID
	return q, q.Limit, len(r.Data)
}

func (q RecordQuery) after(r Record) (RecordQuery, int, int) {
	q.After = r.RecordKey
	return q, q.Limit, len(r.Data)
}
