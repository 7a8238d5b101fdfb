package httpapi

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"strconv"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// reportBody is what every report on a task may carry.
type reportBody struct {
	Owner             name               `json:"lease_owner"`
	WorkflowAttempt   int64              `json:"workflow_task_attempt"`
	ActivityAttempt   string             `json:"activity_attempt_id"`
	QueryAttempt      int64              `json:"query_task_attempt"`
	ValidationAttempt int64              `json:"update_validation_attempt"`
	Result            json.RawMessage    `json:"result"`
	Failure           loose[failureBody] `json:"failure"`
}

func (b *reportBody) common() *reportBody { return b }

type failureBody struct {
	Message      string          `json:"message"`
	Type         string          `json:"type"`
	Reason       string          `json:"reason"`
	Stack        string          `json:"stack_trace"`
	Class        string          `json:"class"`
	Code         json.RawMessage `json:"code"`
	NonRetryable bool            `json:"non_retryable"`
	Details      json.RawMessage `json:"details"`
	Errors       json.RawMessage `json:"validation_errors"`
}

// readReport reads the body, and has every reply echo the task and its attempt.
func (c *call) readReport(kind machine.TaskKind, into interface{ common() *reportBody }) (_ engine.Report, err error) {
	if err := c.readJSON(into); err != nil {
		return engine.Report{}, err
	}
	body := into.common()
	r := engine.Report{Namespace: c.Namespace, WorkerID: string(body.Owner), TaskID: c.name, Kind: kind}
	if err := c.engine.Limits.CheckName("lease_owner", r.WorkerID); err != nil {
		return r, err
	}
	var attemptField string
	switch kind {
	case machine.RunActivity:
		c.echo = object{"task_id": c.name, "activity_attempt_id": body.ActivityAttempt}
		r.Attempt, err = attemptOf(body.ActivityAttempt, c.name)
		return r, err
	case machine.Decide:
		c.echo, attemptField, r.Attempt = object{"task_id": c.name}, "workflow_task_attempt", body.WorkflowAttempt
	case machine.Query:
		c.echo, attemptField, r.Attempt = object{"query_task_id": c.name}, "query_task_attempt", body.QueryAttempt
	default:
		c.echo, attemptField, r.Attempt = object{"update_validation_task_id": c.name, "update_id": c.name}, "update_validation_attempt", body.ValidationAttempt
	}
	if c.echo[attemptField] = r.Attempt; r.Attempt < 1 {
		return r, problem.Field(attemptField, "is required, and counts from 1")
	}
	return r, nil
}

// attemptOf reads an attemptID. One that this server never gave out is attempt zero, which no task has.
func attemptOf(id, taskID string) (int64, error) {
	if id == "" {
		return 0, problem.Field("activity_attempt_id", "is required")
	}
	dot := strings.LastIndex(id, ".")
	number, err := strconv.ParseInt(id[dot+1:], 10, 64)
	if dot < 0 || err != nil {
		return 0, nil
	}
	if id[:dot] != taskID {
		return 0, problem.New(problem.AttemptOfOtherTask, "attempt %.200q is not one of task %.200q", id, taskID)
	}
	return number, nil
}

// failure cuts a report down to the limits, since a worker that is refused has nothing else to send.
func (c *call) failure(body *reportBody) (*abi.Error, error) {
	f := &body.Failure.value
	if !body.Failure.given {
		return nil, problem.Field("failure", "is required")
	}
	l := c.engine.Limits
	cut := func(text string, most int64) string {
		return strings.ToValidUTF8(text[:min(int64(len(text)), most)], "")
	}
	f.Class, f.Reason = cut(f.Class, l.NameBytes), cut(f.Reason, l.NameBytes)
	failure := &abi.Error{
		Type: cut(f.Type, l.NameBytes), Message: cut(cmp.Or(f.Message, f.Type, "the worker gave no message"), l.PayloadBytes/4),
		Stack: cut(f.Stack, l.PayloadBytes/4), NonRetryable: f.NonRetryable,
	}
	if !isEmpty(f.Details) {
		if _, text, err := unseal("details", f.Details); err == nil {
			failure.Details = text
		} else {
			failure.Details = f.Details
		}
	}
	if l.CheckError("the failure", failure) != nil {
		failure.Details = nil
	}
	return failure, nil
}

