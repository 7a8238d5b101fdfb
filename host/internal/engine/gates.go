package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/recent"
	"github.com/reprise-engine/reprise/host/internal/storage"
	"github.com/reprise-engine/reprise/plugins/store"
)

// An attempt of an activity that has a limit first waits at a gate, which is a
// queue that nobody serves. To be let in is to take a numbered slot. The task
// then stands in the gate's lane, at that number, so whatever ends or replaces
// the attempt frees the slot in the same change. Each slot has a record, whose
// version stops two hosts from giving it out at once.

const kindSlot = "slot"

// gates lets attempts in.
type gates struct {
	limits recent.Cache[activityLimits]
	all    recent.Cache[[]store.Record]
	nudged chan struct{}
}

func gateOf(namespace, activity string) string { return "gate/" + storage.Digest(namespace, activity) }

func (t *task) gate() string { return gateOf(t.namespace, t.Attempt.Name) }

// limitsFor reads the namespace's limits, unless the effects concern no activity.
func (e *Engine) limitsFor(ctx context.Context, namespace string, effects []machine.TaskEffect) (activityLimits, error) {
	for i := range effects {
		if effects[i].Kind == machine.RunActivity {
			return e.gates.limits.Get(namespace, func() (activityLimits, error) {
				limits, _, err := storage.Load[activityLimits](ctx, e.Storage, namespace, activityLimitsKey)
				return limits, err
			})
		}
	}
	return nil, nil
}

func (e *Engine) tendGates(ctx context.Context) {
	for {
		records, err := e.gates.all.Get("", func() ([]store.Record, error) {
			return e.Storage.Records(ctx, store.RecordQuery{Kind: activityLimitsKey.Kind, DueBy: never})
		})
		for _, record := range records {
			limits, decodeErr := storage.Decode[activityLimits](record)
			err = errors.Join(err, decodeErr)
			for activity, limit := range limits {
				err = errors.Join(err, e.letIn(ctx, record.Namespace, activity, limit))
			}
		}
		e.logFailure(ctx, "let in activities that have a limit", err)
		select {
		case <-e.gates.nudged:
		case <-e.Clock.At(e.Clock.Now().Add(sweepEvery)):
		case <-ctx.Done():
			return
		}
	}
}

// letIn gives the gate's free slots to the attempts that have waited longest.
func (e *Engine) letIn(ctx context.Context, namespace, activity string, limit activityLimit) error {
	gate := gateOf(namespace, activity)
	waiting, err := e.Storage.Tasks(ctx, store.TaskQuery{Queues: []string{gate}, DueBy: e.now(), Limit: int(min(limit.slots(), sweepPage))})
	if err != nil || len(waiting) == 0 {
		return errors.Join(err, e.dropGateIfIdle(ctx, namespace, activity, limit))
	}
	var free []freeSlot
	if limit.Most > 0 {
		if free, err = e.freeSlots(ctx, namespace, gate, limit.Most); err != nil {
			return err
		}
		waiting = waiting[:min(len(waiting), len(free))]
	}
	if len(waiting) == 0 {
		return nil
	}
	tasks, changes := make([]task, len(waiting)), make([]store.Change, len(waiting))
	for i, row := range waiting {
		t := &tasks[i]
		if *t, err = decodeTask(row); err != nil {
			return errors.Join(err, e.putOff(ctx, row))
		}
		if t.queue = queueOf(namespace, &t.Task); free == nil {
			changes[i] = t.change()
			continue
		}
		t.Slot = free[i].number
		changes[i] = t.change()
		changes[i].Records = []store.RecordWrite{storage.Put(slotKey(gate, t.Slot), free[i].version, nil)}
	}
	results, err := e.Storage.Apply(ctx, changes...)
	for i, result := range results {
		if result.OK() {
			e.taskQueued(&tasks[i])
			signal(e.gates.nudged)
		}
	}
	return err
}

type freeSlot struct{ number, version int64 }

func slotKey(gate string, number int64) store.RecordKey {
	return store.RecordKey{Kind: kindSlot, Key: fmt.Sprint(gate, "/", number)}
}

// freeSlots reads the versions before the holders, so that a slot which is taken in between fails its guard.
func (e *Engine) freeSlots(ctx context.Context, namespace, gate string, most int64) (free []freeSlot, err error) {
	records, err := e.Storage.Records(ctx, store.RecordQuery{Namespace: namespace, Kind: kindSlot, KeyPrefix: gate + "/", Limit: maxActivityLimit})
	if err != nil {
		return nil, err
	}
	holders, err := e.Storage.Tasks(ctx, store.TaskQuery{Namespace: namespace, Lane: gate, Limit: maxActivityLimit})
	versions, taken, size := map[string]int64{}, map[int64]bool{}, 0
	for _, record := range records {
		versions[record.Key] = record.Version
	}
	for _, holder := range holders {
		taken[holder.Position], size = true, size+len(holder.Data)
	}
	if size >= store.PageBytes {
		// The page may have ended early, so no slot after its last is known to be free.
		most = min(most, holders[len(holders)-1].Position)
	}
	// A limit that has been lowered may have holders above it.
	for number := int64(1); number <= most && int64(len(free)+len(holders)) < most; number++ {
		if !taken[number] {
			free = append(free, freeSlot{number, versions[slotKey(gate, number).Key]})
		}
	}
	return free, err
}

// dropGateIfIdle forgets a limit that was lifted long enough ago for every host to know.
func (e *Engine) dropGateIfIdle(ctx context.Context, namespace, activity string, limit activityLimit) error {
	if limit.Most > 0 || e.now()-limit.SetAt < time.Minute.Microseconds() {
		return nil
	}
	if waiting, err := e.Storage.CountTasks(ctx, store.TaskQuery{Queues: []string{gateOf(namespace, activity)}}); err != nil || waiting > 0 {
		return err
	}
	return e.editLimits(ctx, namespace, func(limits activityLimits) error {
		if limits[activity] == limit {
			delete(limits, activity)
		}
		return nil
	})
}
