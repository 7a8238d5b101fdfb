package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/pollrecord"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/roster"
	"github.com/reprise-engine/reprise/host/internal/storage"
)

// DefaultPollWait is how long a poll waits if it does not say.
const DefaultPollWait = 30 * time.Second

// Poll is a worker's request for one task.
type Poll struct {
	Registration
	Queue string
	// Build is checked against the registration, if it is set.
	Build string
	// Plane is the kind of task that the poll's route is for, and Kinds those that it takes.
	Plane machine.TaskKind
	Kinds []machine.TaskKind
	// RequestID, if set, makes a retry get the same answer.
	RequestID string
	Wait      time.Duration
	// Lease is zero for the usual one of the task's kind.
	Lease    time.Duration
	PageSize int
}

// PollStatus is how a poll ended.
type PollStatus string

// The ends of a poll.
const (
	PollLeased      PollStatus = "leased"
	PollEmpty       PollStatus = "empty"
	PollStale       PollStatus = "stale_worker_registration"
	PollNoWorkflows PollStatus = "no_workflow_capability"
	// pollAbandoned has no answer to remember, since the caller or the host is going away.
	pollAbandoned PollStatus = "abandoned"
)

// poller is a poll that has been admitted.
type poller struct {
	Poll
	engine *Engine
	// worker is the registration that the poll arrived under. All its claims are fenced by it.
	worker *roster.Worker
	// queues holds the store's queues for each of Kinds.
	queues   [][]string
	request  pollrecord.Request
	deadline time.Time
	// granted is set once the poll has a lease, and repeated if an earlier poll claimed it.
	granted  *task
	repeated bool
}

// Poll waits for a task, and leases it to the worker.
func (e *Engine) Poll(ctx context.Context, poll Poll) (PollStatus, *Assignment, error) {
	p, err := e.admit(ctx, poll)
	if p == nil {
		return PollStale, nil, err
	}
	status, err := p.answer(ctx)
	switch {
	case err != nil:
		return "", nil, err
	case status == PollLeased:
		return p.deliver(ctx)
	case status == pollAbandoned || (status == PollStale && p.Plane == machine.Query):
		return PollEmpty, nil, nil
	case status == PollEmpty && p.Plane == machine.Decide && len(p.worker.Workflows) == 0:
		// Saying so at once would make a worker that has only activities spin.
		return PollNoWorkflows, nil, nil
	}
	return status, nil, nil
}

// admit returns nil and no error for a worker that is stale.
func (e *Engine) admit(ctx context.Context, poll Poll) (*poller, error) {
	w, err := e.findRegistered(ctx, poll.Registration)
	switch {
	case problem.ReasonOf(err) == problem.StaleWorker || (err == nil && !w.LiveAt(e.now())):
		return nil, nil
	case err != nil:
		return nil, err
	case poll.Queue != w.Queue:
		return nil, problem.New(problem.QueueMismatch, "worker %q is registered on the queue %q, not on %q", w.ID, w.Queue, poll.Queue)
	case poll.Build != "" && poll.Build != w.Build:
		return nil, problem.New(problem.BuildMismatch, "worker %q is registered with the build %q, not with %q", w.ID, w.Build, poll.Build)
	case slices.Contains(poll.Kinds, machine.Validate) && !w.Can(roster.ValidatesUpdates):
		return nil, problem.New(problem.CannotValidate, "worker %q did not register the capability %s", w.ID, roster.ValidatesUpdates).
			With("poll_status", "unsupported")
	}
	p := &poller{Poll: poll, engine: e, worker: w, deadline: e.Clock.Now().Add(poll.Wait)}
	for _, kind := range poll.Kinds {
		var queues []string
		for _, route := range w.Routes(kind) {
			queues = append(queues, workerQueue(poll.Namespace, route))
		}
		p.queues = append(p.queues, queues)
	}
	p.request = pollrecord.Request{
		Key:   storage.Digest(string(poll.Plane), poll.Namespace, w.Queue, w.Build, w.ID, cmp.Or(poll.RequestID, storage.NewID().String())),
		Asked: fmt.Sprint(slices.Sorted(slices.Values(poll.Kinds))),
	}
	return p, p.showLife(ctx, w)
}

