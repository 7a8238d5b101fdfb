package workflow

import (
	"time"

	"github.com/reprise-engine/reprise/sdk/internal/codec"
	"github.com/reprise-engine/reprise/sdk/internal/guest"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// OutboxStream sends messages of one stream. It is only a name, so it may be
// kept anywhere, also in a package variable.
type OutboxStream[T any] struct{ stream string }

// Outbox returns the sending end of a stream.
func Outbox[T any](stream string) OutboxStream[T] {
	guest.Warm[T]()
	return OutboxStream[T]{stream}
}

// Send puts a message in the inbox of the workflow ID target, which need not
// have started. It does not wait, and acts once however often the run is
// replayed. A sender's messages to one target and stream arrive in order.
func (o OutboxStream[T]) Send(target string, payload T, opts ...SendOption) (Message[T], error) {
	return o.send("OutboxStream.Send", abi.FuncSend, abi.Envelope{Target: target}, &payload, opts)
}

// SendReference is Send for a payload that is kept elsewhere. The reference,
// a URL say, means nothing to the host.
func (o OutboxStream[T]) SendReference(target, reference string, opts ...SendOption) (Message[T], error) {
	return o.send("OutboxStream.SendReference", abi.FuncSend, abi.Envelope{Target: target, Reference: reference}, nil, opts)
}

// Publish adds a message to this workflow's output stream, for the clients
// that follow it.
func (o OutboxStream[T]) Publish(payload T) (Message[T], error) {
	return o.send("OutboxStream.Publish", abi.FuncPublish, abi.Envelope{}, &payload, nil)
}

func (o OutboxStream[T]) send(call string, fn abi.Func, envelope abi.Envelope, payload *T, opts []SendOption) (Message[T], error) {
	if err := enterWrite(call); err != nil {
		return Message[T]{}, err
	}
	envelope.Stream = o.stream
	for _, opt := range opts {
		if opt.apply != nil {
			opt.apply(&envelope)
		}
	}
	var body []byte
	var err error
	if payload != nil {
		if body, err = codec.Marshal(payload); err != nil {
			return Message[T]{}, invalid("the payload for stream %q cannot be encoded: %v", o.stream, err)
		}
	} else if envelope.Reference == "" {
		return Message[T]{}, invalid("the reference for stream %q is empty", o.stream)
	}
	reply, err := guest.Call(fn, &envelope, body)
	if err != nil {
		return Message[T]{}, err
	}
	var stored abi.Message
	if err := decodeReply(fn, reply, &stored); err != nil {
		return Message[T]{}, err
	}
	sent := envelopeOf[T](&stored)
	if payload != nil {
		sent.Payload = *payload
	}
	return sent, nil
}

// A SendOption adjusts one message. The zero SendOption does nothing.
type SendOption struct{ apply func(*abi.Envelope) }

// Key makes a send idempotent. A later one of this workflow ID with the same
// key, target and stream stores nothing and returns the first message, or fails
// with the type "conflict" if its content differs. Replay needs no key.
func Key(key string) SendOption {
	return SendOption{func(e *abi.Envelope) { e.Key = key }}
}

// CorrelationID labels a message, to match a reply with its request, say.
func CorrelationID(id string) SendOption {
	return SendOption{func(e *abi.Envelope) { e.CorrelationID = id }}
}

// Channel labels a message with its kind. It has no effect on delivery.
func Channel(name string) SendOption {
	return SendOption{func(e *abi.Envelope) { e.Channel = name }}
}

// Metadata attaches values that the receiver gets as a JSON object.
func Metadata(values map[string]string) SendOption {
	return SendOption{func(e *abi.Envelope) {
		if e.Metadata = nil; len(values) > 0 {
			// Strings always encode.
			e.Metadata, _ = codec.Marshal(values)
		}
	}}
}

// ExpiresAt sets when a message that is still pending is dropped. The zero
// time means never.
func ExpiresAt(t time.Time) SendOption {
	return SendOption{func(e *abi.Envelope) {
		if e.ExpiresAtUS = 0; !t.IsZero() {
			e.ExpiresAtUS = max(t.UnixMicro(), 1)
		}
	}}
}
