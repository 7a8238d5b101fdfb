package engine

import (
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/mail"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
)

const lanePage = 256

// LaneProgress says how far TakeDeliveries has come.
type LaneProgress int

// A lane has more for another turn, has been taken up to the position that was asked for, or waits for room in the inbox.
const (
	LaneUnfinished LaneProgress = iota
	LaneDone
	LaneStalled
)

// TakeDeliveries applies the front of a lane, up to a position, and removes it in the same
// change. The lane is read within the turn, so the workflow's version guards that read
// too: no delivery can be applied twice, whoever else drains the lane.
func (t *Turn) TakeDeliveries(lane string, through int64) (LaneProgress, error) {
	if t.delivered[lane] >= through {
		return LaneDone, nil
	}
	page, err := t.actor.engine.Store.Tasks(t.ctx, store.TaskQuery{Namespace: t.Machine.Namespace, Lane: lane, Limit: lanePage})
	if err != nil || len(page) == 0 || page[0].Position > through {
		return LaneDone, err
	}
	for _, row := range page {
		if row.Position <= t.delivered[lane] {
			continue
		}
		task, err := rows.DecodeTask(row)
		if err == nil {
			err = t.takeDelivery(task.Delivery)
		}
		if problem.ReasonOf(err) == problem.Backlog {
			return LaneStalled, nil
		} else if err != nil {
			return LaneUnfinished, err
		}
		t.Machine.RemoveTask(task.TaskKey)
		if t.delivered == nil {
			t.delivered = map[string]int64{}
		}
		t.delivered[lane], t.continuations = row.Position, 0
		if err := t.Drive(); err != nil {
			return LaneUnfinished, err
		}
		if t.full() {
			break
		}
	}
	if t.delivered[lane] >= through {
		return LaneDone, nil
	}
	return LaneUnfinished, nil
}

func (t *Turn) takeDelivery(d *machine.Delivery) error {
	switch d.Event.Type {
	case history.MessageSent:
		_, _, err := t.accept(mail.Message{Message: *d.Event.Message, Arguments: mail.AsArguments(d.Event.Payload)})
		return err
	case history.SignalSent:
		err := t.signal(d.Signal())
		if err != nil && (!problem.IsRefusal(err) || problem.ReasonOf(err) == problem.Backlog) {
			return err
		}
		t.Machine.AnswerSignal(d, err)
	case history.ChildWorkflowScheduled:
		return t.startChild(d)
	case history.CancelRequested, history.TerminateRequested:
		t.Machine.TakeStop(d)
	default:
		if t.Machine.Run != nil && t.Machine.Run.Status == machine.Failed {
			return t.keepOutcome(d)
		}
		t.Machine.TakeOutcome(d)
	}
	return nil
}

func (t *Turn) startChild(d *machine.Delivery) (err error) {
	// A parent that is redriven asks again for a child that may be running still.
	if !t.Machine.IsChildOf(d.Step) {
		_, err = t.launch(t.Machine.StartOf(d))
	}
	if err != nil && !problem.IsRefusal(err) {
		return err
	}
	t.Machine.AnswerStart(d, err)
	return nil
}
