package tasks

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/planted"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// A Placer adds a new task to a plan, or reports that the task is not for it.
type Placer func(*Plan, *rows.Task) (placed bool)

// Plan is a change whose tasks are being placed, with what follows once its outcome is known.
type Plan struct {
	Change *store.Change
	// LastSeq is the last event of the change's run.
	LastSeq int64

	limits activityLimits
	// lastInLane has the position of each lane's last delivery in the change.
	lastInLane map[string]int64
	// recorded has the workers' queues and the backlogs whose records the change stores.
	recorded []string
	then     []func(store.Outcome)
}

// Put adds a task to the change.
func (p *Plan) Put(t *rows.Task) { p.Change.Tasks = append(p.Change.Tasks, t.Put()) }

// Then has do called with the change's outcome, which is zero if it is not known.
func (p *Plan) Then(do func(store.Outcome)) { p.then = append(p.then, do) }

func (p *Plan) onceApplied(do func()) {
	p.Then(func(outcome store.Outcome) {
		if outcome == store.Applied {
			do()
		}
	})
}

// Finish must be called once with the change's outcome.
func (p *Plan) Finish(outcome store.Outcome) {
	for _, do := range p.then {
		do(outcome)
	}
}

// Place implements engine.Placer.
func (r *Runner) Place(ctx context.Context, change *store.Change, effects []machine.TaskEffect, lastSeq int64) (func(store.Outcome), error) {
	p := &Plan{Change: change, LastSeq: lastSeq, lastInLane: lastInEachLane(effects)}
	if err := r.Limiter.prepare(ctx, p, effects); err != nil {
		return nil, err
	}
	for _, effect := range effects {
		// The workflow's version guards these writes, whatever claims have done to the rows.
		t := &rows.Task{Task: effect.Task, Namespace: change.Namespace, Version: store.Any}
		if replaced := r.leases.find(t.Ref()); replaced != nil {
			p.onceApplied(func() { r.leases.end(replaced) })
		}
		if effect.Remove {
			change.Tasks = append(change.Tasks, rows.RemoveTask(effect.TaskKey))
			continue
		}
		r.storeRoute(p, t)
		r.Add(p, t)
	}
	return p.Finish, nil
}

// Add gives a task to the first placer that takes it, or else leaves it in its queue.
func (r *Runner) Add(p *Plan, t *rows.Task) {
	t.Queue = t.HomeQueue()
	for _, place := range r.Placers {
		if place(p, t) {
			return
		}
	}
	t.KeepInput()
	p.Put(t)
	p.onceApplied(func() { r.Queued(t) })
}

// storeRoute records what a workers' queue is for, so that its backlog can be listed.
func (r *Runner) storeRoute(p *Plan, t *rows.Task) {
	if t.Route == nil {
		return
	}
	queue := t.HomeQueue()
	if _, stored := r.routesStored.Find(queue); stored || slices.Contains(p.recorded, queue) {
		return
	}
	route, _ := json.Marshal(t.Route) // It holds only text.
	p.Change.Records = append(p.Change.Records, rows.Put(store.RecordKey{Kind: rows.KindWorkerRoute, Key: queue}, store.Any, route))
	p.recorded = append(p.recorded, queue)
	p.onceApplied(func() { r.routesStored.Put(queue, true) })
}

// PlaceInSlot writes a task that is due as already leased to this host, which saves it a commit, or else to a backlog.
func (r *Runner) PlaceInSlot(p *Plan, t *rows.Task) bool {
	pool := r.pools[t.Queue]
	if pool == nil || t.DueAt > r.engine.Now() || !r.leases.isOpen() {
		return false
	}
	slot, refusal := pool.poolFor(t).admit(t)
	if slot == nil {
		r.placeInBacklog(p, t, refusal)
		return true
	}
	r.markLeased(t, pool)
	p.Put(t)
	if planted.On(planted.ActivityBeforeCommit) {
		r.start(*t, slot)
		return true
	}
	r.leases.expect(t.Lease)
	p.Then(func(outcome store.Outcome) {
		if outcome == store.Applied {
			r.start(*t, slot)
		} else {
			slot.release()
		}
		r.leases.unexpect(t.Lease)
	})
	return true
}
