package machine

import (
	"cmp"
	"encoding/json"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/payload"
)

// StreamSignal is the signal by which a run on a worker learns of its messages.
const StreamSignal = "__durable_workflow_message_stream"

// CheckMessage refuses a message that the open run, if it is on a worker, could not be shown.
func (t *Turn) CheckMessage(arguments history.Payload) error {
	if !t.Open || !t.Run.OnWorker() {
		return nil
	}
	return cmp.Or(CheckPortable(problem.InvalidInput, arguments), t.checkRoom(1, int64(len(arguments.Data))))
}

// OfferMessage shows a pending message to a run on a worker.
func (t *Turn) OfferMessage(stream, id string, position int64, arguments history.Payload) error {
	envelope, err := payload.Seal(arguments)
	if err != nil {
		return problem.New(problem.InvalidInput, "a worker cannot be given this message: %v", err)
	}
	t.recordStreamSignal(id, map[string]any{
		"schema": "durable-workflow.v2.message-stream.message", "stream_name": stream,
		"message_id": id, "position": position, "payload_envelope": envelope,
	})
	return nil
}

// OfferCursor tells a new run on a worker how far earlier runs have read a stream.
func (t *Turn) OfferCursor(stream string, through int64) {
	t.recordStreamSignal("", map[string]any{"schema": "durable-workflow.v2.message-stream.cursor", "stream_name": stream, "through_position": through})
}

func (t *Turn) recordStreamSignal(id string, argument map[string]any) {
	data, _ := json.Marshal([]any{argument}) // It holds only plain values.
	t.record(history.Event{Type: history.SignalReceived, ID: id, Name: StreamSignal, Payload: history.JSONPayload(data)})
}

// CursorAdvanced is the event for Answer.Cursors.
func CursorAdvanced(stream string, from, to int64) history.Event {
	fields := With(With(With(nil, "stream_key", stream), "previous_position", from), "new_position", to)
	return history.Event{Type: history.MessageCursorAdvanced, Name: stream, Fields: fields}
}
