package engine

import (
	"maps"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/roster"
	"github.com/reprise-engine/reprise/wasm/history"
)

// identity decides where a new run's code is: in the current deployment of its type, or else
// on workers. The turn's commit fails if a deploy has come in between.
func (t *Turn) identity(s *machine.Start, runID string) (machine.Identity, error) {
	if t.routes == nil {
		read := t.actor.engine.Catalog.CachedRoutes
		if t.request.Fresh {
			read = t.actor.engine.Catalog.ReadRoutes
		}
		var err error
		if t.routes, err = read(t.ctx, t.Machine.Namespace); err != nil {
			return machine.Identity{}, err
		}
	}
	route, deployed := t.routes.Types[s.Type]
	if !deployed {
		return t.placeOnWorkers(s, runID)
	}
	seed := make([]byte, seedBytes)
	t.actor.engine.Random.Fill(seed)
	return machine.Identity{RunID: runID, Seed: seed, Module: route.Module, Deployment: route.Deployment}, nil
}

// placeOnWorkers pins a run to the code of the promoted build, or else of the live worker that registered last.
func (t *Turn) placeOnWorkers(s *machine.Start, runID string) (machine.Identity, error) {
	id, all := machine.Identity{RunID: runID, Queue: s.Queue, Pin: history.Pin{Build: s.Build}}, t.actor.engine.Roster
	workers, err := all.Live(t.ctx, t.Machine.Namespace, t.Machine.Now())
	if err != nil {
		return id, err
	}
	workers = slices.DeleteFunc(slices.Clone(workers), func(w *roster.Worker) bool {
		return !slices.Contains(w.Workflows, s.Type) || (s.Queue != "" && s.Queue != w.Queue) || (s.Build != "" && s.Build != w.Build)
	})
	w, err := all.Choose(t.ctx, t.Machine.Namespace, workers)
	if w == nil && s.Build != "" && len(workers) > 0 {
		// A start that names a build gets it, even if that is draining.
		w = workers[0]
	}
	if w != nil {
		id.Queue, id.Pin, id.Contract = w.Queue, history.Pin{Build: w.Build, Fingerprint: w.Fingerprints[s.Type]}, w.Contracts[s.Type]
	}
	if err != nil || id.Queue != "" {
		return id, err
	}
	listed, err := all.LastQueues(t.ctx, t.Machine.Namespace)
	if id.Queue = listed[s.Type]; err != nil || id.Queue != "" {
		return id, err
	}
	if !t.request.Fresh {
		return id, errRedo
	}
	types := slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(listed)), maps.Keys(t.routes.Types)))))
	const remedy = "deploy its module with reprise deploy, or name the queue of its workers with --queue"
	if len(types) == 0 {
		return id, problem.New(problem.UnknownWorkflowType, "there is no workflow type %q, since nothing is deployed: %s", s.Type, remedy)
	}
	return id, problem.New(problem.UnknownWorkflowType, "there is no workflow type %q: %s, or start one of %q", s.Type, remedy, types)
}
