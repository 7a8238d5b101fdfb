package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"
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
	storeURL, err := s.newStore()
	if err != nil {
		return nil, err
	}
	hosts := make([]*embeddedHost, 1, 2)
	if stores[s.kind].server != "" {
		hosts = hosts[:2]
	}
	for i := range hosts {
		if hosts[i], err = s.embedHost(ctx, storeURL); err != nil {
			return nil, err
		}
	}
	if _, err := hosts[0].call(ctx, http.MethodPost, "/worker/register", fields{
		"worker_id": "bench", "task_queue": "bench", "runtime": "external",
		"supported_workflow_types": []string{"remote"}, "supported_activity_types": []string{"remote"},
	}); err != nil {
		return nil, err
	}
	var plain []time.Duration
	workflow, activity := make([][]time.Duration, len(hosts)), make([][]time.Duration, len(hosts))
	for range 1 + s.rounds*deliveriesPerRound {
		time.Sleep(settle)
		began := time.Now()
		if _, err := hosts[0].call(ctx, http.MethodGet, "/workers/bench", nil); err != nil {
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
	d := delivery{store: s.kind, plain: median(plain[1:])} // without the warm-up
	for i := range hosts {
		d.delays = append(d.delays, delay{"workflow", i > 0, median(workflow[i][1:])}, delay{"activity", i > 0, median(activity[i][1:])})
	}
	return d.report(), nil
}

// deliverRun takes a run of one activity to its end, and returns the delays of its first two tasks.
func deliverRun(ctx context.Context, origin, polled *embeddedHost) (workflow, activity time.Duration, err error) {
	id := strconv.FormatInt(operations.Add(1), 10)
	// next sends a request that leads to a task, while a poll waits for it.
	next := func(kind, path string, body fields) (task fields, _ time.Duration, _ error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		caused := make(chan error, 1)
		time.AfterFunc(settle, func() {
			_, err := origin.call(ctx, http.MethodPost, path, body)
			if caused <- err; err != nil {
				cancel()
			}
		})
		reply, err := polled.call(ctx, http.MethodPost, "/worker/"+kind+"-tasks/poll",
			fields{"worker_id": "bench", "task_queue": "bench", "poll_request_id": strconv.FormatInt(operations.Add(1), 10)})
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
	_, err = origin.call(ctx, http.MethodPost, path, body)
	return workflow, activity, err
}

// fields is a JSON object.
type fields = map[string]any

// call makes a request as a worker would.
func (h *embeddedHost) call(ctx context.Context, method, path string, body fields) (reply fields, _ error) {
	var data []byte
	if body != nil {
		data, _ = json.Marshal(body) // It holds only plain values.
	}
	req, err := http.NewRequestWithContext(ctx, method, h.url+"/api"+path, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	req.Header.Set("X-Durable-Workflow-Protocol-Version", "1.20")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	data, err = io.ReadAll(resp.Body)
	if err = errors.Join(err, resp.Body.Close(), json.Unmarshal(data, &reply)); err == nil && resp.StatusCode/100 != 2 {
		err = fmt.Errorf("%s %s: %s: %v", method, path, resp.Status, reply["message"])
	}
	return reply, err
}

// delivery is how long tasks take to reach a worker, beside a request that reads one row.
type delivery struct {
	store  string
	plain  time.Duration
	delays []delay
}

type delay struct {
	kind string
	// elsewhere means that the poll waited on another host. That needs a notice and a second commit, and has no target.
	elsewhere bool
	median    time.Duration
}

func (d delivery) report() *report {
	r := &report{}
	r.line("from commit to delivery on %s\tmedian µs\tratio\na plain request\t%d\t-", d.store, d.plain.Microseconds())
	for _, each := range d.delays {
		where, ratio := "another host", float64(each.median)/float64(d.plain)
		if !each.elsewhere {
			where = "the same host"
			r.atMost("The delivery of "+each.kind+" tasks ÷ a plain request", ratio, mostDelay)
		}
		r.line("%s task, poll on %s\t%d\t%.2f", each.kind, where, each.median.Microseconds(), ratio)
	}
	return r
}
