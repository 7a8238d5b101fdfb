package engine

import (
	"context"
	"fmt"

	"github.com/reprise-engine/reprise/host/internal/mail"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// Chunk is what an activity adds to an output stream.
type Chunk struct {
	Stream string
	Value  history.Payload
	// RequestID, if set, makes a repeat act once.
	RequestID string
}

// Emit stores a chunk from an attempt. It refuses with problem.StaleAttempt unless IsLatestTry.
func (e *Engine) Emit(ctx context.Context, from *rows.Task, chunk Chunk, holds func(*rows.Task) bool) error {
	// Tries that were lost count too, so that a reader sees when the chunks start over.
	source := mail.Source{RunID: from.RunID, Step: from.Step, Attempt: from.Attempt.Number + from.Attempt.Lost}
	to := Target{Address: from.Address(), RequestID: chunk.RequestID}
	o := newOnce[rows.Receipt](to, "emit", chunk.Stream)
	_, err := o.submit(ctx, e, to, Needs{}, func(t *Turn) (rows.Receipt, error) {
		if latest, err := t.IsLatestTry(from, holds); err != nil {
			return rows.Receipt{}, err
		} else if !latest {
			return rows.Receipt{}, problem.New(problem.StaleAttempt, "the workflow no longer waits for this attempt")
		}
		m := t.Machine
		id := fmt.Sprintf("%s-%d-%d", from.RunID, from.Step, m.Messages+1)
		return rows.Receipt{RunID: from.RunID, CommandID: id}, t.Mail().Emit(source, m.Run.Origin, mail.Message{
			Message:   abi.Message{ID: id, From: m.ID, Envelope: abi.Envelope{Stream: chunk.Stream}, SentAtUS: m.Now()},
			Arguments: mail.AsArguments(chunk.Value),
		})
	})
	return err
}

// IsLatestTry reports whether the run waits for an attempt, and its lease still holds on the task's row, which
// is nil if it is gone. Readers keep only the chunks of the latest try, so an earlier one must neither add to them
// nor end the step. The row is read within the turn, so the workflow's version guards against a later try's chunks.
func (t *Turn) IsLatestTry(try *rows.Task, holds func(*rows.Task) bool) (bool, error) {
	if err := t.CatchUpStep(try.TaskKey); err != nil || !t.Machine.AwaitsAttempt(try.TaskKey, try.Attempt.Number) {
		return false, err
	}
	row, err := t.actor.engine.Store.Task(t.ctx, try.Ref())
	return err == nil && holds(row), err
}
