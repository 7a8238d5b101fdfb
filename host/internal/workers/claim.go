package workers

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/host/internal/tasks"
	"github.com/reprise-engine/reprise/plugins/store"
)

// lookPage is the least that a poll reads, beside the tasks that others of this host are claiming.
const lookPage = 4

// look claims tasks that are due, if there are any.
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
	// A poll that has room for many reads ahead for itself.
	readsAhead := p.Room == 1 && p.Plane == machine.RunActivity
	if readsAhead {
		if t, found := p.service.takeAhead(ctx, queues); found {
			if status, err := p.claim(ctx, t); status != "" || err != nil {
				return status, err
			}
			// Another host is at work on the same tasks.
			d.ahead.note(queues, false, p.service.engine.Now())
		}
	}
	for {
		due, more, err := p.service.readDue(ctx, queues, max(lookPage, p.Room))
		if err != nil {
			return "", err
		}
		if more && readsAhead {
			d.ahead.note(queues, true, p.service.engine.Now())
		}
		tried := false
		for len(due) > 0 {
			var reserved []rows.Task
			for left := p.room(); len(due) > 0 && !left.isFull(); due = due[1:] {
				if d.reserve(due[0].Version) {
					reserved, tried = append(reserved, due[0]), true
					left.use(&due[0])
				}
			}
			if status, err := p.claim(ctx, reserved...); status != "" || err != nil {
				return status, err
			}
		}
		if !more || !tried {
			return "", nil
		}
	}
}

// claim tries to lease tasks that have been reserved for the poll.
func (p *poller) claim(ctx context.Context, reserved ...rows.Task) (PollStatus, error) {
	offers := make([]offer, len(reserved))
	for i := range reserved {
		offers[i].task = reserved[i]
	}
	return p.take(ctx, offers)
}

// take writes the leases that the offers lack, and returns what they come to together.
func (p *poller) take(ctx context.Context, offers []offer) (PollStatus, error) {
	err := p.writeLeases(ctx, offers)
	stale, mayHaveOthers := false, false
	for i := range offers {
		switch o := &offers[i]; o.outcome {
		case store.Applied:
			p.claimed = append(p.claimed, &o.task)
			p.service.dispatcher.noteKind(p.worker.Incarnation, slices.Index(p.Kinds, o.task.Kind), len(p.Kinds))
		case store.WorkerConflict:
			stale = true
		case store.PollConflict:
			mayHaveOthers = true
		default:
			mayHaveOthers = mayHaveOthers || (o.written && o.outcome == 0)
		}
	}
	switch {
	case err != nil:
		return "", err
	case stale:
		return PollStale, nil
	case mayHaveOthers:
		return p.findLeases(ctx)
	case len(p.claimed) > 0:
		p.granted = p.claimed
		return PollLeased, nil
	case ctx.Err() != nil:
		return pollAbandoned, nil
	}
	return "", nil
}

// writeLeases gives each reserved task a change of its own, so that one which is gone costs the others nothing.
func (p *poller) writeLeases(ctx context.Context, offers []offer) (err error) {
	s := p.service
	var claiming []*offer
	var changes []store.Change
	for i := range offers {
		o := &offers[i]
		if o.written {
			continue
		}
		defer s.release(o, o.task.Queue, o.task.Version)
		if ctx.Err() != nil || err != nil {
			continue
		}
		var lastSeq int64
		if lastSeq, err = s.checkClaim(ctx, o); err == nil && o.outcome == 0 {
			fence := p.newFence()
			p.lease(&o.task, fence, lastSeq)
			claiming, changes = append(claiming, o), append(changes, o.task.Change())
			changes[len(changes)-1].Fence = fence
		}
	}
	if err != nil || len(changes) == 0 {
		return err
	}
	// The claims outlive their caller, so that their outcomes are known.
	results, err := s.store.Apply(s.engine.Lifetime(), changes...)
	for i, result := range results {
		outcome, rejected := rows.OutcomeOf(result)
		claiming[i].outcome, err = outcome, errors.Join(err, rejected)
		if outcome == store.Applied {
			s.engine.Metrics.Commits.Add(1)
		}
	}
	return err
}

// release ends the reservation of an offer's task, which had this queue and version.
func (s *Service) release(o *offer, queue string, version int64) {
	s.dispatcher.release(version)
	if o.outcome != store.Applied && o.outcome != store.TaskConflict {
		// The task is still there, so the wake-up goes on to another poll.
		s.wakeQueue(queue)
		s.engine.Notices.Announce(queue)
	}
}

