package engine

import (
	"context"
	"strconv"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/mail"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/storage"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
)

const (
	lanePage = 256
	// heldUpPause is how long a lane waits for room in its target's inbox.
	heldUpPause = 2 * sweepEvery
)

func laneOf(t *machine.Task) string {
	return storage.Digest(t.Delivery.From, t.WorkflowID, strconv.FormatBool(t.Delivery.CanBeHeldUp()))
}

// lastOfEachLane finds the deliveries that are swept. Each takes along all
// that stand before it, so a turn's thousand sends need one claim.
func lastOfEachLane(effects []machine.TaskEffect) (last map[string]int64) {
	for i := range effects {
		if t := &effects[i].Task; t.Delivery != nil {
			if last == nil {
				last = map[string]int64{}
			}
			lane := laneOf(t)
			last[lane] = max(last[lane], t.Delivery.Position)
		}
	}
	return last
}

// drainLane hands a lane's deliveries to their target, oldest first, up to the one given.
func (e *Engine) drainLane(ctx context.Context, through *task) error {
	for {
		var reached, heldUp bool
		err := e.input(ctx, through, true, func(t *turn) (err error) {
			reached, heldUp, err = t.takeFromLane(laneOf(&through.Task), through.Delivery.Position)
			return err
		})
		if err != nil || reached {
			return err
		}
		if heldUp {
			return e.putOffLane(ctx, through.ref())
		}
	}
}

func (e *Engine) putOffLane(ctx context.Context, ref taskRef) error {
	t, err := e.readTask(ctx, ref)
	if err == nil && t != nil {
		_, err = e.rewrite(ctx, []task{*t}, func(t *task) { t.Lease, t.DueAt = 0, e.now()+heldUpPause.Microseconds() })
	}
	return err
}

// takeFromLane applies the front of a lane, and removes it in the same change.
// The lane is read within the turn, so the workflow's version guards that read
// too: no delivery can be applied twice, whoever else drains the lane.
func (t *turn) takeFromLane(lane string, through int64) (reached, heldUp bool, err error) {
	if t.delivered[lane] >= through {
		return true, false, nil
	}
	rows, err := t.actor.engine.Storage.Tasks(t.ctx, store.TaskQuery{Namespace: t.Namespace, Lane: lane, Limit: lanePage})
	if err != nil || len(rows) == 0 || rows[0].Position > through {
		return true, false, err
	}
	for _, row := range rows {
		if row.Position <= t.delivered[lane] {
			continue
		}
		delivery, err := decodeTask(row)
		if err == nil {
			err = t.takeDelivery(delivery.Delivery)
		}
		if problem.ReasonOf(err) == problem.Backlog {
			return false, true, nil
		} else if err != nil {
			return false, false, err
		}
		t.RemoveTask(delivery.TaskKey)
		if t.delivered == nil {
			t.delivered = map[string]int64{}
		}
		t.delivered[lane], t.continuations = row.Position, 0
		if err := t.drive(); err != nil || t.full() {
			return row.Position >= through, false, err
		}
	}
	return t.delivered[lane] >= through, false, nil
}

func (t *turn) takeDelivery(d *machine.Delivery) error {
	switch d.Event.Type {
	case history.MessageSent:
		_, _, err := t.accept(mail.Message{Message: *d.Event.Message, Arguments: mail.AsArguments(d.Event.Payload)})
		return err
	case history.SignalSent:
		err := t.signal(d.Signal())
		if err != nil && (!problem.IsRefusal(err) || problem.ReasonOf(err) == problem.Backlog) {
			return err
		}
		t.AnswerSignal(d, err)
	case history.ChildWorkflowScheduled:
		return t.startChild(d)
	case history.CancelRequested, history.TerminateRequested:
		t.TakeStop(d)
	default:
		if t.Run != nil && t.Run.Status == machine.Failed {
			return t.holdOutcome(d)
		}
		t.TakeOutcome(d)
	}
	return nil
}

func (t *turn) startChild(d *machine.Delivery) (err error) {
	// A parent that is redriven asks again for a child that may be running still.
	if !t.IsChildOf(d.Step) {
		_, err = t.launch(t.StartOf(d))
	}
	if err != nil && !problem.IsRefusal(err) {
		return err
	}
	t.AnswerStart(d, err)
	return nil
}
