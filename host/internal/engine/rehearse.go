package engine

import (
	"context"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/replay"
)

// Rehearse validates an update and runs its handler on a copy of the run's code. It records nothing.
func (e *Engine) Rehearse(ctx context.Context, to Target, name string, arguments history.Payload) (runID string, rehearsal replay.Rehearsal, err error) {
	err = e.Do(ctx, to.Address, Needs{Copy: true, Uninterrupted: true}, func(t *Turn) error {
		if err := t.Machine.CheckUpdate(to.RunID, arguments); err != nil {
			return err
		}
		if err := t.validate(name, arguments); err != nil {
			return err
		}
		copied, err := t.copyGuest()
		if err != nil {
			return err
		}
		defer copied.Close()
		update := &history.Event{Type: history.UpdateAccepted, RunID: t.Machine.RunID, Seq: t.Machine.LastSeq + 1, Time: t.Machine.Now(), Name: name, Payload: arguments}
		runID = t.Machine.RunID
		err = t.tryOut(func(serve func(*history.Event) error) (err error) {
			rehearsal, err = copied.Rehearse(t.ctx, update, serve)
			return err
		})
		if why := blockReason(err); why != nil {
			return crashed(problem.RunBlocked, "the update would block the run, which this dry run has not harmed", why)
		}
		return err
	})
	return runID, rehearsal, err
}

// tryOut answers and checks the commands of a copy of the code as a live host would, and then takes it all back.
func (t *Turn) tryOut(do func(serve func(*history.Event) error) error) error {
	t.Mail().Keep()
	defer t.box.Undo()
	answer := &commands{turn: t}
	if err := do(answer.Command); err != nil || len(answer.made) == 0 {
		return err
	}
	if err := t.Machine.CheckCommands(answer.made); err != nil {
		return overLimit(err.Error())
	}
	return nil
}