func completeActivity(c *call) (reply, error) {
	var body reportBody
	r, err := c.readReport(machine.RunActivity, &body)
	if err != nil {
		return reply{}, err
	}
	var outcome machine.Outcome
	outcome.Result, err = c.result(body.Result)
	if refusal := problem.Of(err); refusal != nil && refusal.Field == "" {
		// The result is over a limit, as that of every further attempt would be.
		outcome = machine.Outcome{Error: &abi.Error{Type: abi.ErrorLimit, Message: refusal.Message, NonRetryable: true}}
		_, failErr := c.engine.FinishActivity(c.Context(), r, outcome)
		return reply{}, cmp.Or(failErr, err)
	} else if err != nil {
		return reply{}, err
	}
	return c.finishActivity(r, outcome, "completed")
}

func failActivity(c *call) (reply, error) {
	var body reportBody
	r, err := c.readReport(machine.RunActivity, &body)
	if err != nil {
		return reply{}, err
	}
	failure, err := c.failure(&body)
	if err != nil {
		return reply{}, err
	}
	f, fields := &body.Failure.value, history.Fields{}
	exception := object{"type": optional(failure.Type), "class": optional(f.Class), "message": failure.Message}
	if f.Class != "" {
		fields = machine.With(fields, "exception_class", f.Class)
	}
	if code := f.Code; !isEmpty(code) && int64(len(code)) <= c.engine.Limits.NameBytes {
		fields["code"], exception["code"] = code, code
	}
	if failure.Details != nil {
		maps.Copy(exception, object{"details": envelopeOf(history.JSONPayload(failure.Details)), "details_payload_codec": "avro"})
	}
	return c.finishActivity(r, machine.Outcome{Error: failure, Fields: machine.With(fields, "exception", exception)}, "failed")
}

func (c *call) finishActivity(r engine.Report, outcome machine.Outcome, name string) (reply, error) {
	next, err := c.engine.FinishActivity(c.Context(), r, outcome)
	if c.wouldEndPHPWorker(r, err) {
		return ok(object{"outcome": "ignored", "recorded": false, "reason": problem.StaleAttempt, "next_task_id": nil})
	}
	return reply{http.StatusOK, object{"outcome": name, "recorded": true, "reason": nil, "next_task_id": optional(next)}}, err
}

// wouldEndPHPWorker reports whether refusal tells a PHP worker that its attempt is stale. That worker
// exits on status 409 unless the run was cancelled or terminated, yet any activity may outlast its
// time-out, its lease or its run. So it is told the same with status 200.
func (c *call) wouldEndPHPWorker(r engine.Report, refusal error) bool {
	if problem.ReasonOf(refusal) != problem.StaleAttempt {
		return false
	}
	w, err := c.engine.Worker(c.Context(), engine.Registration{Namespace: r.Namespace, WorkerID: r.WorkerID})
	return err == nil && w.IsPHP()
}

func activityHeartbeat(c *call) (reply, error) {
	var body struct {
		reportBody
		Details   json.RawMessage `json:"details"`
		RenewOnly bool            `json:"renew_only"`
	}
	r, err := c.readReport(machine.RunActivity, &body)
	if err = cmp.Or(err, c.engine.Limits.CheckValue("the heartbeat", body.Details)); err != nil {
		return reply{}, err
	}
	details := body.Details
	if body.RenewOnly {
		details = nil
	} else if details == nil {
		details = nullValue.Data
	}
	lease, err := c.engine.Renew(c.Context(), r, details)
	if refusal := problem.Of(err); refusal != nil && (refusal.Facts["stop_reason"] != nil || c.wouldEndPHPWorker(r, err)) {
		view := object{
			"can_continue": false, "heartbeat_recorded": false, "reason": cmp.Or[any](refusal.Facts["stop_reason"], refusal.Reason),
			"lease_owner": r.WorkerID, "lease_expires_at": nil, "last_heartbeat_at": nil,
		}
		maps.Copy(view, refusal.Facts)
		return ok(view)
	}
	return reply{http.StatusOK, object{
		"can_continue": true, "cancel_requested": lease.CancelRequested, "heartbeat_recorded": details != nil, "reason": nil,
		"lease_owner": r.WorkerID, "lease_expires_at": timestamp(lease.ExpiresAt), "last_heartbeat_at": timestamp(lease.LastHeartbeatAt),
	}}, err
}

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
