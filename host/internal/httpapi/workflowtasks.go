package httpapi

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/workers"
)

// streamsSince is the minor version of the worker protocol that brought message streams.
const streamsSince = 15

type streamPosition struct {
	Stream  name  `json:"stream_name"`
	Through int64 `json:"through_position"`
	After   int64 `json:"after_position"`
}

func completeWorkflowTask(c *call) (reply, error) {
	var body struct {
		reportBody
		Commands []workerCommand  `json:"commands"`
		Cursors  []streamPosition `json:"message_stream_cursors"`
		Waits    []streamPosition `json:"message_stream_waits"`
	}
	r, err := c.readReport(machine.Decide, &body)
	if err != nil {
		return reply{}, err
	}
	commands, err := c.commandsOf(body.Commands)
	if err != nil {
		return reply{}, err
	}
	var streams workers.StreamReport
	if streams.Cursors, err = c.positions("message_stream_cursors", body.Cursors, func(p streamPosition) int64 { return p.Through }); err != nil {
		return reply{}, err
	}
	if streams.Waits, err = c.positions("message_stream_waits", body.Waits, func(p streamPosition) int64 { return p.After }); err != nil {
		return reply{}, err
	}
	decided, err := c.node.Workers.Decide(c.Context(), r, commands, streams)
	return reply{http.StatusOK, decidedView(&decided, "completed")}, err
}

func (c *call) positions(field string, list []streamPosition, position func(streamPosition) int64) (map[string]int64, error) {
	if len(list) > 0 && c.protocolMinor < streamsSince {
		return nil, problem.New(problem.StreamsUnavailable, "message streams need the worker protocol 1.%d, and this request speaks 1.%d", streamsSince, c.protocolMinor)
	}
	if len(list) > maxListed {
		return nil, problem.Field(field, "name %d streams; the limit is %d", len(list), maxListed)
	}
	byStream := map[string]int64{}
	for _, p := range list {
		if err := c.engine.Limits.CheckName("stream_name", string(p.Stream)); err != nil {
			return nil, err
		}
		if _, twice := byStream[string(p.Stream)]; twice || position(p) < 0 {
			return nil, problem.Field(field, "must have one position for stream %q, and none below 0", p.Stream)
		}
		byStream[string(p.Stream)] = position(p)
	}
	return byStream, nil
}

func decidedView(d *workers.Decided, outcome string) object {
	view := object{
		"outcome": outcome, "recorded": true, "reason": nil, "run_id": d.RunID, "run_status": protocolStatus(d.Status, &d.Decision),
		"created_task_ids": d.Created, "next_task_id": nil,
	}
	if len(d.Created) > 0 {
		view["next_task_id"] = d.Created[len(d.Created)-1]
	}
	return view
}

// hopelessWords mark a failure that the same code would meet again on the same history.
var hopelessWords = []string{"determinis", "replay failed", "replay error", "history shape", "historyshape", "cannot decode", "unsupported_payload_codec"}

func failWorkflowTask(c *call) (reply, error) {
	var body reportBody
	r, err := c.readReport(machine.Decide, &body)
	if err != nil {
		return reply{}, err
	}
	failure, err := c.failure(&body)
	if err != nil {
		return reply{}, err
	}
	if failure.Type == "WorkflowTaskWaitingForHistory" {
		decided, err := c.node.Workers.Decide(c.Context(), r, nil, workers.StreamReport{})
		return reply{http.StatusOK, decidedView(&decided, "waiting_for_history")}, err
	}
	text := strings.ToLower(failure.Type + " " + body.Failure.value.Reason + " " + failure.Message)
	hopeless := slices.ContainsFunc(hopelessWords, func(word string) bool { return strings.Contains(text, word) })
	decided, err := c.node.Workers.FailDecision(c.Context(), r, failure, hopeless)
	return reply{http.StatusOK, decidedView(&decided, "failed")}, err
}

func workflowTaskHeartbeat(c *call) (reply, error) {
	r, err := c.readReport(machine.Decide, &reportBody{})
	if err != nil {
		return reply{}, err
	}
	lease, err := c.node.Workers.Renew(c.Context(), r, nil)
	return reply{http.StatusOK, object{
		"renewed": true, "reason": nil, "lease_owner": r.WorkerID, "lease_expires_at": timestamp(lease.ExpiresAt),
		"run_status": machine.Running, "task_status": "leased",
	}}, err
}

func workflowTaskHistory(c *call) (reply, error) {
	var body struct {
		reportBody
		Token    string `json:"next_history_page_token"`
		PageSize int    `json:"history_page_size"`
	}
	r, err := c.readReport(machine.Decide, &body)
	if err != nil {
		return reply{}, err
	}
	var from workers.Place
	var size int
	token, _ := base64.StdEncoding.DecodeString(body.Token) // What does not decode does not scan either.
	if _, err := fmt.Sscanf(string(token), historyTokenFormat, &from.Shown, &from.Settled, &size); err != nil || from.Settled < 0 || from.Settled > from.Shown {
		return reply{}, problem.Field("next_history_page_token", "is not one that this server gave out")
	}
	if body.PageSize > 0 {
		size = body.PageSize
	}
	page, err := c.node.Workers.TaskHistory(c.Context(), r, from, taskPageSize(size))
	view := object{}
	addHistoryPage(view, &page, size)
	return reply{http.StatusOK, view}, err
}
