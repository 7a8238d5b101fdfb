package workflow

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/reprise-engine/reprise/sdk/internal/codec"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// Message is a message that was sent, published or received.
type Message[T any] struct {
	ID     string
	Stream string
	// From is the sender's workflow ID, or empty if it came from outside.
	From string
	// Target is the receiver's workflow ID, or empty if it was published.
	Target        string
	Key           string
	CorrelationID string
	Channel       string
	// Reference stands for a payload that is kept elsewhere. Payload is then zero.
	Reference string
	// Metadata is JSON, or nil.
	Metadata json.RawMessage
	SentAt   time.Time
	// ExpiresAt is zero if the message never expires.
	ExpiresAt time.Time
	Payload   T
}

// envelopeOf returns all of m but its payload.
func envelopeOf[T any](m *abi.Message) Message[T] {
	return Message[T]{
		ID: m.ID, Stream: m.Stream, From: m.From, Target: m.Target, Key: m.Key, CorrelationID: m.CorrelationID,
		Channel: m.Channel, Reference: m.Reference, Metadata: m.Metadata,
		SentAt: timeOf(m.SentAtUS), ExpiresAt: timeOf(m.ExpiresAtUS),
	}
}

func timeOf(micros int64) time.Time {
	if micros == 0 {
		return time.Time{}
	}
	return time.UnixMicro(micros).UTC()
}

// decodeMessage returns the envelope even if the payload does not fit.
func decodeMessage[T any](m *abi.Message) (Message[T], error) {
	decoded := envelopeOf[T](m)
	if len(m.Payload) == 0 {
		return decoded, nil
	}
	if err := codec.Unmarshal(m.Payload, &decoded.Payload); err != nil {
		message := fmt.Sprintf("the payload of message %s on stream %q does not fit: %v", m.ID, m.Stream, err)
		return envelopeOf[T](m), &Error{Type: abi.ErrorInvalidInput, Message: message, NonRetryable: true}
	}
	return decoded, nil
}

// decodeReply reads the host's messages, whose payloads stay raw and so need
// none of the codec's care.
func decodeReply(fn abi.Func, reply []byte, v any) error {
	if err := json.Unmarshal(reply, v); err != nil {
		return fmt.Errorf("the host's reply to %s makes no sense: %w", fn, err)
	}
	return nil
}
