package main

import (
	"bytes"
	"context"
	"slices"

	"github.com/reprise-engine/reprise/plugins/store"
)

// search is a query, translated: where to look, and what to keep.
type search[T any] struct {
	table    table[T]
	paths    []path           // no row is on two of them
	order    func(a, b T) int // merges the paths, if there are several
	keep     func(T) bool     // nil keeps every row
	omitData bool
}

func (q search[T]) page(ctx context.Context, s *boltStore, limit int) ([]T, error) {
	if limit <= 0 {
		limit = store.DefaultLimit
	}
	var rows []T
	err := s.view(ctx, func(tx *txn) {
		// Each path is in order, so the page is among the first rows of each.
		for _, p := range q.paths {
			taken := 0
			for row := range q.table.scan(tx, p) {
				tx.fail(ctx.Err())
				if q.keep == nil || q.keep(row) {
					rows = append(rows, row)
					if taken++; taken == limit {
						break
					}
				}
			}
		}
		if len(q.paths) > 1 {
			slices.SortStableFunc(rows, q.order)
		}
		// Data must be copied before the transaction ends.
		n := 0
		for size := 0; n < min(len(rows), limit) && size < store.PageBytes; n++ {
			data := q.table.data(&rows[n])
			if q.omitData {
				*data = nil
			}
			*data = bytes.Clone(*data)
			size += len(*data)
		}
		rows = slices.Delete(rows, n, len(rows))
	})
	if err != nil {
		return nil, err
	}
	return rows, nil
}

func (q search[T]) count(ctx context.Context, s *boltStore) (int64, error) {
	var n int64
	err := s.view(ctx, func(tx *txn) {
		for _, p := range q.paths {
			if p.indexed && q.keep == nil {
				// The entries are enough, so a backlog's rows are not loaded.
				for range p.walk(tx.Bucket(indexBucket).Cursor()) {
					n++
				}
				continue
			}
			for row := range q.table.scan(tx, p) {
				tx.fail(ctx.Err())
				if q.keep == nil || q.keep(row) {
					n++
				}
			}
		}
	})
	return n, err
}
