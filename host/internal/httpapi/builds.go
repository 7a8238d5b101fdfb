package httpapi

import (
	"cmp"
	"maps"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/roster"
)

const maxDrainingBuilds = 1000

func listBuilds(c *call) (reply, error) {
	if err := c.engine.Limits.CheckName("task_queue", c.name); err != nil {
		return reply{}, err
	}
	workers, workersErr := c.node.Workers.List(c.Context(), c.Namespace)
	rollout, err := c.engine.Roster.Rollout(c.Context(), c.Namespace, c.name)
	if err = cmp.Or(err, workersErr); err != nil {
		return reply{}, err
	}
	byBuild := map[string][]*roster.Worker{}
	for build := range rollout.Draining {
		byBuild[build] = nil
	}
	for _, w := range workers {
		if w.Queue == c.name {
			byBuild[w.Build] = append(byBuild[w.Build], w)
		}
	}
	views := []object{}
	for _, build := range slices.Sorted(maps.Keys(byBuild)) {
		views = append(views, c.buildView(&rollout, build, byBuild[build]))
	}
	return ok(object{"namespace": c.Namespace, "task_queue": c.name, "stale_after_seconds": roster.StaleAfter.Seconds(), "build_ids": views})
}

func (c *call) buildView(rollout *roster.Rollout, build string, workers []*roster.Worker) object {
	var live int
	var firstSeen, lastSeen int64
	runtimes, versions := map[string]bool{}, map[string]bool{}
	for _, w := range workers {
		if runtimes[w.Runtime], versions[w.SDKVersion] = true, true; w.LiveAt(c.now()) {
			live++
		}
		firstSeen, lastSeen = min(cmp.Or(firstSeen, w.RegisteredAt), w.RegisteredAt), max(lastSeen, w.SeenAt)
	}
	delete(versions, "")
	view := c.rolloutView(rollout, build)
	maps.Copy(view, object{
		"rollout_status": "active", "active_worker_count": live, "draining_worker_count": 0, "stale_worker_count": len(workers) - live,
		"total_worker_count": len(workers), "runtimes": orEmpty(slices.Sorted(maps.Keys(runtimes))), "sdk_versions": orEmpty(slices.Sorted(maps.Keys(versions))),
		"first_seen_at": timestamp(firstSeen), "last_heartbeat_at": timestamp(lastSeen),
	})
	if rollout.Draining[build] != 0 {
		view["rollout_status"], view["active_worker_count"], view["draining_worker_count"] = "draining", 0, live
	} else if live == 0 {
		view["rollout_status"] = "stale_only"
	}
	return view
}

func (c *call) rolloutView(rollout *roster.Rollout, build string) object {
	view := object{
		"namespace": c.Namespace, "task_queue": c.name, "build_id": optional(build), "drain_intent": "active",
		"drained_at": timestamp(rollout.Draining[build]), "promoted_at": nil, "new_start_selected": rollout.IsPromoted(build),
	}
	if rollout.Draining[build] != 0 {
		view["drain_intent"] = "draining"
	} else if rollout.IsPromoted(build) {
		view["promoted_at"] = timestamp(rollout.PromotedAt)
	}
	return view
}

func editRollout(edit func(rollout *roster.Rollout, build string, now int64)) func(*call) (reply, error) {
	return func(c *call) (reply, error) {
		var body struct {
			Build name `json:"build_id"`
		}
		l := c.engine.Limits
		if err := cmp.Or(l.CheckName("task_queue", c.name), c.readJSON(&body), l.CheckOptionalName("build_id", string(body.Build))); err != nil {
			return reply{}, err
		}
		rollout, err := c.engine.Roster.EditRollout(c.Context(), c.Namespace, c.name, func(rollout *roster.Rollout) error {
			if edit(rollout, string(body.Build), c.now()); len(rollout.Draining) > maxDrainingBuilds {
				return problem.Field("build_id", "is one too many: %d may be draining, so resume those that are gone", maxDrainingBuilds)
			}
			return nil
		})
		if err != nil {
			return reply{}, err
		}
		return ok(c.rolloutView(&rollout, string(body.Build)))
	}
}

func drainBuild(rollout *roster.Rollout, build string, now int64) {
	if rollout.Draining[build] = cmp.Or(rollout.Draining[build], now); rollout.IsPromoted(build) {
		rollout.PromotedAt = 0
	}
}

func resumeBuild(rollout *roster.Rollout, build string, _ int64) { delete(rollout.Draining, build) }

func promoteBuild(rollout *roster.Rollout, build string, now int64) {
	delete(rollout.Draining, build)
	rollout.Promoted, rollout.PromotedAt = build, now
}
