package workerapi

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/workers"
	"github.com/reprise-engine/reprise/sdk/api"
	"github.com/reprise-engine/reprise/wasm/history"
)

const defaultTaskPage = 500

func poll[Task any](
	plane machine.TaskKind, show func(*workers.Poll, *workers.Assignment) *Task,
) func(*call, *api.PollRequest) (*api.PollReply[Task], error) {
	return func(c *call, body *api.PollRequest) (*api.PollReply[Task], error) {
		p, err := pollOf(c, plane, body)
		if err != nil {
			return nil, err
		}
		status, task, err := c.Node.Workers.Poll(c.Context(), p)
		if refusal := problem.Of(err); refusal != nil {
			return nil, refusal.With("task", nil)
		}
		if task == nil {
			return &api.PollReply[Task]{Status: string(status)}, err
		}
		return &api.PollReply[Task]{Task: show(&p, task), Status: string(status)}, nil
	}
}

func pollOf(c *call, plane machine.TaskKind, body *api.PollRequest) (workers.Poll, error) {
	registration, workerErr := Registration(c, body.WorkerRef)
	waitMS, waitErr := httpcall.Millis("timeout_seconds", *cmp.Or(body.Timeout, new(workers.DefaultPollWait.Seconds())))
	leaseMS, leaseErr := httpcall.Millis("lease_seconds", body.Lease)
	p := workers.Poll{
		Registration: registration, Queue: string(body.Queue), Build: string(body.Build), Plane: plane,
		Kinds:     []machine.TaskKind{plane},
		RequestID: strings.TrimSpace(string(body.RequestID)), Wait: c.AtMostLongPoll(waitMS),
		PageSize: taskPageSize(body.PageSize),
	}
	if plane == machine.RunActivity && leaseMS != 0 {
		const shortestMS, longestMS = 1000, 3_600_000
		p.Lease = machine.Duration(min(max(leaseMS, shortestMS), longestMS))
	}
	if plane == machine.Decide && body.Kinds != nil {
		p.Kinds = nil
		for _, kind := range slices.Compact(slices.Sorted(slices.Values(body.Kinds))) {
			p.Kinds = append(p.Kinds, machine.TaskKind(kind))
		}
		isOther := func(k machine.TaskKind) bool { return k != machine.Decide && k != machine.Validate }
		if len(p.Kinds) == 0 || slices.ContainsFunc(p.Kinds, isOther) {
			return p, problem.Field("task_kinds", "must list %s, %s or both", machine.Decide, machine.Validate)
		}
	}
	l := c.Engine.Limits
	return p, cmp.Or(workerErr, l.CheckName("task_queue", p.Queue), l.CheckOptionalName("poll_request_id", p.RequestID),
		waitErr, leaseErr)
}

func taskPageSize(asked int) int {
	if asked <= 0 {
		return defaultTaskPage
	}
	return min(asked, httpcall.LargestHistoryPage)
}

func taskOf(p *workers.Poll, a *workers.Assignment) api.Task {
	return api.Task{
		RunRef: api.RunRef{WorkflowID: a.WorkflowID, RunID: a.RunID}, Queue: p.Queue, PayloadCodec: "avro",
		Owner: p.WorkerID, ExpiresAt: httpcall.Time(a.ExpiresAt),
	}
}

func runTask(p *workers.Poll, a *workers.Assignment) *api.RunTask {
	t := &api.RunTask{
		Task: taskOf(p, a), TaskHistory: historyPage(&a.History, p.PageSize), Kind: string(a.Kind), Type: a.Run.Type,
		Build: a.Run.Build, RunStatus: ProtocolStatus(a.Run.Status, nil), LastSequence: a.History.Total,
	}
	switch a.Kind {
	case machine.Decide:
		t.ID, t.Attempt, t.Arguments, t.WorkflowUpdateID = a.TaskID, a.Number, httpcall.EnvelopeOf(a.Input), &a.Update
		return t
	case machine.Query:
		t.QueryTaskID, t.QueryAttempt = a.TaskID, a.Number
		t.QueryName, t.QueryArguments = a.Name, httpcall.EnvelopeOf(a.Arguments)
	default:
		t.ValidationTaskID, t.UpdateID, t.ValidationAttempt = a.TaskID, a.TaskID, a.Number
		t.UpdateName, t.UpdateArguments = a.Name, httpcall.EnvelopeOf(a.Arguments)
	}
	t.WorkflowArguments, t.HistoryExport = httpcall.EnvelopeOf(a.Input), httpcall.NullValue.Data
	return t
}

func activityTask(p *workers.Poll, a *workers.Assignment) *api.ActivityTask {
	attempt := a.Attempt
	t := &api.ActivityTask{
		Task: taskOf(p, a), ID: a.TaskID, AttemptID: attemptID(a.TaskID, a.Number), Key: a.Key(),
		Attempt:  int(a.Number),
		Activity: attempt.Name, Arguments: *httpcall.EnvelopeOf(a.Arguments), HeartbeatDetails: attempt.Heartbeat,
	}
	after := func(since, ms int64) time.Time {
		if ms == 0 || ms >= machine.LongestMS {
			return time.Time{}
		}
		return httpcall.Time(since + ms*1000)
	}
	t.RetryPolicy.MaxAttempts = attempt.MaxAttempts
	t.Deadlines.StartToClose = after(a.StartedAt, attempt.TimeoutMS)
	t.Deadlines.Heartbeat = after(a.LastHeartbeatAt, attempt.HeartbeatTimeoutMS)
	t.Deadlines.ScheduleToClose = httpcall.Time(attempt.Deadline)
	return t
}

func attemptID(taskID string, number int64) string { return fmt.Sprintf("%s.%d", taskID, number) }

const historyTokenFormat = "%d %d %d"

// payloadForReplay leaves out the key of a run's first step, if that is a wait for a message. The key
// names the cursor. Python's replay holds back the messages that came before such a wait until it has
// matched the wait, so it would find another key than the first pass did, and block the run.
func payloadForReplay(e *history.Event) object {
	view := httpcall.EventPayload(e, true)
	if e.Step == 1 && strings.HasPrefix(string(e.Fields["condition_key"]), `"message-stream:`) {
		delete(view, "condition_key")
	}
	return view
}

func historyPage(page *workers.WorkerPage, size int) api.TaskHistory {
	h := api.TaskHistory{Events: make([]api.TaskEvent, len(page.Events)), Total: page.Total}
	for i := range page.Events {
		e := &page.Events[i]
		h.Events[i] = api.TaskEvent{
			ID: fmt.Sprintf("%s-e%d", e.RunID, e.Seq), Sequence: page.Skipped + int64(i) + 1, Type: string(e.Type),
			Time: httpcall.Time(e.Time), Payload: httpcall.Marshal(payloadForReplay(e)),
		}
	}
	if page.Next != nil {
		h.Next = httpcall.PageToken(fmt.Sprintf(historyTokenFormat, page.Next.Shown, page.Next.Settled, size))
	}
	return h
}
