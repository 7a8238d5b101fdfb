package httpapi

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/workers"
	"github.com/reprise-engine/reprise/wasm/history"
)

const defaultTaskPage = 500

type pollBody struct {
	workerBody
	Queue     name               `json:"task_queue"`
	Build     name               `json:"build_id"`
	RequestID name               `json:"poll_request_id"`
	Timeout   *float64           `json:"timeout_seconds"`
	Lease     float64            `json:"lease_seconds"`
	Kinds     []machine.TaskKind `json:"task_kinds"`
	PageSize  int                `json:"history_page_size"`
}

func poll(plane machine.TaskKind) func(*call) (reply, error) {
	return func(c *call) (reply, error) {
		var body pollBody
		if err := c.readJSON(&body); err != nil {
			return reply{}, err
		}
		p, err := c.pollOf(plane, &body)
		if err != nil {
			return reply{}, err
		}
		status, task, err := c.node.Workers.Poll(c.Context(), p)
		if refusal := problem.Of(err); refusal != nil {
			return reply{}, refusal.With("task", nil)
		}
		if task == nil {
			return reply{http.StatusOK, object{"task": nil, "poll_status": status}}, err
		}
		return ok(object{"task": taskView(&p, task), "poll_status": status})
	}
}

func (c *call) pollOf(plane machine.TaskKind, body *pollBody) (workers.Poll, error) {
	registration, workerErr := c.registration(body.workerBody)
	waitMS, waitErr := millis("timeout_seconds", *cmp.Or(body.Timeout, new(workers.DefaultPollWait.Seconds())))
	leaseMS, leaseErr := millis("lease_seconds", body.Lease)
	p := workers.Poll{
		Registration: registration, Queue: string(body.Queue), Build: string(body.Build), Plane: plane, Kinds: []machine.TaskKind{plane},
		RequestID: strings.TrimSpace(string(body.RequestID)), Wait: c.atMostLongPoll(waitMS), PageSize: taskPageSize(body.PageSize),
	}
	if plane == machine.RunActivity && leaseMS != 0 {
		const shortestMS, longestMS = 1000, 3_600_000
		p.Lease = machine.Duration(min(max(leaseMS, shortestMS), longestMS))
	}
	if plane == machine.Decide && body.Kinds != nil {
		p.Kinds = slices.Compact(slices.Sorted(slices.Values(body.Kinds)))
		if len(p.Kinds) == 0 || slices.ContainsFunc(p.Kinds, func(k machine.TaskKind) bool { return k != machine.Decide && k != machine.Validate }) {
			return p, problem.Field("task_kinds", "must list %s, %s or both", machine.Decide, machine.Validate)
		}
	}
	l := c.engine.Limits
	return p, cmp.Or(workerErr, l.CheckName("task_queue", p.Queue), l.CheckOptionalName("poll_request_id", p.RequestID), waitErr, leaseErr)
}

func taskPageSize(asked int) int {
	if asked <= 0 {
		return defaultTaskPage
	}
	return min(asked, largestHistoryPage)
}

func taskView(p *workers.Poll, a *workers.Assignment) object {
	view := object{
		"workflow_id": a.WorkflowID, "run_id": a.RunID, "task_queue": p.Queue, "payload_codec": "avro",
		"lease_owner": p.WorkerID, "lease_expires_at": timestamp(a.ExpiresAt),
	}
	if a.Kind == machine.RunActivity {
		addActivityTask(view, a)
		return view
	}
	view["task_kind"], view["workflow_type"], view["compatibility"] = a.Kind, a.Run.Type, optional(a.Run.Build)
	view["run_status"], view["last_history_sequence"] = protocolStatus(a.Run.Status, nil), a.History.Total
	addHistoryPage(view, &a.History, p.PageSize)
	switch a.Kind {
	case machine.Decide:
		view["task_id"], view["workflow_task_attempt"], view["arguments"] = a.TaskID, a.Number, envelopeOf(a.Input)
		view["workflow_update_id"] = optional(a.Update)
		return view
	case machine.Query:
		view["query_task_id"], view["query_task_attempt"] = a.TaskID, a.Number
		view["query_name"], view["query_arguments"] = a.Name, envelopeOf(a.Arguments)
	default:
		view["update_validation_task_id"], view["update_id"], view["update_validation_attempt"] = a.TaskID, a.TaskID, a.Number
		view["update_name"], view["update_arguments"] = a.Name, envelopeOf(a.Arguments)
	}
	view["workflow_arguments"], view["history_export"] = envelopeOf(a.Input), nil
	return view
}

func addActivityTask(view object, a *workers.Assignment) {
	attempt := a.Attempt
	view["task_id"], view["activity_attempt_id"], view["activity_execution_id"] = a.TaskID, attemptID(a.TaskID, a.Number), a.Key()
	view["attempt_number"], view["activity_type"], view["arguments"] = a.Number, attempt.Name, envelopeOf(a.Arguments)
	view["retry_policy"], view["heartbeat_details"] = object{"max_attempts": attempt.MaxAttempts}, attempt.Heartbeat
	after := func(since, ms int64) any {
		if ms == 0 || ms >= machine.LongestMS {
			return nil
		}
		return timestamp(since + ms*1000)
	}
	view["deadlines"] = object{
		"start_to_close": after(a.StartedAt, attempt.TimeoutMS), "heartbeat": after(a.LastHeartbeatAt, attempt.HeartbeatTimeoutMS),
		"schedule_to_close": timestamp(attempt.Deadline),
	}
}

func attemptID(taskID string, number int64) string { return fmt.Sprintf("%s.%d", taskID, number) }

const historyTokenFormat = "%d %d %d"

// payloadForReplay leaves out the key of a run's first step, if that is a wait for a message. The key
// names the cursor. Python's replay holds back the messages that came before such a wait until it has
// matched the wait, so it would find another key than the first pass did, and block the run.
func payloadForReplay(e *history.Event) object {
	view := eventPayload(e, true)
	if e.Step == 1 && strings.HasPrefix(string(e.Fields["condition_key"]), `"message-stream:`) {
		delete(view, "condition_key")
	}
	return view
}

func addHistoryPage(view object, page *workers.WorkerPage, size int) {
	events := make([]object, len(page.Events))
	for i := range page.Events {
		e := &page.Events[i]
		events[i] = object{
			"id": fmt.Sprintf("%s-e%d", e.RunID, e.Seq), "sequence": page.Skipped + int64(i) + 1, "event_type": e.Type,
			"recorded_at": timestamp(e.Time), "payload": payloadForReplay(e),
		}
	}
	view["history_events"], view["total_history_events"], view["next_history_page_token"] = events, page.Total, nil
	if page.Next != nil {
		view["next_history_page_token"] = pageToken(fmt.Sprintf(historyTokenFormat, page.Next.Shown, page.Next.Settled, size))
	}
}
