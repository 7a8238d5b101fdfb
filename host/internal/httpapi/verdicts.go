package httpapi

import (
	"cmp"
	"encoding/json"
	"net/http"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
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
	verdict := engine.Verdict{Result: nullValue}
	if !isEmpty(body.Envelope) {
		verdict.Result, err = c.sealedValue("result_envelope", body.Envelope)
	} else if body.Result != nil {
		verdict.Result, err = history.JSONPayload(body.Result), c.engine.Limits.CheckValue("the result", body.Result)
	}
	if refusal := problem.Of(err); refusal != nil && refusal.Field == "" {
		// The caller hears of the limit, and need not wait for a time-out.
		_, failErr := c.answer(r, engine.Verdict{Failure: &abi.Error{Type: abi.ErrorLimit, Message: refusal.Message}, Reason: refusal.Reason}, "")
		return reply{}, cmp.Or(failErr, err)
	} else if err != nil {
		return reply{}, err
	}
	return c.answer(r, verdict, "completed")
}

func approveUpdate(c *call) (reply, error) {
	r, err := c.readReport(machine.Validate, &reportBody{})
	if err != nil {
		return reply{}, err
	}
	return c.answer(r, engine.Verdict{}, "approved")
}

// turnDown serves a query's failure and an update's rejection.
func turnDown(kind machine.TaskKind, usual problem.Reason) func(*call) (reply, error) {
	return func(c *call) (reply, error) {
		var body reportBody
		r, err := c.readReport(kind, &body)
		if err != nil {
			return reply{}, err
		}
		var verdict engine.Verdict
		if verdict.Failure, err = c.failure(&body); err != nil {
			return reply{}, err
		}
		f, outcome := &body.Failure.value, "failed"
		if !isEmpty(f.Errors) && c.engine.Limits.CheckValue("validation_errors", f.Errors) == nil {
			verdict.Errors = f.Errors
		}
		if verdict.Reason = cmp.Or(problem.Reason(f.Reason), usual); verdict.Reason == problem.UpdateRejected {
			outcome = "rejected"
		}
		return c.answer(r, verdict, outcome)
	}
}

func (c *call) answer(r engine.Report, verdict engine.Verdict, outcome string) (reply, error) {
	err := c.engine.Answer(c.Context(), r, verdict)
	if refusal := problem.Of(err); problem.IsRefusal(err) {
		return reply{}, refusal.With("outcome", "rejected").With("status", c.statusOf(refusal.Reason))
	}
	return reply{http.StatusOK, object{"outcome": outcome, "reason": optional(string(verdict.Reason)), "status": http.StatusOK}}, err
}
