package tasks

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/notify"
	"github.com/reprise-engine/reprise/host/internal/recent"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// Limiter bounds the attempts of an activity that run at once, on all hosts and workers.
//
// Such an attempt first waits in a queue that nobody serves. It is admitted by taking a
// numbered slot: its task then stands in the limit's lane at that number, so whatever ends
// or replaces the task frees the slot in the same change. Each slot has a record, whose
// version stops two hosts from giving it out at once.
type Limiter struct {
	runner *Runner
	store  rows.Store
	// byNamespace and all cache the limits.
	byNamespace recent.Cache[activityLimits]
	all         recent.Cache[[]store.Record]
	wakeup      notify.Wakeup
}

func newLimiter(r *Runner) *Limiter {
	return &Limiter{runner: r, store: r.store, wakeup: notify.NewWakeup()}
}

func (l *Limiter) of(ctx context.Context, namespace string) (activityLimits, error) {
	return l.byNamespace.Get(namespace, func() (activityLimits, error) {
		limits, _, err := rows.Load[activityLimits](ctx, l.store, namespace, limitsKey)
		return limits, err
	})
}

// prepare gives a plan its namespace's limits, unless the effects concern no activity.
func (l *Limiter) prepare(ctx context.Context, p *Plan, effects []machine.TaskEffect) (err error) {
	if !slices.ContainsFunc(effects, func(e machine.TaskEffect) bool { return e.Kind == machine.RunActivity }) {
		return nil
	}
	p.limits, err = l.of(ctx, p.Change.Namespace)
	if len(p.limits) > 0 {
		// The change may free a slot, or add an attempt that needs one.
		p.onceApplied(l.wakeup.Send)
	}
	return err
}

// PlaceUnderLimit has an attempt wait for a slot, if its activity has a limit.
func PlaceUnderLimit(p *Plan, t *rows.Task) bool {
	if t.Attempt == nil || p.limits[t.Attempt.Name].Most == 0 {
		return false
	}
	t.Queue = t.LimitQueue()
	p.Put(t)
	return true
}

func (l *Limiter) run(ctx context.Context) {
	for more := true; more; more = l.runner.engine.Pause(ctx, notify.Recheck, l.wakeup) {
		records, err := l.all.Get("", func() ([]store.Record, error) {
			return l.store.Records(ctx, store.RecordQuery{Kind: rows.KindLimits, DueBy: never})
		})
		for _, record := range records {
			limits, decodeErr := rows.Decode[activityLimits](record)
			err = errors.Join(err, decodeErr)
			for activity, limit := range limits {
				err = errors.Join(err, l.admit(ctx, record.Namespace, activity, limit))
			}
		}
		l.runner.engine.LogFailure(ctx, "let in activities that have a limit", err)
	}
}

// admit gives the free slots to the attempts that have waited longest.
func (l *Limiter) admit(ctx context.Context, namespace, activity string, limit activityLimit) error {
	queue := rows.LimitQueue(namespace, activity)
	query := store.TaskQuery{Queues: []string{queue}, DueBy: l.runner.engine.Now(), Limit: int(min(limit.slots(), sweepPage))}
	waiting, err := l.store.Tasks(ctx, query)
	if err != nil || len(waiting) == 0 {
		return errors.Join(err, l.forgetIfLifted(ctx, namespace, activity, limit))
	}
	var free []freeSlot
	if limit.Most > 0 {
		if free, err = l.freeSlots(ctx, namespace, queue, limit.Most); err != nil || len(free) == 0 {
			return err
		}
		waiting = waiting[:min(len(waiting), len(free))]
	}
	tasks, changes := make([]rows.Task, len(waiting)), make([]store.Change, len(waiting))
	for i, row := range waiting {
		t, readable := l.runner.Decode(ctx, row)
		if !readable {
			return nil
		}
		var slot []store.RecordWrite
		if free != nil {
			t.Slot, slot = free[i].number, []store.RecordWrite{rows.Put(slotKey(queue, free[i].number), free[i].version, nil)}
		}
		t.Queue = t.HomeQueue()
		changes[i] = t.Change()
		tasks[i], changes[i].Records = t, slot
	}
	results, err := l.store.Apply(ctx, changes...)
	for i, result := range results {
		if result.OK() {
			l.runner.Queued(&tasks[i])
			l.wakeup.Send()
		}
	}
	return err
}

type freeSlot struct{ number, version int64 }

func slotKey(queue string, number int64) store.RecordKey {
	return store.RecordKey{Kind: rows.KindSlot, Key: fmt.Sprint(queue, "/", number)}
}

// freeSlots reads the versions before the lane, so that a slot which is taken in between fails its guard.
func (l *Limiter) freeSlots(ctx context.Context, namespace, queue string, most int64) (free []freeSlot, err error) {
	records, err := l.store.Records(ctx, store.RecordQuery{Namespace: namespace, Kind: rows.KindSlot, KeyPrefix: queue + "/", Limit: maxLimit})
	if err != nil {
		return nil, err
	}
	admitted, err := l.store.Tasks(ctx, store.TaskQuery{Namespace: namespace, Lane: queue, Limit: maxLimit})
	versions, taken, size := map[string]int64{}, map[int64]bool{}, 0
	for _, record := range records {
		versions[record.Key] = record.Version
	}
	for _, row := range admitted {
		taken[row.Position], size = true, size+len(row.Data)
	}
	if store.MayEndPage(size) {
		// The page may have ended early, so no slot after its last is known to be free.
		most = min(most, admitted[len(admitted)-1].Position)
	}
	// A limit that has been lowered may have attempts in slots above it.
	for number := int64(1); number <= most && int64(len(free)+len(admitted)) < most; number++ {
		if !taken[number] {
			free = append(free, freeSlot{number, versions[slotKey(queue, number).Key]})
		}
	}
	return free, err
}

// forgetIfLifted removes a limit that was lifted long enough ago for every host to know, once its queue is empty.
func (l *Limiter) forgetIfLifted(ctx context.Context, namespace, activity string, limit activityLimit) error {
	if limit.Most > 0 || l.runner.engine.Now()-limit.SetAt < time.Minute.Microseconds() {
		return nil
	}
	waiting, err := l.store.CountTasks(ctx, store.TaskQuery{Queues: []string{rows.LimitQueue(namespace, activity)}})
	if err != nil || waiting > 0 {
		return err
	}
	return l.edit(ctx, namespace, func(limits activityLimits) error {
		if limits[activity] == limit {
			delete(limits, activity)
		}
		return nil
	})
}
