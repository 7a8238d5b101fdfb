package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/lobby"
	"github.com/reprise-engine/reprise/host/internal/pollrecord"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/plugins/store"
)

// In this file and in claim.go, an empty PollStatus means that the poll goes on.

type seat = lobby.Seat[*poller, offer]

// offer is a task for a waiting poll.
type offer struct {
	task task
	// written means that the change which made the task has tried to lease it to
	// the poll, with this outcome. That is zero if it is not known.
	written bool
	outcome store.Outcome
}

// alarms are the things beside a task that can end a wait.
type alarms struct{ twinEnded, replaced, superseded <-chan struct{} }

// wait looks for a task, and then sits in the lobby until it is offered one.
func (p *poller) wait(ctx context.Context, twinEnded <-chan struct{}) (status PollStatus, err error) {
	e := p.engine
	seat := e.dispatcher.lobby.Enter(p, slices.Concat(p.queues...), e.Limits.WaitingPolls)
	if seat == nil {
		return "", e.Limits.Over(&e.Limits.WaitingPolls, problem.Backlog, "this host has %d polls waiting", e.Limits.WaitingPolls)
	}
	defer seat.Leave()
	watched := alarms{twinEnded: twinEnded}
	var stop func()
	watched.replaced, stop = e.notices.watch(p.topic())
	defer stop()
	if slot := p.slot(); slot != "" {
		watched.superseded, stop = e.notices.watch(slot)
		defer stop()
		// A newer request may have come before the watch began.
		e.notices.wake(slot)
	}
	for first := true; status == "" && err == nil; first = false {
		seat.Mark()
		if status, err = p.look(ctx); status == "" && err == nil && first && p.RequestID != "" {
			// The broker may have forgotten a claim that this request made.
			status, err = p.findLease(ctx)
		}
		switch {
		case status != "" || err != nil:
		case p.Wait == 0:
			return PollEmpty, nil
		case !e.Clock.Now().Before(p.deadline):
			return p.lastWord(ctx)
		case seat.Sit():
			status, err = p.sit(ctx, seat, watched)
		}
	}
	return status, err
}

// sit waits in the lobby. It leaves the seat risen.
func (p *poller) sit(ctx context.Context, seat *seat, watched alarms) (PollStatus, error) {
	e, timeout := p.engine, p.engine.Clock.At(p.deadline)
	var then func(context.Context) (PollStatus, error)
	for then == nil {
		select {
		case o := <-seat.Offers:
			return p.take(ctx, o)
		case <-watched.superseded:
			if e.polls.Superseded(ctx, p.slot(), p.request) {
				then = p.lastWord
			}
		case <-watched.twinEnded:
			then = p.followTwin
		case <-watched.replaced:
			then = p.checkRegistration
		case <-timeout:
			then = p.lastWord
		case <-e.stopping:
			then = abandon
		case <-ctx.Done():
			then = abandon
		}
	}
	if !seat.Rise() {
		if status, err := p.take(ctx, <-seat.Offers); status != "" || err != nil {
			return status, err
		}
	}
	return then(ctx)
}

func abandon(context.Context) (PollStatus, error) { return pollAbandoned, nil }

func (p *poller) take(ctx context.Context, o offer) (PollStatus, error) {
	switch {
	case !o.written:
		return p.claim(ctx, o.task)
	case o.outcome == 0:
		return p.findLease(ctx)
	default:
		return p.afterClaim(ctx, &o.task, o.outcome)
	}
}

// lastWord ends a wait that has had no task. Any notice may have been lost, so it asks the store.
func (p *poller) lastWord(ctx context.Context) (status PollStatus, err error) {
	if p.RequestID != "" {
		status, err = p.findLease(ctx)
	}
	if status == "" && err == nil {
		status, err = p.checkRegistration(ctx)
	}
	return cmp.Or(status, PollEmpty), err
}

// followTwin takes the answer of another poll with the same ID, which the broker did not know to be a retry.
func (p *poller) followTwin(ctx context.Context) (PollStatus, error) {
	if status, err := p.findLease(ctx); status != "" || err != nil {
		return status, err
	}
	if state := p.engine.polls.State(ctx, p.request); state == pollrecord.Empty || state == pollrecord.Leased {
		return PollEmpty, nil
	}
	return "", nil
}

func (p *poller) checkRegistration(ctx context.Context) (PollStatus, error) {
	w, err := p.engine.roster.Find(ctx, p.Namespace, p.WorkerID)
	if err != nil {
		return "", err
	}
	if w == nil || w.Incarnation != p.worker.Incarnation {
		return PollStale, nil
	}
	return "", p.showLife(ctx, w)
}
