package bunstore

import (
	"context"

	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/schema"
)

// Workers implements store.Store.
func (s *Store) Workers(ctx context.Context, q store.WorkerQuery) ([]store.Worker, error) {
	sel := s.from(workersTable, "").where("namespace = ?", q.Namespace).
		filter("id = ?", q.ID).filter("id > ?", q.AfterID).
		page("id", q.Limit).ColumnExpr(workersTable.columnsWithout("namespace"))
	return readPage(ctx, s, "workers", sel, func(m *schema.Worker) (store.Worker, int, error) {
		return store.Worker{ID: string(m.ID), Incarnation: m.Incarnation, Data: m.Data}, len(m.Data), nil
	})
}
