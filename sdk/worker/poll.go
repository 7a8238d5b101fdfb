package worker

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/reprise-engine/reprise/sdk/api"
)

const (
	pollPath    = "/activity-tasks/poll"
	pollTimeout = 20 * time.Second
	// lease is short, so that the tasks of a killed worker come back soon.
	lease = 30 * time.Second
	// pollSpacing keeps polls that come back empty at once from spinning.
	pollSpacing     = 250 * time.Millisecond
	lastLookTimeout = time.Second
)

type task struct {
	api.ActivityTask
	// Arguments are opened later, so that bad ones fail the attempt and not the poll.
	Arguments json.RawMessage `json:"arguments"`
}

// pollTasks starts attempts, which last as long as working, until polling ends
// or the server refuses the worker.
func (s *session) pollTasks(polling, working context.Context) error {
	for polling.Err() == nil {
		// The slot comes first, so that no lease runs out in a local queue.
		select {
		case s.slots <- struct{}{}:
		case <-polling.Done():
			return nil
		}
		next := time.Now().Add(pollSpacing)
		t, err := s.poll(polling, working)
		if t != nil {
			s.attempts.Go(func() {
				defer func() { <-s.slots }()
				s.newAttempt(t).run(working)
			})
			continue
		}
		<-s.slots
		if err != nil {
			return err
		}
		_ = sleep(polling, time.Until(next)) // The loop checks.
	}
	return nil
}

// poll waits for a task, and returns nil if none came.
func (s *session) poll(polling, working context.Context) (*task, error) {
	if polling.Err() != nil {
		return nil, nil
	}
	body := api.PollRequest{
		WorkerRef: api.WorkerRef{ID: api.Name(s.config.ID), Token: s.registration.current().Token},
		Queue:     api.Name(s.config.Queue), Build: api.Name(s.config.BuildID), RequestID: api.Name(rand.Text()),
		Timeout: new(pollTimeout.Seconds()), Lease: lease.Seconds(),
	}
	var reply api.PollReply[task]
	err := s.conn.post(polling, pollPath, body, &reply)
	switch refused := refusalOf(err); {
	case err == nil && reply.Status != reasonStale:
		return reply.Task, nil
	case polling.Err() != nil:
		return s.lastLook(working, body), nil
	case err == nil || refused.Reason == reasonNotRegistered:
		return nil, s.registration.confirm(polling)
	case refused.status == http.StatusConflict:
		// Another queue or build under this ID is most likely another process's.
		if err := s.registration.confirm(polling); err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("poll queue %q: %w", s.config.Queue, err)
}

// lastLook repeats a poll that shutdown cut off. It may have leased a task,
// which would otherwise use up an attempt without running.
func (s *session) lastLook(ctx context.Context, body api.PollRequest) *task {
	ctx, cancel := context.WithTimeout(ctx, lastLookTimeout)
	defer cancel()
	body.Timeout = new(0.0)
	var reply api.PollReply[task]
	if s.conn.send(ctx, http.MethodPost, pollPath, body, &reply) != nil {
		return nil
	}
	return reply.Task
}
