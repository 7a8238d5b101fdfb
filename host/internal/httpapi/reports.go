package httpapi

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/workers"
	"github.com/reprise-engine/reprise/wasm/abi"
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
func (c *call) readReport(kind machine.TaskKind, into interface{ common() *reportBody }) (_ workers.Report, err error) {
	if err := c.readJSON(into); err != nil {
		return workers.Report{}, err
	}
	body := into.common()
	r := workers.Report{Namespace: c.Namespace, WorkerID: string(body.Owner), TaskID: c.name, Kind: kind}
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
