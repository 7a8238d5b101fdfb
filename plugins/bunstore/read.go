package bunstore

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect"

	"github.com/reprise-engine/reprise/plugins/store"
)

// selection builds a SELECT from a table whose alias is t. Every key goes
// through it as bytes, since bun would alter a string with a NUL in it.
type selection struct{ *bun.SelectQuery }

// from starts a selection that uses the index, or the primary key if it is "".
func (s *Store) from(t *table, index string) selection {
	return selection{s.db.NewSelect().TableExpr(t.name + " AS t " + s.dialect.UseIndex(index))}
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
		q.Where(condition, number(n))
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
	case fixed == "" && q.Dialect().Name() == dialect.MySQL: // which does not seek to a row value
		q.Where(first+" > ?0 OR "+first+" = ?0 AND "+second+" > ?1", []byte(afterFirst), []byte(afterSecond))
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
	return q.OrderExpr(order+" LIMIT ?", number(limit))
}

// merge returns the first rows, in order, of those that have any of the keys.
// page reads them for some of the keys, and selects the order's column.
func (s *Store) merge(keys []string, order string, limit int, page func(keys []string) *bun.SelectQuery) *bun.SelectQuery {
	if s.db.Dialect().Name() == dialect.SQLite {
		return page(keys)
	}
	// Only SQLite stops reading each key's rows at the limit. The others would
	// sort a whole backlog.
	var pages []any
	for key := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(keys))), 1) {
		pages = append(pages, page(key))
	}
	union := strings.Repeat("(?) UNION ALL ", len(pages)-1) + "(?)"
	return selection{s.db.NewSelect().TableExpr("("+union+") AS pages", pages...)}.page(order, limit).ColumnExpr("*")
}

// thenByKey joins a table as t, by its primary key, to what has been read
// before. Left to choose, a database might start from the table instead.
func (s *Store) thenByKey(t *table) string {
	join := "CROSS JOIN "
	if s.db.Dialect().Name() == dialect.MySQL {
		join = "STRAIGHT_JOIN "
	}
	return join + t.name + " AS t " + s.dialect.UseIndex("")
}

// Pages over largePageBytes are filled a few at a time. More at once would take more memory, and be no quicker.
const largePageBytes = 1 << 20

// readPage scans models and converts them until the page is full. Besides a
// row, convert returns the size of its Data.
func readPage[Model, Row any](ctx context.Context, s *Store, what string, q *bun.SelectQuery, convert func(*Model) (Row, int, error)) ([]Row, error) {
	return readPageFrom(ctx, s, s.shortRead, what, q, convert)
}

func readPageFrom[Model, Row any](ctx context.Context, s *Store, source rowSource, what string, q *bun.SelectQuery, convert func(*Model) (Row, int, error)) ([]Row, error) {
	var page []Row
	err := s.read(ctx, func(ctx context.Context) error {
		page = nil
		hangUp := func() {}
		if _, ok := s.dialect.(Server); ok {
			ctx, hangUp = context.WithCancel(ctx)
			defer hangUp()
		}
		return s.query(ctx, source, q, func(rows *sql.Rows) error {
			isLarge := false
			defer func() {
				if isLarge {
					<-s.largePages
				}
			}()
			for size := 0; rows.Next(); {
				if size >= store.PageBytes {
					// Closing the rows would read them all, perhaps gigabytes. A new
					// connection costs little beside a full page.
					hangUp()
					return nil
				}
				var model Model
				if err := s.db.ScanRow(ctx, rows, &model); err != nil {
					return err
				}
				row, n, err := convert(&model)
				if err != nil {
					return err
				}
				page, size = append(page, row), size+n
				if size > largePageBytes && !isLarge {
					select {
					case s.largePages <- struct{}{}:
						isLarge = true
					case <-ctx.Done():
						return ctx.Err()
					}
				}
			}
			return rows.Err()
		})
	})
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", what, err)
	}
	return page, nil
}

func (s *Store) count(ctx context.Context, what string, q selection) (int64, error) {
	var n int64
	q.ColumnExpr("count(*)")
	err := s.read(ctx, func(ctx context.Context) error {
		return s.query(ctx, (*bun.SelectQuery).Rows, q.SelectQuery, func(rows *sql.Rows) error { return s.db.ScanRows(ctx, rows, &n) })
	})
	if err != nil {
		return 0, fmt.Errorf("count %s: %w", what, err)
	}
	return n, nil
}

// read retries a read, and withholds an answer that a failover could undo.
func (s *Store) read(ctx context.Context, try func(context.Context) error) error {
	return s.watchdog.retry(ctx, func(ctx context.Context) error {
		err := try(ctx)
		if primary, ok := s.dialect.(Primary); ok && err == nil {
			err = primary.Confirm(ctx, s.db.DB)
		}
		return err
	})
}
