package engine

import (
	"cmp"
	"context"
	"errors"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/mail"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// Sent says that a message is committed. Its CommandID is the message's ID.
type Sent struct {
	rows.Receipt
	// Duplicate means that the stream had it already, and Started that it began a run.
	Duplicate bool `json:"existing,omitempty"`
	Started   bool `json:"started,omitempty"`
	// Position and Cursor are its place in its stream, and the reader's.
	Position int64 `json:"position,omitempty"`
	Cursor   int64 `json:"cursor,omitempty"`
}

// Send puts a message from outside in an inbox. If orStart is set and no run is
// open, one is started with the message waiting.
func (e *Engine) Send(ctx context.Context, to Target, envelope abi.Envelope, arguments history.Payload, orStart *machine.Start) (Sent, error) {
	envelope.Target = to.WorkflowID
	message := mail.Message{Message: abi.Message{ID: cmp.Or(envelope.Key, e.Random.NewID()), Envelope: envelope}, Arguments: arguments}
	o := newOnce[Sent](to, "send", envelope.Stream, envelope.Key, envelope.Reference, envelope.CorrelationID, envelope.Channel,
		string(envelope.Metadata), string(arguments.Data), startContent(orStart))
	return o.submit(ctx, e, to, Needs{Code: true}, func(t *Turn) (Sent, error) {
		// A failed run in the sandbox keeps its messages, for a redrive.
		if orStart == nil && (t.Machine.Run == nil || t.Machine.Run.Status != machine.Failed || t.Machine.Run.OnWorker()) {
			if refusal, refused := errors.AsType[*problem.Error](t.Machine.RequireOpen("")); refused {
				refusal.Message += "; to start a run with the message, give --or-start TYPE"
				return Sent{}, refusal
			}
		}
		if err := t.Machine.CheckMessage(arguments); err != nil {
			return Sent{}, err
		}
		message.SentAtUS = t.Machine.Now()
		stored, repeat, err := t.accept(message)
		if err != nil {
			return Sent{}, err
		}
		sent := Sent{Receipt: rows.Receipt{CommandID: stored.ID}, Duplicate: repeat, Position: stored.Position}
		if !repeat {
			if sent.Started, err = t.launchIfClosed(orStart); err != nil {
				return Sent{}, late(err)
			}
		}
		stream, err := t.Mail().Stream(envelope.Stream)
		sent.RunID, sent.Cursor = t.Machine.RunID, stream.Cursor
		return sent, err
	})
}

// accept puts a message in the inbox, and tells the code if it waits for one.
func (t *Turn) accept(m mail.Message) (stored *mail.Message, repeat bool, err error) {
	switch stored, repeat, err = t.Mail().Accept(m); {
	case err != nil || repeat || !stored.LiveAt(t.Machine.Now()):
	case t.Machine.Open && t.Machine.Run.OnWorker():
		t.offerMessage(stored)
	default:
		t.Machine.NoteMessage(m.Stream)
	}
	return stored, repeat, err
}
