package tasks

import (
	"context"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/notify"
	"github.com/reprise-engine/reprise/host/internal/rows"
)

// fullInboxPause is how long a lane waits for room in its target's inbox.
const fullInboxPause = 2 * notify.Recheck

func lastInEachLane(effects []machine.TaskEffect) (last map[string]int64) {
	for i := range effects {
		if t := &effects[i].Task; t.Delivery != nil {
			if last == nil {
				last = map[string]int64{}
			}
			lane := rows.Lane(t)
			last[lane] = max(last[lane], t.Delivery.Position)
		}
	}
	return last
}

// PlaceInLane parks all but the last of a change's deliveries in a lane. That
// one takes the others along, so a turn's thousand sends need one claim.
func PlaceInLane(p *Plan, t *rows.Task) bool {
	if t.Delivery == nil || p.lastInLane[rows.Lane(&t.Task)] == t.Delivery.Position {
		return false
	}
	t.Queue = rows.ParkedQueue
	p.Put(t)
	return true
}

// drainLane hands a lane's deliveries to their target, oldest first, up to the job's own.
func drainLane(ctx context.Context, j *Job) error {
	r, progress := j.runner, engine.LaneUnfinished
	for progress == engine.LaneUnfinished {
		err := j.runner.Submit(ctx, &j.Task, engine.Needs{Code: true}, func(t *engine.Turn) (err error) {
			progress, err = t.TakeDeliveries(rows.Lane(&j.Task.Task), j.Delivery.Position)
			return err
		})
		if err != nil || progress == engine.LaneDone {
			return err
		}
	}
	row, err := r.store.Task(ctx, j.Ref())
	if err == nil && row != nil {
		row.Lease, row.DueAt = 0, r.engine.Now()+fullInboxPause.Microseconds()
		_, err = r.store.ApplyOne(ctx, row.Change())
	}
	return err
}