// checkClaim returns the end of the history that a workflow task is to show. It parks a task that no worker should get.
func (s *Service) checkClaim(ctx context.Context, o *offer) (lastSeq int64, err error) {
	t := &o.task
	unwanted := t.Call != nil && t.Call.Deadline <= s.engine.Now()
	if t.Kind == machine.Decide {
		workflow, _, err := s.store.Workflow(ctx, t.Address())
		if rows.DamageIn(err) == nil {
			return workflow.LastSeq, err
		}
		// That writes the row again, and the run's next task is for Repair to make.
		s.engine.BlockIfDamaged(ctx, t.Address(), err)
		unwanted = true
	}
	if unwanted {
		o.outcome = store.TaskConflict
		_, err = s.store.EditTasks(ctx, []rows.Task{*t}, park)
	}
	return 0, err
}

// claimKey is the key of a request's claim with that number. The store allows each key one change's live
// leases, so every poll with the same ID competes for the same keys, and finds the others' leases by them.
func (p *poller) claimKey(number int64) string {
	if number == 0 {
		return p.request.Key
	}
	return p.request.Key + "/" + strconv.FormatInt(number, 10)
}

// newFence returns the guard of one more change that leases tasks to the poll. Turns call it side by side.
func (p *poller) newFence() *store.Fence {
	fence := &store.Fence{Worker: p.WorkerID, Incarnation: p.worker.Incarnation, Now: p.service.engine.Now()}
	if p.RequestID != "" {
		fence.PollKey = p.claimKey((p.claims.Add(1) - 1) % int64(p.Room))
	}
	return fence
}

func (p *poller) made(fence *store.Fence) bool {
	return fence.Incarnation == p.worker.Incarnation && strings.HasPrefix(fence.PollKey, p.request.Key)
}

// lease makes t the poll's, to be written under the fence. lastSeq is the end of the history that a workflow task shows.
func (p *poller) lease(t *rows.Task, fence *store.Fence, lastSeq int64) {
	grantLease(t, rows.WorkerLease{
		Worker: p.WorkerID, Incarnation: p.worker.Incarnation, PollKey: cmp.Or(fence.PollKey, p.request.Key),
		Seen: lastSeq, AskedMS: p.Lease.Milliseconds(),
	}, p.service.engine.Now())
}

// findLeases makes the poll's answer the live leases that any poll with its request ID has been granted.
func (p *poller) findLeases(ctx context.Context) (PollStatus, error) {
	p.granted = nil
	for number := range int64(p.Room) {
		found, err := p.leasesUnder(ctx, p.claimKey(number))
		if err != nil {
			return "", err
		}
		p.granted = append(p.granted, found...)
	}
	if len(p.granted) == 0 {
		return "", nil
	}
	return PollLeased, nil
}

func (p *poller) leasesUnder(ctx context.Context, key string) (found []*rows.Task, err error) {
	s := p.service
	leased, err := s.store.Tasks(ctx, store.TaskQuery{Namespace: p.Namespace, Worker: p.WorkerID, PollKey: key})
	for _, row := range leased {
		t, err := rows.DecodeTask(row)
		switch {
		case slices.ContainsFunc(p.claimed, func(own *rows.Task) bool { return own.Version == row.Version }):
			found = append(found, &t)
		case rows.DamageIn(err) != nil:
		case err != nil:
			return nil, err
		case row.Incarnation != p.worker.Incarnation:
		case isLeasedAt(&t, s.engine.Now()):
			// The earlier poll takes its claim back if its caller has gone. A new version stops it.
			scheduleReview(&t, s.engine.Now())
			if saved, err := s.save(ctx, &t); err != nil {
				return nil, err
			} else if !saved {
				return p.leasesUnder(ctx, key)
			}
			found = append(found, &t)
		default:
			// Until that is written down, the store would refuse the request another lease.
			if err := s.review(ctx, t); err != nil {
				return nil, err
			}
		}
	}
	return found, err
}

// PlaceWithPoll is a tasks.Placer. It writes a task as already leased to a poll that waits on this
// host, which saves it a commit. A change has one fence, and so serves at most one poll.
func (s *Service) PlaceWithPoll(plan *tasks.Plan, t *rows.Task) bool {
	if t.Route == nil || t.DueAt > s.engine.Now() {
		return false
	}
	w := s.dispatcher.waitList.take(t, plan.Change.Fence)
	if w == nil {
		return false
	}
	if plan.Change.Fence == nil {
		plan.Change.Fence = w.poll.newFence()
	}
	w.poll.lease(t, plan.Change.Fence, plan.LastSeq)
	plan.Put(t)
	plan.Then(func(outcome store.Outcome) { w.offers <- offer{task: *t, written: true, outcome: outcome} })
	return true
}