// showLife lets polls stand in for heartbeats, at the cost of a rare write.
func (p *poller) showLife(ctx context.Context, w *roster.Worker) error {
	now := p.engine.now()
	if p.Plane == machine.Query && !w.Can(roster.AnswersQueries) {
		w.Capabilities = append(w.Capabilities, roster.AnswersQueries)
	} else if now-w.SeenAt < 2*roster.HeartbeatEvery.Microseconds() {
		return nil
	}
	_, err := p.engine.roster.Touch(ctx, p.Namespace, w, now)
	return err
}

// slot names the record of the worker's newest request. Only query polls have
// one, since a worker may hold several of the other kinds at once.
func (p *poller) slot() string {
	if p.Plane != machine.Query || p.RequestID == "" {
		return ""
	}
	return storage.Digest("current", p.Namespace, p.worker.Queue, p.worker.Build, p.worker.ID)
}

// answer gives each request ID one answer, however often and wherever it is sent.
func (p *poller) answer(ctx context.Context) (PollStatus, error) {
	e := p.engine
	if p.RequestID == "" {
		return p.wait(ctx, nil)
	}
	twinEnded, stop := e.notices.watch(p.request.Key)
	defer stop()
	for mayClaim := false; ; {
		found, consistent := e.polls.Begin(ctx, p.request, p.Wait)
		if !consistent {
			return "", problem.New(problem.PollKindsConflict, "the poll request ID %q was used before, with other task_kinds", p.RequestID).
				With("poll_status", "conflict")
		}
		if found == pollrecord.Unknown || found == pollrecord.Open {
			return p.lead(ctx, found, twinEnded)
		}
		if status, err := p.findLease(ctx); status != "" || err != nil || found != pollrecord.Waiting {
			return cmp.Or(status, PollEmpty), err
		}
		// The first poll with this ID is waiting. Had its host not gone, it would have taken any task by now.
		over := !e.Clock.Now().Before(p.deadline)
		if mayClaim {
			if status, err := p.look(ctx); status != "" || err != nil {
				return p.remember(status), err
			}
		}
		if over {
			return p.remember(PollEmpty), nil
		}
		select {
		case <-twinEnded:
			mayClaim = false
		case <-e.Clock.At(time.UnixMicro(min(e.now()+sweepEvery.Microseconds(), p.deadline.UnixMicro()+1))):
			mayClaim = true
		case <-e.stopping:
			return pollAbandoned, nil
		case <-ctx.Done():
			return pollAbandoned, nil
		}
	}
}

// lead serves a request that no other poll is known to be serving.
func (p *poller) lead(ctx context.Context, found pollrecord.State, twinEnded <-chan struct{}) (PollStatus, error) {
	e := p.engine
	if slot := p.slot(); slot != "" && found == pollrecord.Unknown {
		e.polls.MakeCurrent(ctx, slot, p.request, p.Wait)
		e.notices.changed(slot)
	} else if slot != "" && e.polls.Superseded(ctx, slot, p.request) {
		status, err := p.findLease(ctx)
		return p.remember(cmp.Or(status, PollEmpty)), err
	}
	status, err := p.wait(ctx, twinEnded)
	if err != nil {
		status = pollAbandoned
	}
	return p.remember(status), err
}

// remember records how the request ended, and tells any twin. A lease is not
// held up for that, since a retry finds it in the store.
func (p *poller) remember(status PollStatus) PollStatus {
	e := p.engine
	switch status {
	case PollLeased:
		// Once its lease is dead a query poll is empty, and the others claim afresh.
		outcome, lease := pollrecord.Open, time.Duration(p.granted.Hold.Until-e.now())*time.Microsecond
		if p.Plane == machine.Query {
			outcome = pollrecord.Leased
		}
		go func() {
			e.polls.EndLeased(e.ctx, p.request, outcome, lease)
			e.notices.changed(p.request.Key)
		}()
		return status
	case PollEmpty:
		e.polls.End(e.ctx, p.request, pollrecord.Empty, max(p.Wait, DefaultPollWait))
	default:
		e.polls.End(e.ctx, p.request, pollrecord.Open, max(p.Wait, DefaultPollWait))
	}
	e.notices.changed(p.request.Key)
	return status
}
