package bunstore

import (
	"context"

	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/schema"
)

// Messages implements store.Store.
func (s *Store) Messages(ctx context.Context, q store.MessageQuery) ([]store.Message, error) {
	sel := s.selectMessages(q).page("seq", q.Limit).ColumnExpr(messagesTable.columnsWithout("namespace", "workflow_id"))
	return readPage(ctx, s, "messages", sel, func(m *schema.Message) (store.Message, int, error) {
		return store.Message{
			WorkflowID: q.WorkflowID, Seq: m.Seq, Stream: string(m.Stream), State: string(m.State),
			Key: string(m.MessageKey), ExpiresAt: m.ExpiresAt, Data: m.Data,
		}, len(m.Data), nil
	})
}

// CountMessages implements store.Store.
func (s *Store) CountMessages(ctx context.Context, q store.MessageQuery) (int64, error) {
	return s.count(ctx, "messages", s.selectMessages(q))
}

func (s *Store) selectMessages(q store.MessageQuery) selection {
	var index string
	switch {
	case q.Key != "":
		index = schema.MessagesByKey
	case q.Stream != "" && q.State != "":
		index = schema.MessagesByStream
	}
	return s.from(messagesTable, index).where("namespace = ?", q.Namespace).where("workflow_id = ?", q.WorkflowID).
		filter("stream = ?", q.Stream).filter("state = ?", q.State).filter("message_key = ?", q.Key).
		filterInt("expires_at = 0 OR expires_at > ?", q.LiveAt).filterInt("seq > ?", q.AfterSeq)
}
