package bunstore

import (
	"context"

	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/schema"
)

// Workflows implements store.Store.
func (s *Store) Workflows(ctx context.Context, q store.WorkflowQuery) ([]store.Workflow, error) {
	sel := s.from(workflowsTable, "").where("namespace = ?", q.Namespace).
		filter("id = ?", q.ID).filter("id > ?", q.AfterID).
		page("id", q.Limit).ColumnExpr(workflowsTable.columnsWithout("namespace"))
	return readPage(ctx, s, "workflows", sel, func(m *schema.Workflow) (store.Workflow, int, error) {
		return store.Workflow{ID: string(m.ID), Version: m.Version, Data: m.Data}, len(m.Data), nil
	})
}

// Events implements store.Store.
func (s *Store) Events(ctx context.Context, q store.EventQuery) ([]store.Event, error) {
	sel := s.from(eventsTable, "").where("namespace = ?", q.Namespace).where("run_id = ?", q.RunID).
		filterInt("seq > ?", q.AfterSeq).
		page("seq", q.Limit).ColumnExpr(eventsTable.columnsWithout("namespace", "run_id"))
	return readPage(ctx, s, "events", sel, func(m *schema.Event) (store.Event, int, error) {
		return store.Event{RunID: q.RunID, Seq: m.Seq, Data: m.Data}, len(m.Data), nil
	})
}
