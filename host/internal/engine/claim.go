package engine

import (
	"context"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/storage"
	"github.com/reprise-engine/reprise/plugins/store"
)

// lookPage is how many tasks a poll reads, beside those that others of this host are claiming.
const lookPage = 4

// look claims a task that is due, if there is one.
func (p *poller) look(ctx context.Context) (PollStatus, error) {
	d := p.engine.dispatcher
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
	d := p.engine.dispatcher
	if t, found := p.engine.takeAhead(ctx, queues); found {
		if status, err := p.claim(ctx, t); status != "" || err != nil {
			return status, err
		}
		// Another host is at work on the same tasks.
		d.ahead.note(queues, false, p.engine.now())
	}
	for {
		due, more, err := p.engine.readDue(ctx, queues, lookPage)
		if err != nil {
			return "", err
		}
		if more && p.Plane == machine.RunActivity {
			d.ahead.note(queues, true, p.engine.now())
		}
		tried := false
		for _, t := range due {
			if !d.reserve(t.reservation()) {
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
func (p *poller) claim(ctx context.Context, t task) (status PollStatus, err error) {
	e, queue, reserved := p.engine, t.queue, t.reservation()
	outcome := store.Outcome(0)
	defer func() {
		e.dispatcher.release(reserved)
		if outcome != store.Applied && outcome != store.TaskConflict {
			// The task is still there, so the wake-up goes on to another poll.
			e.stir(queue)
			e.notices.tellOthers(queue)
		}
	}()
	if ctx.Err() != nil {
		return pollAbandoned, nil
	}
	if t.Inquiry != nil && t.Inquiry.Deadline <= e.now() {
		outcome = store.TaskConflict
		_, err = e.rewrite(ctx, []task{t}, (*task).shelve)
		return "", err
	}
	var workflow machine.Workflow
	if t.Kind == machine.Decide {
		if workflow, _, err = e.readWorkflow(ctx, t.address()); err != nil {
			return "", err
		}
	}
	fence := p.lease(&t, workflow.LastSeq)
	change := t.change()
	change.Fence = fence
	// The claim outlives its caller, so that its outcome is known.
	if outcome, err = e.Storage.ApplyOne(e.ctx, change); err != nil {
		return "", err
	}
	if outcome == store.Applied {
		e.counters.commits.Add(1)
	}
	return p.afterClaim(ctx, &t, outcome)
}

// lease makes t the poll's, and returns the guard under which that must be
// written. lastSeq is the end of the history that a workflow task shows.
func (p *poller) lease(t *task, lastSeq int64) *store.Fence {
	now := p.engine.now()
	t.grant(hold{Worker: p.WorkerID, Incarnation: p.worker.Incarnation, PollKey: p.request.Key, Seen: lastSeq, AskedMS: p.Lease.Milliseconds()}, now)
	fence := &store.Fence{Worker: p.WorkerID, Incarnation: p.worker.Incarnation, Now: now}
	if p.RequestID != "" {
		fence.PollKey = p.request.Key
	}
	return fence
}

func (p *poller) afterClaim(ctx context.Context, t *task, outcome store.Outcome) (PollStatus, error) {
	switch outcome {
	case store.Applied:
		p.granted = t
		p.engine.dispatcher.noteKind(p.worker.Incarnation, slices.Index(p.Kinds, t.Kind), len(p.Kinds))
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
	e := p.engine
	rows, err := e.Storage.Tasks(ctx, store.TaskQuery{Namespace: p.Namespace, Worker: p.WorkerID, PollKey: p.request.Key})
	for _, row := range rows {
		t, err := decodeTask(row)
		switch {
		case err != nil:
			return "", err
		case row.Incarnation != p.worker.Incarnation:
		case t.heldAt(e.now()):
			// The earlier poll takes its claim back if its caller has gone. A new version stops it.
			t.keepHold(e.now())
			if saved, err := e.save(ctx, &t); err != nil {
				return "", err
			} else if !saved {
				return p.findLease(ctx)
			}
			p.granted, p.repeated = &t, true
			return PollLeased, nil
		default:
			// Until that is written down, the store would refuse the request another lease.
			if err := e.review(ctx, t); err != nil {
				return "", err
			}
		}
	}
	return "", err
}

// workerQueue is the store's queue for a route.
func workerQueue(namespace string, r machine.Route) string {
	return workerQueuePrefix + storage.Digest(namespace, string(r.Kind), r.Queue, r.Type, r.Update, r.Build, r.Fingerprint)
}
