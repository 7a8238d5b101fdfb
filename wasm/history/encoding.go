package history

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
)

// Payload is a value, or a list of arguments, in the bytes that it arrived in.
type Payload struct {
	Codec Codec
	Data  []byte
}

// Codec says how a payload's bytes are to be read.
type Codec byte

// JSON is the codec that guests read and write. An event that has no payload
// has the zero Codec.
const JSON Codec = 1

// Avro is the codec that workers read and write. Data is the whole
// single-object encoding, header and fingerprint included.
const Avro Codec = 2

// JSONPayload wraps JSON text, without copying it.
func JSONPayload(data []byte) Payload { return Payload{Codec: JSON, Data: data} }

// A stored event is the format's version, the payload's codec, the length of
// the other fields as a varint, those fields as JSON, and the payload. The
// payload stands apart so that it is kept exactly and never parsed. Versions from
// 0xB0 up are taken by the packs and envelopes in which a host stores events.
const formatVersion = 1

// Encode returns the bytes that a store keeps for the event. They leave out
// RunID and Seq, which are its key.
func (e *Event) Encode() ([]byte, error) {
	fields, err := json.Marshal(e)
	if err != nil {
		return nil, fmt.Errorf("encode event %d of run %s: %w", e.Seq, e.RunID, err)
	}
	data := make([]byte, 0, 2+binary.MaxVarintLen32+len(fields)+len(e.Payload.Data))
	data = append(data, formatVersion, byte(e.Payload.Codec))
	data = binary.AppendUvarint(data, uint64(len(fields)))
	data = append(data, fields...)
	return append(data, e.Payload.Data...), nil
}

// Decode reads what Encode wrote. The event's payload shares data's memory.
func Decode(runID string, seq int64, data []byte) (Event, error) {
	e := Event{RunID: runID, Seq: seq}
	if err := e.decode(data); err != nil {
		return Event{}, fmt.Errorf("decode event %d of run %s: %w", seq, runID, err)
	}
	return e, nil
}

func (e *Event) decode(data []byte) error {
	errCutShort := errors.New("it is cut short")
	if len(data) < 3 {
		return errCutShort
	}
	if data[0] != formatVersion {
		return fmt.Errorf("its format is version %d, and this reprise reads version %d", data[0], formatVersion)
	}
	length, width := binary.Uvarint(data[2:])
	if width <= 0 || length > uint64(len(data)-2-width) {
		return errCutShort
	}
	rest := data[2+width:]
	if codec := Codec(data[1]); codec != 0 {
		e.Payload = Payload{Codec: codec, Data: rest[length:]}
	}
	return e.decodeFields(rest[:length])
}

func (e *Event) decodeFields(fields []byte) error {
	if err := json.Unmarshal(fields, e); err != nil {
		return err
	}
	if !e.hasDetails() {
		return fmt.Errorf("it lacks the details of a %s", e.Type)
	}
	return nil
}

// hasDetails reports whether the fields are set that readers of the type rely on.
func (e *Event) hasDetails() bool {
	switch e.Type {
	case WorkflowStarted:
		return e.Start != nil
	case WorkflowBlocked:
		return e.Blocked != nil
	case WorkflowUpgraded:
		return e.Upgrade != nil
	case MessageSent, MessagePublished:
		return e.Message != nil
	case ChildWorkflowScheduled:
		return e.Child != nil
	default:
		return true
	}
}
