package httpapi

import (
	"cmp"
	"encoding/json"
	"net/http"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/host/internal/workers"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

func completeQuery(c *call) (reply, error) {
	var body struct {
		reportBody
		Envelope json.RawMessage `json:"result_envelope"`
	}
	r, err := c.readReport(machine.Query, &body)
	if err != nil {
		return reply{}, err
	}
	answer := rows.CallAnswer{Result: nullValue}
	if !isEmpty(body.Envelope) {
		answer.Result, err = c.sealedValue("result_envelope", body.Envelope)
	} else if body.Result != nil {
		answer.Result, err = history.JSONPayload(body.Result), c.engine.Limits.CheckValue("the result", body.Result)
	}
	if refusal := problem.Of(err); refusal != nil && refusal.Field == "" {
		// The caller hears of the limit, and need not wait for a time-out.
		_, failErr := c.answer(r, rows.CallAnswer{Failure: &abi.Error{Type: abi.ErrorLimit, Message: refusal.Message}, Reason: refusal.Reason}, "")
		return reply{}, cmp.Or(failErr, err)
	} else if err != nil {
		return reply{}, err
	}
	return c.answer(r, answer, "completed")
}

func approveUpdate(c *call) (reply, error) {
	r, err := c.readReport(machine.Validate, &reportBody{})
	if err != nil {
		return reply{}, err
	}
	return c.answer(r, rows.CallAnswer{}, "approved")
}

// turnDown serves a query's failure and an update's rejection.
func turnDown(kind machine.TaskKind, usual problem.Reason) func(*call) (reply, error) {
	return func(c *call) (reply, error) {
		var body reportBody
		r, err := c.readReport(kind, &body)
		if err != nil {
			return reply{}, err
		}
		var answer rows.CallAnswer
		if answer.Failure, err = c.failure(&body); err != nil {
			return reply{}, err
		}
		f, outcome := &body.Failure.value, "failed"
		if !isEmpty(f.Errors) && c.engine.Limits.CheckValue("validation_errors", f.Errors) == nil {
			answer.Errors = f.Errors
		}
		if answer.Reason = cmp.Or(problem.Reason(f.Reason), usual); answer.Reason == problem.UpdateRejected {
			outcome = "rejected"
		}
		return c.answer(r, answer, outcome)
	}
}

func (c *call) answer(r workers.Report, answer rows.CallAnswer, outcome string) (reply, error) {
	err := c.node.Workers.Answer(c.Context(), r, answer)
	if refusal := problem.Of(err); problem.IsRefusal(err) {
		return reply{}, refusal.With("outcome", "rejected").With("status", c.statusOf(refusal.Reason))
	}
	return reply{http.StatusOK, object{"outcome": outcome, "reason": optional(string(answer.Reason)), "status": http.StatusOK}}, err
}
