package workerapi

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/workers"
	"github.com/reprise-engine/reprise/sdk/api"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

func exchange(c *call, body *api.ExchangeRequest) (*api.ExchangeReply, error) {
	p, err := pollOf(c, machine.RunActivity, &api.PollRequest{
		WorkerRef: body.WorkerRef, Queue: body.Queue, RequestID: body.RequestID, Timeout: body.Timeout, Lease: body.Lease,
	})
	p.Room, p.Repeated = min(body.Room, workers.MaxRoom), body.Repeat
	switch {
	case err != nil:
		return nil, err
	case p.RequestID == "":
		return nil, problem.Field("poll_request_id", "is required")
	case p.Room < 0:
		return nil, problem.Field("room", "is negative")
	case len(body.Outcomes) > workers.MaxRoom:
		return nil, problem.Field("outcomes", "has %d; the limit is %d", len(body.Outcomes), workers.MaxRoom)
	}
	outcomes := make([]workers.Outcome, len(body.Outcomes))
	for i := range body.Outcomes {
		if outcomes[i], err = outcomeOf(c, p.WorkerID, &body.Outcomes[i]); err != nil {
			return nil, err
		}
	}
	x, err := c.Node.Workers.Exchange(c.Context(), p, outcomes)
	if err != nil {
		return nil, err
	}
	reply := &api.ExchangeReply{Status: string(x.Status)}
	for _, a := range x.Assigned {
		reply.Tasks = append(reply.Tasks, exchangedTask(a))
	}
	for _, result := range x.Results {
		reply.Outcomes = append(reply.Outcomes, receiptOf(c, result))
	}
	return reply, nil
}

func outcomeOf(c *call, workerID string, given *api.Outcome) (o workers.Outcome, err error) {
	o.Report = workers.Report{Namespace: c.Namespace, WorkerID: workerID, TaskID: given.TaskID, Kind: machine.RunActivity}
	o.Emitted, o.Error = given.Emitted, given.Error
	switch {
	case (given.Error == nil) == (given.Result == nil):
		return o, problem.Field("outcomes", "must each have either a result or an error")
	case given.Error != nil:
		cutDown(c, o.Error)
	default:
		o.Result = history.JSONPayload(given.Result)
		if err := c.Engine.Limits.CheckValue("the activity's result", given.Result); err != nil {
			o.Outcome = machine.Unrecordable(abi.ErrorLimit, err)
		}
	}
	o.Attempt, err = attemptOf(given.AttemptID, given.TaskID)
	return o, err
}

func receiptOf(c *call, result error) api.OutcomeReceipt {
	refusal := problem.Of(result)
	switch {
	case result == nil:
		return api.OutcomeReceipt{Status: api.OutcomeRecorded}
	case refusal != nil && c.StatusOf(refusal.Reason) < http.StatusTooManyRequests:
		return api.OutcomeReceipt{Status: api.OutcomeRefused, Reason: string(refusal.Reason), Message: refusal.Message}
	case !errors.Is(result, workers.ErrPending):
		c.Engine.LogFailure(c.Context(), "record a worker's outcome, which it will send again", result)
	}
	return api.OutcomeReceipt{Status: api.OutcomePending, Message: result.Error()}
}

func exchangedTask(a *workers.Assignment) api.ExchangedTask {
	deadline := a.Attempt.Deadline
	if ms := a.Attempt.TimeoutMS; ms < machine.LongestMS {
		own := a.StartedAt + ms*1000
		deadline = min(cmp.Or(deadline, own), own)
	}
	return api.ExchangedTask{
		RunRef: api.RunRef{WorkflowID: a.WorkflowID, RunID: a.RunID}, ID: a.TaskID, AttemptID: attemptID(a.TaskID, a.Number),
		Key: a.Key(), Attempt: a.Number, Activity: a.Attempt.Name, Arguments: httpcall.ValueOf(a.Arguments),
		Heartbeat: a.Attempt.Heartbeat, Env: a.Env, ExpiresAt: httpcall.Time(a.ExpiresAt), Deadline: httpcall.Time(deadline),
	}
}

func emit(c *call, r workers.Report, body *api.EmitRequest) (*api.EmitReply, error) {
	chunk := engine.Chunk{Stream: string(body.Stream), Value: history.JSONPayload(body.Chunk), RequestID: string(body.RequestID)}
	if body.Chunk == nil {
		return nil, problem.Field("chunk", "is required")
	}
	l := c.Engine.Limits
	err := cmp.Or(l.CheckName("stream", chunk.Stream), l.CheckName("request_id", chunk.RequestID), l.CheckValue("the chunk", body.Chunk))
	if err == nil {
		err = c.Node.Workers.Emit(c.Context(), r, chunk)
	}
	return &api.EmitReply{Recorded: true}, err
}
