package workers

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// In this file and in claim.go, an empty PollStatus means that the poll goes on.

// offer is a task for a waiting poll.
type offer struct {
	task rows.Task
	// written means that the change which made the task has tried to lease it to
	// the poll, with this outcome. That is zero if it is not known.
	written bool
	outcome store.Outcome
}

// alarms are the things beside a task that can end a wait.
type alarms struct{ duplicateEnded, replaced, superseded <-chan struct{} }

// wait looks for a task, and then sleeps in the wait list until it is offered one.
func (p *poller) wait(ctx context.Context, duplicateEnded <-chan struct{}) (status PollStatus, err error) {
	s := p.service
	most := s.engine.Limits.WaitingPolls
	if p.reporting != nil {
		most = math.MaxInt64 // It waits only for its own turns, and others' idle polls must not keep its outcomes out.
	}
	w := s.dispatcher.waitList.join(p, slices.Concat(p.queues...), most)
	if w == nil {
		return "", s.engine.Limits.Over(&s.engine.Limits.WaitingPolls, problem.Backlog, "this host has %d polls waiting", most)
	}
	defer w.leave()
	watched := alarms{duplicateEnded: duplicateEnded}
	var stop func()
	watched.replaced, stop = s.engine.Notices.Watch(p.topic())
	defer stop()
	if slot := p.slot(); slot != "" {
		watched.superseded, stop = s.engine.Notices.Watch(slot)
		defer stop()
		// A newer request may have come before the watch began.
		s.engine.Notices.Wake(slot)
	}
	// Of the protocol's polls few are really repeats, so they leave that read until they have found nothing.
	if p.Repeated && p.exchange {
		status, err = p.findLeases(ctx)
	}
	if status == "" && err == nil && p.reporting != nil {
		return p.waitForTurns(ctx, w)
	}
	for first := true; status == "" && err == nil; first = false {
		w.beginLook()
		if !p.exchange || p.Wait == 0 || !first || !w.othersSleep() {
			status, err = p.look(ctx)
		}
		if status == "" && err == nil && first && p.RequestID != "" && !p.exchange {
			// The broker may have forgotten a claim that this request made.
			status, err = p.findLeases(ctx)
		}
		switch {
		case status != "" || err != nil:
		case p.Wait == 0:
			return PollEmpty, nil
		case !s.engine.Clock.Now().Before(p.deadline):
			return p.checkBeforeEmpty(ctx)
		case w.sleep(p.room(), false):
			status, err = p.sleep(ctx, w, watched)
		}
	}
	return status, err
}

// sleep waits for an offer or an alarm. When it returns, the waiter is no longer sleeping.
func (p *poller) sleep(ctx context.Context, w *waiter, watched alarms) (PollStatus, error) {
	s, timeout := p.service, p.service.engine.Clock.At(p.deadline)
	var then func(context.Context) (PollStatus, error)
	for then == nil {
		select {
		case o := <-w.offers:
			return p.wakeWith(ctx, w, o)
		case <-watched.superseded:
			if s.polls.superseded(ctx, p.slot(), p.request) {
				then = p.checkBeforeEmpty
			}
		case <-watched.duplicateEnded:
			then = p.followDuplicate
		case <-watched.replaced:
			then = p.checkRegistration
		case <-timeout:
			then = p.checkBeforeEmpty
		case <-s.engine.Stopping():
			then = abandon
		case <-ctx.Done():
			then = abandon
		}
	}
	if status, err := p.wakeWith(ctx, w); status != "" || err != nil {
		return status, err
	}
	return then(ctx)
}

func abandon(context.Context) (PollStatus, error) { return pollAbandoned, nil }

// wakeWith ends a sleep in which these offers have come, and takes them with those that are on their way.
func (p *poller) wakeWith(ctx context.Context, w *waiter, offers ...offer) (PollStatus, error) {
	for made := w.wake(); len(offers) < made; {
		offers = append(offers, <-w.offers)
	}
	return p.take(ctx, offers)
}

// checkBeforeEmpty ends a wait that has had no task. Any notice may have been lost, so it asks the store.
func (p *poller) checkBeforeEmpty(ctx context.Context) (status PollStatus, err error) {
	if p.RequestID != "" && p.Repeated {
		status, err = p.findLeases(ctx)
	}
	if status == "" && err == nil {
		status, err = p.checkRegistration(ctx)
	}
	return cmp.Or(status, PollEmpty), err
}

// followDuplicate takes the answer of another poll with the same ID, which the broker did not know to be a retry.
func (p *poller) followDuplicate(ctx context.Context) (PollStatus, error) {
	if status, err := p.findLeases(ctx); status != "" || err != nil {
		return status, err
	}
	if state := p.service.polls.state(ctx, p.request); state == stateEmpty || state == stateLeased {
		return PollEmpty, nil
	}
	return "", nil
}

func (p *poller) checkRegistration(ctx context.Context) (PollStatus, error) {
	w, err := p.service.roster.Find(ctx, p.Namespace, p.WorkerID)
	if err != nil {
		return "", err
	}
	if w == nil || w.Incarnation != p.worker.Incarnation {
		return PollStale, nil
	}
	return "", p.showLife(ctx, w)
}
