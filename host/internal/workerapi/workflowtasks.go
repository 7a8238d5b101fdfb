package workerapi

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/workers"
	"github.com/reprise-engine/reprise/sdk/api"
)

// streamsSince is the minor version of the worker protocol that brought message streams.
const streamsSince = 15

func completeWorkflowTask(c *call, r workers.Report, body *api.Decision) (*api.DecisionReply, error) {
	commands, commandsErr := commandsOf(c, body.Commands)
	through := func(p api.StreamPosition) int64 { return p.Through }
	after := func(p api.StreamPosition) int64 { return p.After }
	cursors, cursorsErr := positions(c, "message_stream_cursors", body.Cursors, through)
	waits, waitsErr := positions(c, "message_stream_waits", body.Waits, after)
	if err := cmp.Or(commandsErr, cursorsErr, waitsErr); err != nil {
		return nil, err
	}
	decided,
		err := c.Node.Workers.Decide(c.Context(), r, commands, workers.StreamReport{Cursors: cursors, Waits: waits})
	return decisionReply(&decided, "completed"), err
}

func positions(
	c *call, field string, list []api.StreamPosition, position func(api.StreamPosition) int64,
) (map[string]int64, error) {
	if len(list) > 0 && c.ProtocolMinor < streamsSince {
		return nil,
			problem.New(problem.StreamsUnavailable,
				"message streams need the worker protocol 1.%d, and this request speaks 1.%d", streamsSince,
				c.ProtocolMinor)
	}
	if len(list) > maxListed {
		return nil, problem.Field(field, "name %d streams; the limit is %d", len(list), maxListed)
	}
	byStream := map[string]int64{}
	for _, p := range list {
		if err := c.Engine.Limits.CheckName("stream_name", string(p.Stream)); err != nil {
			return nil, err
		}
		if _, twice := byStream[string(p.Stream)]; twice || position(p) < 0 {
			return nil, problem.Field(field, "must have one position for stream %q, and none below 0", p.Stream)
		}
		byStream[string(p.Stream)] = position(p)
	}
	return byStream, nil
}

func decisionReply(d *workers.Decided, outcome string) *api.DecisionReply {
	reply := &api.DecisionReply{RunID: d.RunID, RunStatus: ProtocolStatus(d.Status, &d.Decision), Created: d.Created}
	reply.Outcome, reply.Recorded = outcome, true
	if len(d.Created) > 0 {
		reply.NextTaskID = d.Created[len(d.Created)-1]
	}
	return reply
}

// ProtocolStatus is the status of a run on a worker in the protocol's terms, which tell
// apart three ways of being open. d is nil if it is not known.
func ProtocolStatus(status machine.Status, d *machine.Decision) string {
	switch {
	case status == machine.Blocked || (status == machine.Running && d != nil && !d.Open):
		return "waiting"
	case status == machine.Running && d != nil && d.Number == 1:
		return "pending"
	default:
		return string(status)
	}
}

// replayFailureWords mark a failure that the same code would meet again on the same history.
// The protocol has no code for that, so Durable Workflow's SDKs say it only in words.
var replayFailureWords = []string{
	"determinis", "replay failed", "replay error", "history shape", "historyshape", "cannot decode",
	"unsupported_payload_codec",
}

func failWorkflowTask(c *call, r workers.Report, body *api.Report) (*api.DecisionReply, error) {
	failure, err := failureOf(c, body)
	if err != nil {
		return nil, err
	}
	if failure.Type == "WorkflowTaskWaitingForHistory" {
		decided, err := c.Node.Workers.Decide(c.Context(), r, nil, workers.StreamReport{})
		return decisionReply(&decided, "waiting_for_history"), err
	}
	text := strings.ToLower(failure.Type + " " + body.Failure.Value.Reason + " " + failure.Message)
	permanent := slices.ContainsFunc(replayFailureWords, func(word string) bool { return strings.Contains(text, word) })
	decided, err := c.Node.Workers.FailDecision(c.Context(), r, failure, permanent)
	return decisionReply(&decided, "failed"), err
}

func workflowTaskHeartbeat(c *call, r workers.Report, _ *api.Report) (*api.RenewedLease, error) {
	lease, err := c.Node.Workers.Renew(c.Context(), r, nil)
	return &api.RenewedLease{
		Renewed: true, Owner: r.WorkerID, ExpiresAt: httpcall.Time(lease.ExpiresAt),
		RunStatus: string(machine.Running), TaskStatus: "leased",
	}, err
}

func workflowTaskHistory(c *call, r workers.Report, body *api.TaskHistoryRequest) (*api.TaskHistory, error) {
	var from workers.Place
	var size int
	token, _ := base64.StdEncoding.DecodeString(body.Token) // What does not decode does not scan either.
	_, err := fmt.Sscanf(string(token), historyTokenFormat, &from.Shown, &from.Settled, &size)
	if err != nil || from.Settled < 0 || from.Settled > from.Shown {
		return nil, problem.Field("next_history_page_token", "is not one that this server gave out")
	}
	if body.PageSize > 0 {
		size = body.PageSize
	}
	page, err := c.Node.Workers.TaskHistory(c.Context(), r, from, taskPageSize(size))
	return new(historyPage(&page, size)), err
}
