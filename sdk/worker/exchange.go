//go:build !wasip1

package worker

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/reprise-engine/reprise/sdk/api"
	"github.com/reprise-engine/reprise/sdk/internal/endpoint"
)

const (
	exchangePath = "/activity-tasks/exchange"
	// mostInExchange is the server's limit on the outcomes of a request, and on its room.
	mostInExchange = 256

	pollTimeout = 20 * time.Second
	// lease is short, so that the tasks of a killed worker come back soon.
	lease = 30 * time.Second
	// pollSpacing keeps requests that come back with nothing at once from spinning.
	pollSpacing     = 250 * time.Millisecond
	lastLookTimeout = time.Second
)

// pollTasks keeps one exchange waiting for tasks, with its share of the free slots, until polling ends.
func (s *session) pollTasks() {
	// The slots come first, so that no lease runs out in a local queue.
	for s.takeSlot(s.polling) {
		next := time.Now().Add(pollSpacing)
		reply, err := s.exchange(s.polling, s.widen(1), pollTimeout, nil)
		s.fail(err)
		if len(reply.Tasks) == 0 {
			_ = sleep(s.polling, time.Until(next)) // The loop checks.
		}
	}
}

// widen adds a share of the free slots to an exchange's room. Polls leave about half of all to the
// exchanges of outcomes, which then take the tasks of new runs along, and so spare the server a poll.
func (s *session) widen(room int) int {
	most := min(room+s.config.Concurrency/(2*mostPollers), mostInExchange)
	for room < most && s.takeFreeSlot() {
		room++
	}
	return room
}

func (s *session) takeSlot(ctx context.Context) bool {
	if ctx.Err() != nil {
		return false
	}
	select {
	case s.slots <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

func (s *session) takeFreeSlot() bool {
	select {
	case s.slots <- struct{}{}:
		return true
	default:
		return false
	}
}

// exchange sends outcomes and starts the tasks that come back. It takes over room slots, and frees those that stay empty.
// If the server has forgotten the worker, it registers again, and the reply is empty.
func (s *session) exchange(ctx context.Context, room int, wait time.Duration, outcomes []api.Outcome) (reply api.ExchangeReply, err error) {
	body := api.ExchangeRequest{
		WorkerRef: api.WorkerRef{ID: api.Name(s.config.ID), Token: s.registration.current().Token},
		Queue:     api.Name(s.config.Queue), RequestID: api.Name(endpoint.NewID()), Room: room,
		Timeout: new(wait.Seconds()), Lease: lease.Seconds(), Outcomes: outcomes,
	}
	if s.polling.Err() != nil {
		body.Room = 0
	}
	defer func() { s.start(reply.Tasks, room) }()
	err = s.conn.repeat(ctx, func() error {
		defer func() { body.Repeat = true }()
		return s.conn.send(ctx, http.MethodPost, exchangePath, &body, &reply)
	})
	switch refused := refusalOf(err); {
	case err == nil && reply.Status != reasonStale:
		return reply, nil
	case err != nil && ctx.Err() != nil:
		return s.lastLook(&body), nil
	case err == nil || refused.Reason == reasonNotRegistered:
		return reply, s.registration.confirm(ctx)
	case refused.status == http.StatusConflict:
		// Another queue under this ID is most likely another process's.
		if err := s.registration.confirm(ctx); err != nil {
			return reply, err
		}
	}
	return reply, fmt.Errorf("poll queue %q: %w", s.config.Queue, err)
}

// lastLook repeats a request that shutdown cut off. It may have leased tasks,
// which would otherwise each use up an attempt without running.
func (s *session) lastLook(body *api.ExchangeRequest) (reply api.ExchangeReply) {
	ctx, cancel := context.WithTimeout(s.working, lastLookTimeout)
	defer cancel()
	body.Timeout = new(0.0)
	if s.conn.send(ctx, http.MethodPost, exchangePath, body, &reply) != nil {
		return api.ExchangeReply{}
	}
	return reply
}

// start gives tasks the slots that were kept for them, and frees the rest.
func (s *session) start(tasks []api.ExchangedTask, slots int) {
	for i := range tasks {
		// Two hosts that served one request at once may together have gone over its room.
		hasSlot := i < slots
		s.attempts.Go(func() {
			if hasSlot || s.takeSlot(s.working) {
				s.newAttempt(&tasks[i]).run()
			}
		})
	}
	for range slots - len(tasks) {
		<-s.slots
	}
}
