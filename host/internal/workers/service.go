// Package workers serves external workers: their registrations, polls, leases and reports, and
// the queries and validations that only their code can answer.
package workers

import (
	"sync/atomic"
	"time"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/recent"
	"github.com/reprise-engine/reprise/host/internal/roster"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/host/internal/tasks"
)

// Service is safe for concurrent use.
type Service struct {
	engine     *engine.Engine
	tasks      *tasks.Runner
	store      rows.Store
	roster     *roster.Roster
	polls      pollRecords
	dispatcher *dispatcher
	// queues has those of each registration that has polled lately.
	queues recent.Cache[[]string]
	// registered has the workers that have reported lately.
	registered recent.Cache[roster.Worker]
	// granted has the tasks that exchanges have just been given, so that a quick one is not read again. One that has changed since is nil.
	granted recent.Cache[*rows.Task]
}

// NewService returns a service, and gives the runner the kinds of task that concern workers.
func NewService(e *engine.Engine, r *tasks.Runner) *Service {
	s := &Service{engine: e, tasks: r, store: e.Store, roster: e.Roster, dispatcher: newDispatcher()}
	s.polls = pollRecords{broker: e.Broker, now: e.Now, failed: s.warnRarely("could not remember a poll in the broker")}
	r.Handlers[tasks.ReviewLease], r.Handlers[removeCall] = s.reviewLease, s.removeCall
	r.OfferToWorkers = s.offerIfDue
	e.Notices.Listen(s.wakeQueue)
	return s
}

// WaitingPolls counts the polls that are in progress on this host.
func (s *Service) WaitingPolls() int64 { return s.dispatcher.waitList.size() }

// warnRarely returns a function that logs at most once a minute, for a failure that every request can meet.
func (s *Service) warnRarely(message string) func(error) {
	var quietUntil atomic.Int64
	return func(err error) {
		now, until := s.engine.Now(), quietUntil.Load()
		if now >= until && quietUntil.CompareAndSwap(until, now+time.Minute.Microseconds()) {
			s.engine.Logger.Warn(message, "error", err)
		}
	}
}
