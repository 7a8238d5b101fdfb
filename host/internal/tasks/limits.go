package tasks

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/notify"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/recent"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

const maxLimit, maxLimitedActivities = 1000, 200

var limitsKey = store.RecordKey{Kind: rows.KindLimits, Key: "current"}

// activityLimits are a namespace's, by activity.
type activityLimits map[string]activityLimit

type activityLimit struct {
	// Most is zero once the limit has been lifted, until its queue is empty.
	Most  int64 `json:"most"`
	SetAt int64 `json:"set_at"`
}

func (l activityLimit) slots() int64 { return cmp.Or(l.Most, maxLimit) }

func (l *Limiter) edit(ctx context.Context, namespace string, edit func(activityLimits) error) error {
	defer l.wakeup.Send()
	defer l.all.Forget()
	defer l.byNamespace.Forget()
	for {
		stored, version, err := rows.Load[activityLimits](ctx, l.store, namespace, limitsKey)
		if rows.UnlessDamaged(err) != nil {
			return err
		}
		limits := activityLimits{}
		maps.Copy(limits, stored)
		if err := edit(limits); err != nil {
			return err
		}
		write := rows.PutJSON(limitsKey, version, limits)
		// A record that is due is found without knowing its namespace.
		write.DueAt = min(int64(len(limits)), 1)
		if written, err := l.store.Write(ctx, namespace, write); written || err != nil {
			return err
		}
	}
}

// Set limits an activity. Zero lifts its limit.
func (l *Limiter) Set(ctx context.Context, namespace, activity string, most int64) error {
	if most < 0 || most > maxLimit {
		return problem.Field("max_concurrent", "is %d: it must be from 1 to %d", most, maxLimit)
	}
	err := l.edit(ctx, namespace, func(limits activityLimits) error {
		if most == 0 && limits[activity].Most == 0 {
			return problem.New(problem.LimitNotFound, "the activity %q has no limit", activity)
		}
		limits[activity] = activityLimit{most, l.runner.engine.Now()}
		if len(limits) > maxLimitedActivities {
			return problem.Field("activity", "is one too many: %d may have a limit", maxLimitedActivities)
		}
		return nil
	})
	if err != nil || most == 0 {
		return err
	}
	// The second pass finds what other hosts queued before they knew.
	if err := l.requeue(ctx, namespace, activity); err != nil || !notify.Sleep(ctx, recent.Lifetime) {
		return cmp.Or(err, context.Cause(ctx))
	}
	return l.requeue(ctx, namespace, activity)
}

// requeue puts under the limit the attempts that were queued before it, and have not begun.
func (l *Limiter) requeue(ctx context.Context, namespace, activity string) error {
	defer l.wakeup.Send()
	queue := rows.LimitQueue(namespace, activity)
	for page, err := range store.Pages(ctx, l.store.Tasks, store.TaskQuery{Namespace: namespace}) {
		if err != nil {
			return err
		}
		var queued []rows.Task
		for _, row := range page {
			t, err := rows.DecodeTask(row)
			begun := t.Slot != 0 || t.Lease != 0 || t.IsWithWorker() || t.Stop
			if err == nil && t.Kind == machine.RunActivity && t.Attempt.Name == activity && t.Queue != queue && !begun {
				queued = append(queued, t)
			}
		}
		if _, err := l.store.EditTasks(ctx, queued, func(t *rows.Task) { t.Queue = queue }); err != nil {
			return err
		}
	}
	return nil
}

// Limit is an activity's limit, with the attempts that have a slot and those that wait for one.
type Limit struct {
	Activity                string
	Most, Admitted, Waiting int64
}

// List returns a namespace's limits, by activity.
func (l *Limiter) List(ctx context.Context, namespace string) (list []Limit, err error) {
	limits, _, err := rows.Load[activityLimits](ctx, l.store, namespace, limitsKey)
	for _, activity := range slices.Sorted(maps.Keys(limits)) {
		limit, queue := Limit{Activity: activity, Most: limits[activity].Most}, rows.LimitQueue(namespace, activity)
		if limit.Most == 0 {
			continue
		}
		if limit.Admitted, err = l.store.CountTasks(ctx, store.TaskQuery{Namespace: namespace, Lane: queue}); err != nil {
			return nil, err
		}
		waiting := store.TaskQuery{Queues: []string{queue}, DueBy: l.runner.engine.Now()}
		if limit.Waiting, err = l.store.CountTasks(ctx, waiting); err != nil {
			return nil, err
		}
		list = append(list, limit)
	}
	return list, err
}
