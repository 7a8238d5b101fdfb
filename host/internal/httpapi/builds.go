package httpapi

import (
	"cmp"
	"maps"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/roster"
	"github.com/reprise-engine/reprise/sdk/api"
)

const maxDrainingBuilds = 1000

func listBuilds(c *call) (*api.BuildList, error) {
	if err := c.Engine.Limits.CheckName("task_queue", c.Name); err != nil {
		return nil, err
	}
	workers, workersErr := c.Node.Workers.List(c.Context(), c.Namespace)
	rollout, err := c.Engine.Roster.Rollout(c.Context(), c.Namespace, c.Name)
	if err = cmp.Or(err, workersErr); err != nil {
		return nil, err
	}
	byBuild := map[string][]*roster.Worker{}
	for build := range rollout.Draining {
		byBuild[build] = nil
	}
	for _, w := range workers {
		if w.Queue == c.Name {
			byBuild[w.Build] = append(byBuild[w.Build], w)
		}
	}
	list := &api.BuildList{Namespace: c.Namespace, Queue: c.Name, StaleAfter: roster.StaleAfter.Seconds()}
	for _, build := range slices.Sorted(maps.Keys(byBuild)) {
		list.Builds = append(list.Builds, buildView(c, &rollout, build, byBuild[build]))
	}
	return list, nil
}

func buildView(c *call, rollout *roster.Rollout, build string, workers []*roster.Worker) api.Build {
	b := api.Build{Rollout: rolloutView(c, rollout, build), Status: "active", Total: len(workers)}
	var firstSeen, lastSeen int64
	runtimes, versions := map[string]bool{}, map[string]bool{}
	for _, w := range workers {
		if w.LiveAt(c.Now()) {
			b.Active++
		}
		runtimes[w.Runtime], versions[w.SDKVersion] = true, true
		firstSeen, lastSeen = min(cmp.Or(firstSeen, w.RegisteredAt), w.RegisteredAt), max(lastSeen, w.SeenAt)
	}
	delete(versions, "")
	b.Runtimes, b.SDKVersions = slices.Sorted(maps.Keys(runtimes)), slices.Sorted(maps.Keys(versions))
	b.Stale, b.FirstSeenAt, b.LastHeartbeatAt = b.Total-b.Active, httpcall.Time(firstSeen), httpcall.Time(lastSeen)
	if rollout.Draining[build] != 0 {
		b.Status, b.Active, b.Draining = "draining", 0, b.Active
	} else if b.Active == 0 {
		b.Status = "stale_only"
	}
	return b
}

func rolloutView(c *call, rollout *roster.Rollout, build string) api.Rollout {
	view := api.Rollout{
		Namespace: c.Namespace, Queue: c.Name, Build: build, Intent: "active",
		DrainedAt: httpcall.Time(rollout.Draining[build]), Selected: rollout.IsPromoted(build),
	}
	if rollout.Draining[build] != 0 {
		view.Intent = "draining"
	} else if view.Selected {
		view.PromotedAt = httpcall.Time(rollout.PromotedAt)
	}
	return view
}

func editRollout(edit func(*roster.Rollout, string, int64)) func(*call, *api.BuildRequest) (*api.Rollout, error) {
	return func(c *call, body *api.BuildRequest) (*api.Rollout, error) {
		l, build := c.Engine.Limits, string(body.Build)
		if err := cmp.Or(l.CheckName("task_queue", c.Name), l.CheckOptionalName("build_id", build)); err != nil {
			return nil, err
		}
		rollout, err := c.Engine.Roster.EditRollout(c.Context(), c.Namespace, c.Name, func(r *roster.Rollout) error {
			edit(r, build, c.Now())
			if len(r.Draining) > maxDrainingBuilds {
				return problem.Field("build_id",
					"is one too many: %d may be draining, so resume those that are gone", maxDrainingBuilds)
			}
			return nil
		})
		return new(rolloutView(c, &rollout, build)), err
	}
}

func drainBuild(rollout *roster.Rollout, build string, now int64) {
	rollout.Draining[build] = cmp.Or(rollout.Draining[build], now)
	if rollout.IsPromoted(build) {
		rollout.PromotedAt = 0
	}
}

func resumeBuild(rollout *roster.Rollout, build string, _ int64) { delete(rollout.Draining, build) }

func promoteBuild(rollout *roster.Rollout, build string, now int64) {
	delete(rollout.Draining, build)
	rollout.Promoted, rollout.PromotedAt = build, now
}
