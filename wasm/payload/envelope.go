package payload

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/reprise-engine/reprise/wasm/history"
)

const codecName = "avro"

// Envelope is a payload as the Durable Workflow protocol carries it.
type Envelope struct {
	Codec string `json:"codec"`
	Blob  []byte `json:"blob"`
}

// Seal puts p in an envelope, as Avro. It fails where Avro does.
func Seal(p history.Payload) (Envelope, error) {
	blob, err := Avro(p)
	if err != nil {
		return Envelope{}, err
	}
	return Envelope{Codec: codecName, Blob: blob}, nil
}

// Open reads a field that holds an envelope, or just its blob in base64. A field
// that is absent or null is an error. Open does not parse the blob: JSON does.
func Open(field json.RawMessage) (history.Payload, error) {
	var envelope struct {
		Codec *string `json:"codec"`
		Blob  *string `json:"blob"`
	}
	var into any = &envelope
	if bytes.HasPrefix(bytes.TrimSpace(field), []byte(`"`)) {
		into = &envelope.Blob
		envelope.Codec = new(codecName)
	}
	switch err := json.Unmarshal(field, into); {
	case err != nil || envelope.Codec == nil && envelope.Blob == nil:
		return history.Payload{}, errors.New(`a payload must be {"codec":"avro","blob":"<base64>"}, or the base64 alone`)
	case envelope.Codec == nil:
		return history.Payload{}, fmt.Errorf("the envelope has no codec: it must be %q", codecName)
	case *envelope.Codec != codecName:
		return history.Payload{}, fmt.Errorf("the codec %.40q is not supported: it must be %q", *envelope.Codec, codecName)
	case envelope.Blob == nil || *envelope.Blob == "":
		return history.Payload{}, errors.New("the envelope has no blob")
	}
	data, err := base64.StdEncoding.DecodeString(*envelope.Blob)
	if err != nil {
		return history.Payload{}, fmt.Errorf("the blob is not base64: %w", err)
	}
	return history.Payload{Codec: history.Avro, Data: data}, nil
}
