package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/reprise-engine/reprise/host"
)

const (
	deliveriesPerRound = 40
	// settle lets a poll begin its wait. The plain request follows the same pause, so that both find the host idle.
	settle = 10 * time.Millisecond
	// mostDelay is what -check allows a delivery by the committing host to take, in times a plain request.
	mostDelay = 3.0
)

// measureDelivery times tasks from their commit to the reply of a poll that was waiting.
// A store that hosts can share also has it wait on another host.
func measureDelivery(ctx context.Context, s *site) (*report, error) {
	limits := []host.Limits{{}}
	if stores[s.kind].server != "" {
		limits = append(limits, host.Limits{})
	}
	hosts, err := s.embedHosts(ctx, limits...)
	if err != nil {
		return nil, err
	}
	if err := hosts[0].call(ctx, http.MethodPost, "/worker/register", fields{
		"worker_id": "bench", "task_queue": "bench", "runtime": "external",
		"supported_workflow_types": []string{"remote"}, "supported_activity_types": []string{"remote"},
	}, nil); err != nil {
		return nil, err
	}
	var plain []time.Duration
	workflow, activity := make([][]time.Duration, len(hosts)), make([][]time.Duration, len(hosts))
	for range 1 + s.rounds*deliveriesPerRound {
		time.Sleep(settle)
		began := time.Now()
		if err := hosts[0].call(ctx, http.MethodGet, "/workers/bench", nil, nil); err != nil {
			return nil, err
		}
		plain = append(plain, time.Since(began))
		for i, polled := range hosts {
			w, a, err := deliverRun(ctx, hosts[0], polled)
			if err != nil {
				return nil, err
			}
			workflow[i], activity[i] = append(workflow[i], w), append(activity[i], a)
		}
	}
	r, request := &report{}, median(plain[1:]) // without the warm-up
	r.line("from commit to delivery on %s\tmedian µs\tratio\na plain request\t%d\t-", s.kind, request.Microseconds())
	for i := range hosts {
		r.addDelivery("workflow", i > 0, median(workflow[i][1:]), request)
		r.addDelivery("activity", i > 0, median(activity[i][1:]), request)
	}
	return r, nil
}

// deliverRun takes a run of one activity to its end, and returns the delays of its first two tasks.
func deliverRun(ctx context.Context, origin, polled *embeddedHost) (workflow, activity time.Duration, err error) {
	id := fmt.Sprint(randomText(12))
	// next sends a request that leads to a task, while a poll waits for it.
	next := func(kind, path string, body fields) (task fields, _ time.Duration, _ error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		caused := make(chan error, 1)
		time.AfterFunc(settle, func() {
			err := origin.call(ctx, http.MethodPost, path, body, nil)
			if caused <- err; err != nil {
				cancel()
			}
		})
		var reply fields
		err := polled.call(ctx, http.MethodPost, "/worker/"+kind+"-tasks/poll",
			fields{"worker_id": "bench", "task_queue": "bench", "poll_request_id": fmt.Sprint(randomText(12))}, &reply)
		delivered := time.Now()
		if err = cmp.Or(<-caused, err); err != nil {
			return nil, 0, err
		}
		if task, _ = reply["task"].(fields); task["workflow_id"] != id {
			return nil, 0, fmt.Errorf("a poll for the %s task of run %s gave the wrong result %v", kind, id, reply["task"])
		}
		return task, delivered.Sub(*origin.turnCommitted.Load()), nil
	}
	decide := func(task, command fields) (string, fields) {
		return fmt.Sprintf("/worker/workflow-tasks/%s/complete", task["task_id"]),
			fields{"lease_owner": "bench", "workflow_task_attempt": task["workflow_task_attempt"], "commands": []fields{command}}
	}

	task, workflow, err := next("workflow", "/workflows", fields{"workflow_type": "remote", "workflow_id": id})
	if err != nil {
		return 0, 0, err
	}
	path, body := decide(task, fields{"type": "schedule_activity", "activity_type": "remote"})
	if task, activity, err = next("activity", path, body); err != nil {
		return 0, 0, err
	}
	path = fmt.Sprintf("/worker/activity-tasks/%s/complete", task["task_id"])
	if task, _, err = next("workflow", path, fields{"lease_owner": "bench", "activity_attempt_id": task["activity_attempt_id"]}); err != nil {
		return 0, 0, err
	}
	path, body = decide(task, fields{"type": "complete_workflow"})
	return workflow, activity, origin.call(ctx, http.MethodPost, path, body, nil)
}

// addDelivery sets no target for a poll on another host, which needs a notice and a second commit.
func (r *report) addDelivery(kind string, elsewhere bool, delay, request time.Duration) {
	where, times := "another host", float64(delay)/float64(request)
	if !elsewhere {
		where = "the same host"
		r.atMost("The delivery of "+kind+" tasks ÷ a plain request", times, mostDelay)
	}
	r.line("%s task, poll on %s\t%d\t%.2f", kind, where, delay.Microseconds(), times)
}
