package worker

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"time"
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

// task is one attempt of an activity, leased to this worker.
type task struct {
	ID               string          `json:"task_id"`
	AttemptID        string          `json:"activity_attempt_id"`
	Key              string          `json:"activity_execution_id"`
	Attempt          int             `json:"attempt_number"`
	Activity         string          `json:"activity_type"`
	WorkflowID       string          `json:"workflow_id"`
	Arguments        json.RawMessage `json:"arguments"`
	HeartbeatDetails json.RawMessage `json:"heartbeat_details"`
	// The heartbeat's deadline moves, so it is left to the server.
	Deadlines struct {
		StartToClose    time.Time `json:"start_to_close"`
		ScheduleToClose time.Time `json:"schedule_to_close"`
	} `json:"deadlines"`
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
	body := s.registration.identity()
	body["registration_token"] = s.registration.current().Token
	// A repeat with this ID gets the same answer, so a lost reply loses no task.
	body["poll_request_id"] = rand.Text()
	body["timeout_seconds"] = pollTimeout.Seconds()
	body["lease_seconds"] = lease.Seconds()
	var reply struct {
		Task   *task  `json:"task"`
		Status string `json:"poll_status"`
	}
	err := s.api.post(polling, pollPath, body, &reply)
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
func (s *session) lastLook(ctx context.Context, body fields) *task {
	ctx, cancel := context.WithTimeout(ctx, lastLookTimeout)
	defer cancel()
	body["timeout_seconds"] = 0
	var reply struct {
		Task *task `json:"task"`
	}
	if s.api.send(ctx, http.MethodPost, pollPath, body, &reply) != nil {
		return nil
	}
	return reply.Task
}
