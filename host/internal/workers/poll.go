package workers

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/notify"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/roster"
	"github.com/reprise-engine/reprise/host/internal/rows"
)

// DefaultPollWait is how long a poll waits if it does not say.
const DefaultPollWait = 30 * time.Second

// Poll is a worker's request for tasks.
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
	// Repeated means that the ID may have been sent before. Unless it is set, only the broker can say so.
	Repeated bool
	// Room is how many tasks it takes. For more than one it needs a RequestID.
	Room int
	Wait time.Duration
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
	service *Service
	// worker is the registration that the poll arrived under. All its claims are fenced by it.
	worker *roster.Worker
	// queues holds the store's queues for each of Kinds.
	queues   [][]string
	request  pollRequest
	deadline time.Time
	// exchange is set on the poll of an exchange, and reporting if that came with outcomes.
	exchange  bool
	reporting *reporting
	// claims counts the changes that have tried to lease tasks to the poll.
	claims atomic.Int64
	// granted has the request's leases, and claimed those of them that this poll has written.
	granted, claimed []*rows.Task
}

// Poll waits for one task, and leases it to the worker.
func (s *Service) Poll(ctx context.Context, poll Poll) (PollStatus, *Assignment, error) {
	poll.Room, poll.Repeated = 1, true
	p, err := s.admit(ctx, poll, false)
	if p == nil {
		return PollStale, nil, err
	}
	status, assigned, err := p.serve(ctx)
	if len(assigned) == 0 {
		return status, nil, err
	}
	return status, assigned[0], err
}

func (p *poller) serve(ctx context.Context) (PollStatus, []*Assignment, error) {
	status, err := p.answer(ctx)
	switch {
	case err != nil:
		return "", nil, err
	case status == PollLeased:
		return p.assign(ctx)
	case status == pollAbandoned || (status == PollStale && p.Plane == machine.Query):
		return PollEmpty, nil, nil
	case status == PollEmpty && p.Plane == machine.Decide && len(p.worker.Workflows) == 0:
		// This is said only after the wait, or a worker that has only activities would poll without a pause.
		return PollNoWorkflows, nil, nil
	}
	return status, nil, nil
}

