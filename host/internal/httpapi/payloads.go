package httpapi

import (
	"bytes"
	"encoding/json"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/payload"
)

var (
	noArguments = history.JSONPayload([]byte("[]"))
	nullValue   = history.JSONPayload([]byte("null"))
)

// arguments reads a caller's input, which is a JSON list or an envelope.
func (c *call) arguments(input json.RawMessage) (history.Payload, error) {
	var envelope struct{ Codec, Blob json.RawMessage }
	switch {
	case isEmpty(input):
		return noArguments, nil
	case input[0] == '[':
		return history.JSONPayload(input), c.engine.Limits.CheckArguments("the input", input)
	case input[0] == '{' && json.Unmarshal(input, &envelope) == nil && envelope.Codec != nil && envelope.Blob != nil:
		return c.sealedArguments("input", input)
	default:
		return history.Payload{}, problem.Field("input", "must be the list of arguments: put a single one in brackets")
	}
}

// sealedArguments reads a list from an envelope. Limits hold for its JSON, which is what a guest would get.
func (c *call) sealedArguments(field string, envelope json.RawMessage) (history.Payload, error) {
	if isEmpty(envelope) {
		return noArguments, nil
	}
	p, text, err := unseal(field, envelope)
	if err != nil {
		return p, err
	}
	if !bytes.HasPrefix(text, []byte("[")) {
		return p, problem.Field(field, "must hold the list of arguments")
	}
	return p, c.engine.Limits.CheckArguments("the "+field, text)
}

// sealedValue is sealedArguments for a single value.
func (c *call) sealedValue(field string, envelope json.RawMessage) (history.Payload, error) {
	if isEmpty(envelope) {
		return nullValue, nil
	}
	p, text, err := unseal(field, envelope)
	if err != nil {
		return p, err
	}
	return p, c.engine.Limits.CheckValue("the "+field, text)
}

// result reads what a task came to. The SDKs seal it, and Durable Workflow's command line sends plain JSON.
func (c *call) result(field json.RawMessage) (history.Payload, error) {
	if len(field) == 0 || looksSealed(field) {
		return c.sealedValue("result", field)
	}
	p := history.JSONPayload(field)
	if err := c.engine.Limits.CheckValue("the result", field); err != nil {
		return p, err
	}
	if _, err := payload.Avro(p); err != nil {
		return p, problem.Field("result", "cannot be sent to a worker: %v", err)
	}
	return p, nil
}

// looksSealed is true of a damaged envelope or blob too, so that it is not taken for a value.
func looksSealed(field json.RawMessage) bool {
	var envelope struct{ Codec, Blob json.RawMessage }
	return field[0] == '"' || json.Unmarshal(field, &envelope) == nil && (envelope.Codec != nil || envelope.Blob != nil)
}

func unseal(field string, envelope json.RawMessage) (p history.Payload, text []byte, err error) {
	if p, err = payload.Open(envelope); err == nil {
		text, err = payload.JSON(p)
	}
	if err != nil {
		return p, nil, problem.Field(field, "cannot be read: %v", err)
	}
	return p, text, nil
}

// valueOf shows a payload as JSON.
func valueOf(p history.Payload) json.RawMessage {
	text, _ := payload.JSON(p) // It was converted once on its way in.
	return text
}

// envelopeOf is nil for a value that Avro cannot hold, which never reaches a worker.
func envelopeOf(p history.Payload) *payload.Envelope {
	envelope, err := payload.Seal(p)
	if err != nil {
		return nil
	}
	return &envelope
}

// setValue shows a payload as JSON, and beside it as an envelope if it came in one or the caller reads them.
func (c *call) setValue(view object, field string, p history.Payload) {
	if view[field] = valueOf(p); c.speaksProtocol() || p.Codec == history.Avro {
		view[field+"_envelope"] = envelopeOf(p)
	}
}

func (c *call) payloadCodec() string {
	if c.speaksProtocol() {
		return "avro"
	}
	return "json"
}

// table is a JSON object. PHP writes an empty one as a list.
type table[V any] map[string]V

func (t *table[V]) UnmarshalJSON(data []byte) error {
	if isEmpty(data) {
		return nil
	}
	return json.Unmarshal(data, (*map[string]V)(t))
}

// loose is table for a struct.
type loose[T any] struct {
	value T
	given bool
}

func (l *loose[T]) UnmarshalJSON(data []byte) error {
	if l.given = !isEmpty(data); !l.given {
		return nil
	}
	return json.Unmarshal(data, &l.value)
}
