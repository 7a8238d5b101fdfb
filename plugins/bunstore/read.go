package bunstore

import (
	"context"
	"fmt"

	"github.com/uptrace/bun"

	"github.com/reprise-engine/reprise/plugins/store"
)

// selection builds a SELECT from a table whose alias is t. Every key goes
// through it as bytes, since bun would alter a string with a NUL in it.
type selection struct{ *bun.SelectQuery }

// from starts a selection that uses the index, or the primary key if it is "".
func (s *Store) from(t *table, index string) selection {
	expr := t.name + " AS t"
	if index != "" {
		expr += " " + s.dialect.UseIndex(index)
	}
	return selection{s.db.NewSelect().TableExpr(expr)}
}

// where adds a condition on a key, even an empty one.
func (q selection) where(condition, key string) selection {
	q.Where(condition, []byte(key))
	return q
}

// filter adds a condition on a key, unless the key is empty.
func (q selection) filter(condition, key string) selection {
	if key != "" {
		q.where(condition, key)
	}
	return q
}

// filterInt adds a condition on a number, unless the number is zero.
func (q selection) filterInt(condition string, n int64) selection {
	if n != 0 {
		q.Where(condition, n)
	}
	return q
}

// anyOf requires a column to be one of keys, unless there are none.
func (q selection) anyOf(column string, keys []string) selection {
	if len(keys) > 0 {
		list := make([][]byte, len(keys))
		for i, key := range keys {
			list[i] = []byte(key)
		}
		q.Where(column+" IN (?)", bun.List(list))
	}
	return q
}

// after starts behind a key of two columns. If the first is also required to
// equal fixed, it says so in a way that lets the index seek on the second.
func (q selection) after(first, second, fixed, afterFirst, afterSecond string) selection {
	switch {
	case afterFirst == "" && afterSecond == "":
	case fixed == "":
		q.Where("("+first+", "+second+") > (?, ?)", []byte(afterFirst), []byte(afterSecond))
	case fixed == afterFirst:
		q.where(second+" > ?", afterSecond)
	case fixed < afterFirst:
		q.Where("1 = 0")
	}
	return q
}

// page orders and limits the selection.
func (q selection) page(order string, limit int) *bun.SelectQuery {
	if limit <= 0 {
		limit = store.DefaultLimit
	}
	return q.OrderExpr(order).Limit(int64(limit))
}

// readPage scans models and converts them until the page is full. Besides a
// row, convert returns the size of its Data.
func readPage[Model, Row any](ctx context.Context, s *Store, what string, q *bun.SelectQuery, convert func(*Model) (Row, int, error)) ([]Row, error) {
	var page []Row
	err := Retry(ctx, s.dialect, func() error {
		page = nil
		rows, err := q.Rows(ctx)
		if err != nil {
			return err
		}
		defer func() { _ = rows.Close() }()
		for size := 0; size < store.PageBytes && rows.Next(); {
			var model Model
			if err := s.db.ScanRow(ctx, rows, &model); err != nil {
				return err
			}
			row, n, err := convert(&model)
			if err != nil {
				return err
			}
			page, size = append(page, row), size+n
		}
		return rows.Err()
	})
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", what, err)
	}
	return page, nil
}

func (s *Store) count(ctx context.Context, what string, q selection) (int64, error) {
	var n int64
	q.ColumnExpr("count(*)")
	if err := Retry(ctx, s.dialect, func() error { return q.Scan(ctx, &n) }); err != nil {
		return 0, fmt.Errorf("count %s: %w", what, err)
	}
	return n, nil
}
