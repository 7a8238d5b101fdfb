package engine

import (
	"slices"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/plugins/store"
)

// taskPlan is what this host does about a change's tasks once it is committed.
type taskPlan struct {
	engine *Engine
	// replaced is this host's work on tasks that the change rewrites or removes.
	replaced []*lease
	// leased are written as claimed by this host, which holds a slot for each.
	leased []task
	queued []task
	// handed is written as leased to the poll in seat. A change has one fence, and so at most one such task.
	handed task
	seat   *seat
	// announced are the queues whose routes the change records.
	announced []string
	// passesGates means that the change may free a slot, or want one.
	passesGates bool
}

// planTasks adds the tasks to the change. One that is due, and that this host
// has a slot or a waiting poll for, is written already leased, which saves it a
// commit. lastSeq is the current run's last event. The caller must call finish.
func (e *Engine) planTasks(change *store.Change, effects []machine.TaskEffect, lastSeq int64, limits activityLimits) *taskPlan {
	plan := &taskPlan{engine: e, passesGates: len(limits) > 0}
	now, lastOfLane := e.now(), lastOfEachLane(effects)
	for _, effect := range effects {
		if l := e.leases.find(taskRef{change.Namespace, effect.TaskKey}); l != nil {
			plan.replaced = append(plan.replaced, l)
		}
		if effect.Remove {
			change.Tasks = append(change.Tasks, removal(effect.TaskKey))
			continue
		}
		// The workflow's version guards these writes, whatever claims have done to the rows.
		t := task{Task: effect.Task, namespace: change.Namespace, queue: queueOf(change.Namespace, &effect.Task), version: store.Any}
		if t.Route != nil {
			plan.announce(change, &t)
		}
		if t.Attempt != nil && limits[t.Attempt.Name].Most > 0 {
			t.queue = t.gate()
			change.Tasks = append(change.Tasks, t.put())
		} else if t.Route != nil {
			plan.addForWorkers(change, t, lastSeq)
		} else if t.Delivery != nil && lastOfLane[laneOf(&t.Task)] != t.Delivery.Position {
			t.queue = parkedQueue
			change.Tasks = append(change.Tasks, t.put())
		} else if pool := e.pools[t.queue]; pool != nil && t.DueAt <= now && e.leases.isOpen() && pool.tryAcquire() {
			e.markLeased(&t)
			e.leases.promise(t.Lease)
			change.Tasks = append(change.Tasks, t.put())
			plan.leased = append(plan.leased, t)
		} else {
			t.keepInput()
			change.Tasks = append(change.Tasks, t.put())
			plan.queued = append(plan.queued, t)
		}
	}
	return plan
}

func (p *taskPlan) announce(change *store.Change, t *task) {
	if _, known := p.engine.dispatcher.announced.Find(t.queue); !known && !slices.Contains(p.announced, t.queue) {
		change.Records, p.announced = append(change.Records, routeRecord(t)), append(p.announced, t.queue)
	}
}

func (p *taskPlan) addForWorkers(change *store.Change, t task, lastSeq int64) {
	if e := p.engine; p.seat == nil && t.DueAt <= e.now() {
		if p.seat = e.dispatcher.lobby.Take(t.queue); p.seat != nil {
			change.Fence = p.seat.Poll.lease(&t, lastSeq)
			change.Tasks = append(change.Tasks, t.put())
			p.handed = t
			return
		}
	}
	t.keepInput()
	change.Tasks = append(change.Tasks, t.put())
	p.queued = append(p.queued, t)
}

// finish starts the tasks, or if the change was not applied, gives back what was
// held for them. The outcome is zero if it is not known.
func (p *taskPlan) finish(outcome store.Outcome) {
	e := p.engine
	if p.seat != nil {
		p.seat.Offers <- offer{task: p.handed, written: true, outcome: outcome}
	}
	if outcome != store.Applied {
		for _, t := range p.leased {
			e.leases.dropPromise(t.Lease)
			e.pools[t.queue].release()
		}
		return
	}
	if p.passesGates {
		signal(e.gates.nudged)
	}
	for _, l := range p.replaced {
		e.leases.end(l)
	}
	for _, t := range p.leased {
		e.startTask(t)
		e.leases.dropPromise(t.Lease)
	}
	for _, t := range p.queued {
		e.taskQueued(&t)
	}
	for _, queue := range p.announced {
		e.dispatcher.announced.Put(queue, true)
	}
}