// admit returns nil and no error for a worker that is stale. A poll that is brief may go by
// a recent read of the registration, since the store fences its claims and its outcomes.
func (s *Service) admit(ctx context.Context, poll Poll, brief bool) (*poller, error) {
	find := s.findRegistered
	if brief {
		find = s.recallRegistered
	}
	w, err := find(ctx, poll.Registration)
	switch {
	case problem.ReasonOf(err) == problem.StaleWorker || (err == nil && !w.LiveAt(s.engine.Now())):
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
	p := &poller{Poll: poll, service: s, worker: w, deadline: s.engine.Clock.Now().Add(poll.Wait)}
	for _, kind := range poll.Kinds {
		p.queues = append(p.queues, s.queuesOf(poll.Namespace, w, kind))
	}
	p.request = pollRequest{
		Key:   rows.Digest(string(poll.Plane), poll.Namespace, w.Queue, w.Build, w.ID, cmp.Or(poll.RequestID, rows.NewID().String())),
		Asked: fmt.Sprint(slices.Sorted(slices.Values(poll.Kinds))),
	}
	return p, p.showLife(ctx, w)
}

// queuesOf lists those whose tasks of one kind a worker may take. The caller must not change them.
func (s *Service) queuesOf(namespace string, w *roster.Worker, kind machine.TaskKind) []string {
	queues, _ := s.queues.Get(fmt.Sprint(namespace, " ", w.Incarnation, " ", kind), func() (queues []string, _ error) {
		for _, route := range w.Routes(kind) {
			queues = append(queues, rows.WorkerQueue(namespace, route))
		}
		return queues, nil
	})
	return queues
}

// showLife counts a poll as a heartbeat, and writes that only when the last one is old.
func (p *poller) showLife(ctx context.Context, w *roster.Worker) error {
	now := p.service.engine.Now()
	if p.Plane == machine.Query && !w.Can(roster.AnswersQueries) {
		w.Capabilities = append(w.Capabilities, roster.AnswersQueries)
	} else if seenLately(w, now) {
		return nil
	}
	_, err := p.service.roster.Touch(ctx, p.Namespace, w, now)
	return err
}

func seenLately(w *roster.Worker, now int64) bool {
	return now-w.SeenAt < 2*roster.HeartbeatEvery.Microseconds()
}

// slot names the record of the worker's newest request. Only query polls have
// one, since a worker may have several of the other kinds at once.
func (p *poller) slot() string {
	if p.Plane != machine.Query || p.RequestID == "" {
		return ""
	}
	return rows.Digest("current", p.Namespace, p.worker.Queue, p.worker.Build, p.worker.ID)
}

// answer gives each request ID one answer, however often and wherever it is sent.
func (p *poller) answer(ctx context.Context) (PollStatus, error) {
	s := p.service
	if p.RequestID == "" {
		return p.wait(ctx, nil)
	}
	if p.reporting != nil {
		return p.answerReport(ctx)
	}
	duplicateEnded, stop := s.engine.Notices.Watch(p.request.Key)
	defer stop()
	for mayClaim := false; ; {
		found, consistent := s.polls.begin(ctx, p.request, p.Wait)
		if !consistent {
			return "", problem.New(problem.PollKindsConflict, "the poll request ID %q was used before, with other task_kinds", p.RequestID).
				With("poll_status", "conflict")
		}
		p.Repeated = p.Repeated || found != stateUnknown
		if found == stateUnknown || found == stateOpen {
			return p.lead(ctx, found, duplicateEnded)
		}
		if status, err := p.findLeases(ctx); status != "" || err != nil || found != stateWaiting {
			return cmp.Or(status, PollEmpty), err
		}
		// The first poll with this ID is waiting. If a task is there, that poll's host has gone, so this one takes it.
		over := !s.engine.Clock.Now().Before(p.deadline)
		if mayClaim {
			if status, err := p.look(ctx); status != "" || err != nil {
				return p.remember(status), err
			}
		}
		if over {
			return p.remember(PollEmpty), nil
		}
		select {
		case <-duplicateEnded:
			mayClaim = false
		case <-s.engine.At(min(s.engine.Now()+notify.Recheck.Microseconds(), p.deadline.UnixMicro()+1)):
			mayClaim = true
		case <-s.engine.Stopping():
			return pollAbandoned, nil
		case <-ctx.Done():
			return pollAbandoned, nil
		}
	}
}

// lead serves a request that no other poll is known to be serving.
func (p *poller) lead(ctx context.Context, found pollState, duplicateEnded <-chan struct{}) (PollStatus, error) {
	s := p.service
	if slot := p.slot(); slot != "" && found == stateUnknown {
		s.polls.makeCurrent(ctx, slot, p.request, p.Wait)
		s.engine.Notices.Changed(slot)
	} else if slot != "" && s.polls.superseded(ctx, slot, p.request) {
		status, err := p.findLeases(ctx)
		return p.remember(cmp.Or(status, PollEmpty)), err
	}
	status, err := p.wait(ctx, duplicateEnded)
	if err != nil {
		status = pollAbandoned
	}
	return p.remember(status), err
}

// remember records how the request ended, and tells any duplicate. A lease is not
// held up for that, since a retry finds it in the store.
func (p *poller) remember(status PollStatus) PollStatus {
	s := p.service
	switch status {
	case PollLeased:
		// After its lease has ended, a repeated query poll is empty. A repeat of another kind claims again.
		outcome, lease := stateOpen, time.Duration(p.granted[0].WorkerLease.Until-s.engine.Now())*time.Microsecond
		if p.Plane == machine.Query {
			outcome = stateLeased
		}
		go func() {
			s.polls.endLeased(s.engine.Lifetime(), p.request, outcome, lease)
			s.engine.Notices.Changed(p.request.Key)
		}()
		return status
	case PollEmpty:
		s.polls.end(s.engine.Lifetime(), p.request, stateEmpty, max(p.Wait, DefaultPollWait))
	default:
		s.polls.end(s.engine.Lifetime(), p.request, stateOpen, max(p.Wait, DefaultPollWait))
	}
	s.engine.Notices.Changed(p.request.Key)
	return status
}
