package workers

import (
	"context"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/host/internal/tasks"
	"github.com/reprise-engine/reprise/plugins/store"
)

// lookPage is how many tasks a poll reads, beside those that others of this host are claiming.
const lookPage = 4

// look claims a task that is due, if there is one.
func (p *poller) look(ctx context.Context) (PollStatus, error) {
	d := p.service.dispatcher
	first := d.firstKind(p.worker.Incarnation, len(p.queues))
	for i := range p.queues {
		kind := (first + i) % len(p.queues)
		for queues := range slices.Chunk(p.queues[kind], queuesPerRead) {
			if status, err := p.lookIn(ctx, queues); status != "" || err != nil {
				return status, err
			}
		}
	}
	return "", nil
}

func (p *poller) lookIn(ctx context.Context, queues []string) (PollStatus, error) {
	d := p.service.dispatcher
	if t, found := p.service.takeAhead(ctx, queues); found {
		if status, err := p.claim(ctx, t); status != "" || err != nil {
			return status, err
		}
		// Another host is at work on the same tasks.
		d.ahead.note(queues, false, p.service.engine.Now())
	}
	for {
		due, more, err := p.service.readDue(ctx, queues, lookPage)
		if err != nil {
			return "", err
		}
		if more && p.Plane == machine.RunActivity {
			d.ahead.note(queues, true, p.service.engine.Now())
		}
		tried := false
		for _, t := range due {
			if !d.reserve(t.Version) {
				continue
			}
			tried = true
			if status, err := p.claim(ctx, t); status != "" || err != nil {
				return status, err
			}
		}
		if !more || !tried {
			return "", nil
		}
	}
}

// claim tries to lease a task that has been reserved for the poll.
func (p *poller) claim(ctx context.Context, t rows.Task) (status PollStatus, err error) {
	s, queue, reserved := p.service, t.Queue, t.Version
	outcome := store.Outcome(0)
	defer func() {
		s.dispatcher.release(reserved)
		if outcome != store.Applied && outcome != store.TaskConflict {
			// The task is still there, so the wake-up goes on to another poll.
			s.wakeQueue(queue)
			s.engine.Notices.Announce(queue)
		}
	}()
	if ctx.Err() != nil {
		return pollAbandoned, nil
	}
	if t.Call != nil && t.Call.Deadline <= s.engine.Now() {
		outcome = store.TaskConflict
		_, err = s.store.EditTasks(ctx, []rows.Task{t}, park)
		return "", err
	}
	var workflow machine.Workflow
	if t.Kind == machine.Decide {
		if workflow, _, err = s.store.Workflow(ctx, t.Address()); rows.DamageIn(err) != nil {
			// That writes the row again, and the run's next task is for Repair to make.
			outcome = store.TaskConflict
			s.engine.BlockIfDamaged(ctx, t.Address(), err)
			_, err = s.store.EditTasks(ctx, []rows.Task{t}, park)
			return "", err
		} else if err != nil {
			return "", err
		}
	}
	fence := p.lease(&t, workflow.LastSeq)
	change := t.Change()
	change.Fence = fence
	// The claim outlives its caller, so that its outcome is known.
	if outcome, err = s.store.ApplyOne(s.engine.Lifetime(), change); err != nil {
		return "", err
	}
	if outcome == store.Applied {
		s.engine.Metrics.Commits.Add(1)
	}
	return p.afterClaim(ctx, &t, outcome)
}

// lease makes t the poll's, and returns the guard under which that must be
// written. lastSeq is the end of the history that a workflow task shows.
func (p *poller) lease(t *rows.Task, lastSeq int64) *store.Fence {
	now := p.service.engine.Now()
	grantLease(t, rows.WorkerLease{Worker: p.WorkerID, Incarnation: p.worker.Incarnation, PollKey: p.request.Key, Seen: lastSeq, AskedMS: p.Lease.Milliseconds()}, now)
	fence := &store.Fence{Worker: p.WorkerID, Incarnation: p.worker.Incarnation, Now: now}
	if p.RequestID != "" {
		fence.PollKey = p.request.Key
	}
	return fence
}

func (p *poller) afterClaim(ctx context.Context, t *rows.Task, outcome store.Outcome) (PollStatus, error) {
	switch outcome {
	case store.Applied:
		p.granted = t
		p.service.dispatcher.noteKind(p.worker.Incarnation, slices.Index(p.Kinds, t.Kind), len(p.Kinds))
		return PollLeased, nil
	case store.WorkerConflict:
		return PollStale, nil
	case store.PollConflict:
		return p.findLease(ctx)
	default:
		return "", nil
	}
}

// findLease finds the live lease that an earlier poll with the same request ID was granted.
func (p *poller) findLease(ctx context.Context) (PollStatus, error) {
	s := p.service
	leased, err := s.store.Tasks(ctx, store.TaskQuery{Namespace: p.Namespace, Worker: p.WorkerID, PollKey: p.request.Key})
	for _, row := range leased {
		t, err := rows.DecodeTask(row)
		switch {
		case rows.DamageIn(err) != nil:
		case err != nil:
			return "", err
		case row.Incarnation != p.worker.Incarnation:
		case isLeasedAt(&t, s.engine.Now()):
			// The earlier poll takes its claim back if its caller has gone. A new version stops it.
			scheduleReview(&t, s.engine.Now())
			if saved, err := s.save(ctx, &t); err != nil {
				return "", err
			} else if !saved {
				return p.findLease(ctx)
			}
			p.granted, p.repeated = &t, true
			return PollLeased, nil
		default:
			// Until that is written down, the store would refuse the request another lease.
			if err := s.review(ctx, t); err != nil {
				return "", err
			}
		}
	}
	return "", err
}

// PlaceWithPoll is a tasks.Placer. It writes a task as already leased to a poll that waits on this
// host, which saves it a commit. A change has one fence, and so at most one such task.
func (s *Service) PlaceWithPoll(plan *tasks.Plan, t *rows.Task) bool {
	if t.Route == nil || plan.Change.Fence != nil || t.DueAt > s.engine.Now() {
		return false
	}
	w := s.dispatcher.waitList.take(t.Queue)
	if w == nil {
		return false
	}
	plan.Change.Fence = w.poll.lease(t, plan.LastSeq)
	plan.Put(t)
	plan.Then(func(outcome store.Outcome) { w.offers <- offer{task: *t, written: true, outcome: outcome} })
	return true
}
