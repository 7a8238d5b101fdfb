package httpcall

import (
	"bytes"
	"encoding/json"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/sdk/api"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/payload"
)

var (
	noArguments = history.JSONPayload([]byte("[]"))
	// NullValue is the payload of a result that was left out.
	NullValue = history.JSONPayload([]byte("null"))
)

// Arguments reads a caller's input, which is a JSON list or an envelope.
func (c *Call) Arguments(input json.RawMessage) (history.Payload, error) {
	var envelope struct{ Codec, Blob json.RawMessage }
	switch {
	case api.IsEmpty(input):
		return noArguments, nil
	case input[0] == '[':
		return history.JSONPayload(input), c.Engine.Limits.CheckArguments("the input", input)
	case input[0] == '{' && json.Unmarshal(input, &envelope) == nil && envelope.Codec != nil && envelope.Blob != nil:
		return c.SealedArguments("input", input)
	default:
		return history.Payload{}, problem.Field("input", "must be the list of arguments: put a single one in brackets")
	}
}

// SealedArguments reads a list from an envelope. Limits hold for its JSON, which is what a guest would get.
func (c *Call) SealedArguments(field string, envelope json.RawMessage) (history.Payload, error) {
	if api.IsEmpty(envelope) {
		return noArguments, nil
	}
	p, text, err := Unseal(field, envelope)
	if err != nil {
		return p, err
	}
	if !bytes.HasPrefix(text, []byte("[")) {
		return p, problem.Field(field, "must hold the list of arguments")
	}
	return p, c.Engine.Limits.CheckArguments("the "+field, text)
}

// SealedValue is SealedArguments for a single value.
func (c *Call) SealedValue(field string, envelope json.RawMessage) (history.Payload, error) {
	if api.IsEmpty(envelope) {
		return NullValue, nil
	}
	p, text, err := Unseal(field, envelope)
	if err != nil {
		return p, err
	}
	return p, c.Engine.Limits.CheckValue("the "+field, text)
}

// Result reads the result of a task. The SDKs seal it, and Durable Workflow's command line sends plain JSON.
func (c *Call) Result(field json.RawMessage) (history.Payload, error) {
	if len(field) == 0 || looksSealed(field) {
		return c.SealedValue("result", field)
	}
	p := history.JSONPayload(field)
	if err := c.Engine.Limits.CheckValue("the result", field); err != nil {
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

// Unseal opens an envelope, and returns its payload and that as JSON.
func Unseal(field string, envelope json.RawMessage) (p history.Payload, text []byte, err error) {
	if p, err = payload.Open(envelope); err == nil {
		text, err = payload.JSON(p)
	}
	if err != nil {
		return p, nil, problem.Field(field, "cannot be read: %v", err)
	}
	return p, text, nil
}

// ValueOf shows a payload as JSON.
func ValueOf(p history.Payload) json.RawMessage {
	text, _ := payload.JSON(p) // It was converted once on its way in.
	return text
}

// EnvelopeOf is the zero envelope for a value that Avro cannot hold, which never reaches a worker.
func EnvelopeOf(p history.Payload) *api.Envelope {
	envelope, err := payload.Seal(p)
	if err != nil {
		return &api.Envelope{}
	}
	return (*api.Envelope)(&envelope)
}

// Show returns a payload as JSON, and as an envelope too if it came in one or the caller reads them.
func (c *Call) Show(p history.Payload) (value json.RawMessage, envelope *api.Envelope) {
	if value = ValueOf(p); value == nil {
		value = NullValue.Data
	}
	if c.SpeaksProtocol() || p.Codec == history.Avro {
		envelope = EnvelopeOf(p)
	}
	return value, envelope
}

// PayloadCodec names the form in which the caller reads values.
func (c *Call) PayloadCodec() string {
	if c.SpeaksProtocol() {
		return "avro"
	}
	return "json"
}

// Labels reads a JSON object, such as a memo. It is nil if there is none.
func (c *Call) Labels(field string, value json.RawMessage) (json.RawMessage, error) {
	if api.IsEmpty(value) {
		return nil, nil
	}
	if value[0] != '{' {
		return nil, problem.Field(field, "must be a JSON object")
	}
	return value, c.Engine.Limits.CheckValue(field, value)
}
