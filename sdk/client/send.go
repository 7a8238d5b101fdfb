package client

import (
	"context"
	"time"
)

// Send puts a message in a stream of the workflow's inbox, and returns once it is
// stored. A json.RawMessage is sent byte for byte. Without [OrStart], the workflow
// ID must have a run that is open, or that failed and so may be redriven.
func (w *Workflow) Send(ctx context.Context, stream string, payload any, opts ...Option) (Sent, error) {
	var sent Sent
	stream, err := segment("the stream's name", stream)
	if err != nil {
		return sent, err
	}
	b := newBody()
	b.input(payload)
	err = w.unpinned().command(ctx, "/message-streams/"+stream+"/messages", b, forSend, opts, &sent)
	return sent, err
}

func sendOption(field string, value any) Option {
	return Option{field: field, value: value, takenBy: forSend}
}

// Key makes a stream store a message once, however often it is sent. The same key
// with other content is refused with the reason "message_identity_conflict".
func Key(key string) Option { return nonBlank("message_id", key, forSend) }

// CorrelationID labels a message with the exchange that it is part of.
func CorrelationID(id string) Option { return sendOption("correlation_id", id) }

// Channel labels a message with the way that it came, such as "email".
func Channel(name string) Option { return sendOption("channel", name) }

// Reference points a message to content that is kept elsewhere.
func Reference(reference string) Option { return sendOption("reference", reference) }

// Metadata attaches a value to a message. It must encode as a JSON object.
func Metadata(metadata any) Option { return sendOption("metadata", metadata) }

// ExpiresAt keeps a message from being received after t. The zero time means never.
func ExpiresAt(t time.Time) Option { return sendOption("expires_at", timeOrNothing(t)) }
