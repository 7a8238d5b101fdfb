package bunstore

import (
	"context"

	"github.com/uptrace/bun"

	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/schema"
)

// Tasks implements store.Store.
func (s *Store) Tasks(ctx context.Context, q store.TaskQuery) ([]store.Task, error) {
	sel, order := s.selectTasks(q)
	page := sel.page(order, q.Limit)
	if len(q.Queues) > 1 {
		// Merge the queues by their keys alone, so that no payload is read
		// that the page has no room for.
		keys := s.merge(q.Queues, order, q.Limit, func(queues []string) *bun.SelectQuery {
			sel, _ := s.selectTasks(store.TaskQuery{Queues: queues, DueBy: q.DueBy})
			return sel.page(order, q.Limit).ColumnExpr("namespace, run_id, id, due_at")
		})
		page = s.db.NewSelect().TableExpr("(?) AS page", keys).Join(s.thenByKey(tasksTable)).
			Where("t.namespace = page.namespace AND t.run_id = page.run_id AND t.id = page.id").
			OrderExpr("page.due_at")
	}
	return readPage(ctx, s, "tasks", page.ColumnExpr("t.*"), func(m *schema.Task) (store.Task, int, error) {
		return store.Task{
			Namespace: string(m.Namespace), TaskKey: store.TaskKey{RunID: string(m.RunID), ID: string(m.ID)},
			Version: m.Version, Queue: string(m.Queue), DueAt: m.DueAt,
			Lane: string(m.Lane), Position: m.LanePosition,
			Worker: string(m.Worker), Incarnation: m.Incarnation, PollKey: string(m.PollKey),
			Data: m.Data,
		}, len(m.Data), nil
	})
}

// CountTasks implements store.Store.
func (s *Store) CountTasks(ctx context.Context, q store.TaskQuery) (int64, error) {
	sel, _ := s.selectTasks(q)
	return s.count(ctx, "tasks", sel)
}

func (s *Store) selectTasks(q store.TaskQuery) (sel selection, order string) {
	switch {
	case len(q.Queues) > 0:
		return s.from(tasksTable, schema.TasksByQueue).anyOf("queue", q.Queues).
			filterInt("due_at <= ?", q.DueBy), "due_at"
	case q.Lane != "":
		return s.from(tasksTable, schema.TasksByLane).where("namespace = ?", q.Namespace).
			where("lane = ?", q.Lane), "lane_position"
	case q.Worker != "":
		return s.from(tasksTable, schema.TasksByWorker).where("namespace = ?", q.Namespace).
			where("worker = ?", q.Worker).filter("poll_key = ?", q.PollKey), "poll_key"
	default:
		return s.from(tasksTable, "").where("namespace = ?", q.Namespace).
			filter("run_id = ?", q.RunID).filter("id = ?", q.ID).
			after("run_id", "id", q.RunID, q.After.RunID, q.After.ID), "run_id, id"
	}
}
