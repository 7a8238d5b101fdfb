package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/recent"
	"github.com/reprise-engine/reprise/host/internal/storage"
	"github.com/reprise-engine/reprise/plugins/store"
)

const maxActivityLimit, maxLimitedActivities = 1000, 200

var activityLimitsKey = store.RecordKey{Kind: "activity_limits", Key: "current"}

// activityLimits are a namespace's, by activity.
type activityLimits map[string]activityLimit

type activityLimit struct {
	// Most is zero once the limit has been lifted, until its gate is empty.
	Most  int64 `json:"most"`
	SetAt int64 `json:"set_at"`
}

func (l activityLimit) slots() int64 { return cmp.Or(l.Most, maxActivityLimit) }

func (e *Engine) editLimits(ctx context.Context, namespace string, edit func(activityLimits) error) error {
	defer signal(e.gates.nudged)
	defer e.gates.all.Forget()
	defer e.gates.limits.Forget()
	for {
		stored, version, err := storage.Load[activityLimits](ctx, e.Storage, namespace, activityLimitsKey)
		limits := activityLimits{}
		if maps.Copy(limits, stored); err == nil {
			err = edit(limits)
		}
		if err != nil {
			return err
		}
		write := storage.PutJSON(activityLimitsKey, version, limits)
		// A record that is due is found without knowing its namespace.
		write.DueAt = min(int64(len(limits)), 1)
		if written, err := e.Storage.Write(ctx, namespace, write); written || err != nil {
			return err
		}
	}
}

// LimitActivity bounds the attempts of an activity that run at once, on all hosts and workers. Zero lifts the limit.
func (e *Engine) LimitActivity(ctx context.Context, namespace, activity string, most int64) error {
	if most < 0 || most > maxActivityLimit {
		return problem.Field("max_concurrent", "is %d: it must be from 1 to %d", most, maxActivityLimit)
	}
	err := e.editLimits(ctx, namespace, func(limits activityLimits) error {
		if most == 0 && limits[activity].Most == 0 {
			return problem.New(problem.LimitNotFound, "the activity %q has no limit", activity)
		}
		if limits[activity] = (activityLimit{most, e.now()}); len(limits) > maxLimitedActivities {
			return problem.Field("activity", "is one too many: %d may have a limit", maxLimitedActivities)
		}
		return nil
	})
	if err != nil || most == 0 {
		return err
	}
	// The second pass finds what other hosts queued before they knew.
	if err := e.sendToGate(ctx, namespace, activity); err != nil || !sleep(ctx, recent.Lifetime) {
		return cmp.Or(err, context.Cause(ctx))
	}
	return e.sendToGate(ctx, namespace, activity)
}

// sendToGate moves the attempts that were queued before the limit, and have not begun.
func (e *Engine) sendToGate(ctx context.Context, namespace, activity string) error {
	defer signal(e.gates.nudged)
	for query := (store.TaskQuery{Namespace: namespace}); ; {
		rows, err := e.Storage.Tasks(ctx, query)
		if err != nil || len(rows) == 0 {
			return err
		}
		var queued []task
		for _, row := range rows {
			t, err := decodeTask(row)
			if err == nil && t.Kind == machine.RunActivity && t.Attempt.Name == activity && t.queue != t.gate() && t.Slot == 0 && t.Lease == 0 && !t.isHeld() && !t.Stop {
				queued = append(queued, t)
			}
		}
		if _, err := e.rewrite(ctx, queued, func(t *task) { t.queue = t.gate() }); err != nil {
			return err
		}
		query.After = rows[len(rows)-1].TaskKey
	}
}

// ActivityLimit is a limit, with the attempts that hold a slot and those that wait for one.
type ActivityLimit struct {
	Activity                string
	Most, Admitted, Waiting int64
}

// ActivityLimits lists a namespace's, by activity.
func (e *Engine) ActivityLimits(ctx context.Context, namespace string) (list []ActivityLimit, err error) {
	limits, _, err := storage.Load[activityLimits](ctx, e.Storage, namespace, activityLimitsKey)
	for _, activity := range slices.Sorted(maps.Keys(limits)) {
		l, gate := ActivityLimit{Activity: activity, Most: limits[activity].Most}, gateOf(namespace, activity)
		if l.Most == 0 {
			continue
		}
		if l.Admitted, err = e.Storage.CountTasks(ctx, store.TaskQuery{Namespace: namespace, Lane: gate}); err != nil {
			return nil, err
		}
		if l.Waiting, err = e.Storage.CountTasks(ctx, store.TaskQuery{Queues: []string{gate}, DueBy: e.now()}); err != nil {
			return nil, err
		}
		list = append(list, l)
	}
	return list, err
}
