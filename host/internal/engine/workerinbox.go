package engine

import (
	"github.com/reprise-engine/reprise/host/internal/mail"
)

// offerInbox shows a new run on a worker where each stream stands, and all that is pending.
func (t *Turn) offerInbox() error {
	if t.Machine.Messages == 0 {
		return nil
	}
	streams, pending, err := t.Mail().Inbox()
	for _, stream := range streams {
		if stream.Cursor > 0 {
			t.Machine.OfferCursor(stream.Name, stream.Cursor)
		}
	}
	for _, m := range pending {
		t.offerMessage(m)
	}
	return err
}

// offerMessage passes over a message that Avro cannot hold. Its sender has gone on, and cannot be refused.
func (t *Turn) offerMessage(m *mail.Message) {
	err := t.Machine.OfferMessage(m.Stream, m.ID, m.Position, m.Arguments)
	t.actor.engine.LogFailure(t.ctx, "show a message to a worker", err, "namespace", t.Machine.Namespace, "workflow_id", t.Machine.ID, "message_id", m.ID)
}
