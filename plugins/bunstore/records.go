package bunstore

import (
	"context"

	"github.com/uptrace/bun"

	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/schema"
)

// Records implements store.Store.
func (s *Store) Records(ctx context.Context, q store.RecordQuery) ([]store.Record, error) {
	sel := s.selectRecords(q).ColumnExpr(recordsTable.columnsWithout("data"))
	if !q.OmitData {
		sel.ColumnExpr("data")
	}
	return readPage(ctx, s, "records", sel, func(m *schema.Record) (store.Record, int, error) {
		return store.Record{
			Namespace: string(m.Namespace), RecordKey: store.RecordKey{Kind: string(m.Kind), Key: string(m.RecordKey)},
			Version: m.Version, DueAt: m.DueAt, Data: m.Data,
		}, len(m.Data), nil
	})
}

func (s *Store) selectRecords(q store.RecordQuery) *bun.SelectQuery {
	if q.DueBy != 0 {
		return s.from(recordsTable, schema.RecordsByDueAt).filter("kind = ?", q.Kind).
			filterInt("due_at <= ?", q.DueBy).page("due_at", q.Limit)
	}
	sel := s.from(recordsTable, "").where("namespace = ?", q.Namespace).
		filter("kind = ?", q.Kind).filter("record_key = ?", q.Key).
		after("kind", "record_key", q.Kind, q.After.Kind, q.After.Key).
		filter("record_key < ?", prefixEnd(q.KeyPrefix))
	// Given two lower bounds, the database might seek to the lesser.
	if q.Kind == "" || q.After.Kind != q.Kind || q.After.Key < q.KeyPrefix {
		sel.filter("record_key >= ?", q.KeyPrefix)
	}
	return sel.page("kind, record_key", q.Limit)
}

// prefixEnd returns the least key above all those with the prefix, or "" if
// there is none.
func prefixEnd(prefix string) string {
	for end := []byte(prefix); len(end) > 0; end = end[:len(end)-1] {
		if last := &end[len(end)-1]; *last != 0xff {
			*last++
			return string(end)
		}
	}
	return ""
}
