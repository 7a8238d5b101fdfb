package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/mail"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// Mail reads a workflow ID's messages.
func (e *Engine) Mail(at Address) mail.Reader {
	return mail.Reader{Storage: e.Storage, Namespace: at.Namespace, WorkflowID: at.WorkflowID}
}

// Send puts a message from outside in an inbox. If orStart is set and no run is
// open, one is started with the message waiting. The CommandID is the message's ID.
func (e *Engine) Send(ctx context.Context, to Target, envelope abi.Envelope, arguments history.Payload, orStart *machine.Start) (Accepted, error) {
	envelope.Target = to.WorkflowID
	message := mail.Message{Message: abi.Message{ID: cmp.Or(envelope.Key, e.Chance.NewID()), Envelope: envelope}, Arguments: arguments}
	o := newOnce(to, "send", envelope.Stream, envelope.Key, envelope.Reference, envelope.CorrelationID, envelope.Channel,
		string(envelope.Metadata), string(arguments.Data), startContent(orStart))
	return e.command(ctx, to.Address, o, &request{needsGuest: true}, func(t *turn) (Accepted, error) {
		// A failed run in the sandbox keeps its messages, for a redrive.
		if orStart == nil && (t.Run == nil || t.Run.Status != machine.Failed || t.Run.OnWorker()) {
			if refusal, refused := errors.AsType[*problem.Error](t.RequireOpen("")); refused {
				refusal.Message += "; to start a run with the message, give --or-start TYPE"
				return Accepted{}, refusal
			}
		}
		if err := t.CheckMessage(arguments); err != nil {
			return Accepted{}, err
		}
		message.SentAtUS = t.Now()
		stored, repeat, err := t.accept(message)
		if err != nil {
			return Accepted{}, err
		}
		accepted := Accepted{CommandID: stored.ID, Existing: repeat, Position: stored.Position}
		if !repeat {
			if accepted.Started, err = t.launchIfClosed(orStart); err != nil {
				return Accepted{}, spoilIf(true, err)
			}
		}
		stream, err := t.mail().Stream(envelope.Stream)
		accepted.RunID, accepted.Cursor = t.RunID, stream.Cursor
		return accepted, err
	})
}

// accept puts a message in the inbox, and tells the code if it waits for one.
func (t *turn) accept(m mail.Message) (stored *mail.Message, repeat bool, err error) {
	switch stored, repeat, err = t.mail().Accept(m); {
	case err != nil || repeat || !stored.LiveAt(t.Now()):
	case t.Open && t.Run.OnWorker():
		t.offerMessage(stored)
	default:
		t.NoteMessage(m.Stream)
	}
	return stored, repeat, err
}

// emit stores a chunk from an activity, unless its attempt no longer counts.
func (e *Engine) emit(ctx context.Context, from *task, stream string, chunk history.Payload) error {
	// Counting lost tries too is what lets a reader see that the chunks start over.
	source := mail.Source{RunID: from.RunID, Step: from.Step, Attempt: from.Attempt.Number + from.Attempt.Lost}
	counts := false
	err := e.actors.submit(ctx, from.address(), &request{apply: func(t *turn) (err error) {
		if counts, err = t.isLatestTry(from); !counts {
			return err
		}
		id := fmt.Sprintf("%s-%d-%d", from.RunID, from.Step, t.Messages+1)
		return t.mail().Emit(source, t.Run.Origin, mail.Message{
			Message:   abi.Message{ID: id, From: t.ID, Envelope: abi.Envelope{Stream: stream}, SentAtUS: t.Now()},
			Arguments: mail.AsArguments(chunk),
		})
	}})
	if err == nil && !counts {
		return &abi.Error{Type: abi.ErrorCancelled, Message: "the workflow no longer waits for this attempt"}
	}
	return err
}

// isLatestTry reports whether the run waits for the attempt, and no other host
// has taken it over. Readers keep only the chunks of the latest try, so an
// earlier one must neither add to them nor end the step. The task is read
// within the turn, so the workflow's version guards against a later try's chunks.
func (t *turn) isLatestTry(of *task) (bool, error) {
	if err := t.catchUpStep(of.TaskKey); err != nil || !t.AwaitsAttempt(of.TaskKey, of.Attempt.Number) {
		return false, err
	}
	e := t.actor.engine
	row, err := e.readTask(t.ctx, of.ref())
	return err == nil && e.leases.confirm(of.ref(), row), err
}
