package engine

import (
	"context"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/replay"
)

// Rehearse validates an update and runs its handler on a copy of the run's code. It records nothing.
func (e *Engine) Rehearse(ctx context.Context, to Target, name string, arguments history.Payload) (runID string, rehearsal replay.Rehearsal, err error) {
	err = e.actors.submit(context.WithoutCancel(ctx), to.Address, &request{inspects: true, apply: func(t *turn) error {
		if err := t.CheckUpdate(to.RunID, arguments); err != nil {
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
		update := &history.Event{Type: history.UpdateAccepted, RunID: t.RunID, Seq: t.LastSeq + 1, Time: t.Now(), Name: name, Payload: arguments}
		runID = t.RunID
		err = t.pretend(func(serve func(*history.Event) error) (err error) {
			rehearsal, err = copied.Rehearse(t.ctx, update, serve)
			return err
		})
		if why := blame(err); why != nil {
			return crashed(problem.RunBlocked, "the update would block the run, which this dry run has not harmed", why)
		}
		return err
	}})
	return runID, rehearsal, err
}

// pretend answers and checks the commands of a copy of the code as a live host would, and then takes it all back.
func (t *turn) pretend(do func(serve func(*history.Event) error) error) error {
	t.mail().Keep()
	defer t.box.Undo()
	answer := &answer{turn: t}
	if err := do(answer.Command); err != nil || len(answer.commands) == 0 {
		return err
	}
	if err := t.CheckCommands(answer.commands); err != nil {
		return overLimit(err.Error())
	}
	return nil
}
