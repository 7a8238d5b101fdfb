package workerapi

import (
	"cmp"
	"net/http"

	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/host/internal/workers"
	"github.com/reprise-engine/reprise/sdk/api"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

func completeQuery(c *call, r workers.Report, body *api.QueryAnswer) (_ *api.AnswerReply, err error) {
	result := httpcall.NullValue
	if !api.IsEmpty(body.Envelope) {
		result, err = c.SealedValue("result_envelope", body.Envelope)
	} else if body.Result != nil {
		result, err = history.JSONPayload(body.Result), c.Engine.Limits.CheckValue("the result", body.Result)
	}
	if refusal := problem.Of(err); refusal != nil && refusal.Field == "" {
		// The caller is told of the limit, and need not wait for a time-out.
		failure := &abi.Error{Type: abi.ErrorLimit, Message: refusal.Message}
		_, failErr := answerCall(c, r, rows.CallAnswer{Failure: failure, Reason: refusal.Reason}, "")
		return nil, cmp.Or(failErr, err)
	} else if err != nil {
		return nil, err
	}
	return answerCall(c, r, rows.CallAnswer{Result: result}, "completed")
}

func approveUpdate(c *call, r workers.Report, _ *api.Report) (*api.AnswerReply, error) {
	return answerCall(c, r, rows.CallAnswer{}, "approved")
}

// failCall serves a query's failure and an update's rejection.
func failCall(c *call, r workers.Report, body *api.Report) (*api.AnswerReply, error) {
	failure, err := failureOf(c, body)
	if err != nil {
		return nil, err
	}
	f, usual, outcome := &body.Failure.Value, problem.QueryRejected, "failed"
	if r.Kind == machine.Validate {
		usual = problem.UpdateRejected
	}
	answer := rows.CallAnswer{Failure: failure, Reason: cmp.Or(problem.Reason(f.Reason), usual)}
	if !api.IsEmpty(f.Errors) && c.Engine.Limits.CheckValue("validation_errors", f.Errors) == nil {
		answer.Errors = f.Errors
	}
	if answer.Reason == problem.UpdateRejected {
		outcome = "rejected"
	}
	return answerCall(c, r, answer, outcome)
}

func answerCall(c *call, r workers.Report, answer rows.CallAnswer, outcome string) (*api.AnswerReply, error) {
	err := c.Node.Workers.Answer(c.Context(), r, answer)
	if problem.IsRefusal(err) {
		refusal := problem.Of(err)
		return nil, refusal.With("outcome", "rejected").With("status", c.StatusOf(refusal.Reason))
	}
	return &api.AnswerReply{Outcome: outcome, Reason: string(answer.Reason), Status: http.StatusOK}, err
}
