package workerapi

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/workers"
	"github.com/reprise-engine/reprise/sdk/api"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// readReport has every reply repeat the task and its attempt.
func readReport(c *call, kind machine.TaskKind, body *api.Report) (_ workers.Report, err error) {
	r := workers.Report{Namespace: c.Namespace, WorkerID: string(body.Owner), TaskID: c.Name, Kind: kind}
	if err := c.Engine.Limits.CheckName("lease_owner", r.WorkerID); err != nil {
		return r, err
	}
	var attemptField string
	switch f := &c.Frame; kind {
	case machine.RunActivity:
		f.TaskID, f.ActivityAttemptID = c.Name, &body.ActivityAttempt
		r.Attempt, err = attemptOf(body.ActivityAttempt, c.Name)
		return r, err
	case machine.Decide:
		f.TaskID, f.WorkflowAttempt = c.Name, &body.WorkflowAttempt
		attemptField, r.Attempt = "workflow_task_attempt", body.WorkflowAttempt
	case machine.Query:
		f.QueryTaskID, f.QueryAttempt = c.Name, &body.QueryAttempt
		attemptField, r.Attempt = "query_task_attempt", body.QueryAttempt
	default:
		f.ValidationTaskID, f.UpdateID, f.ValidationAttempt = c.Name, c.Name, &body.ValidationAttempt
		attemptField, r.Attempt = "update_validation_attempt", body.ValidationAttempt
	}
	if r.Attempt < 1 {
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

func failureOf(c *call, body *api.Report) (*abi.Error, error) {
	f := &body.Failure.Value
	if !body.Failure.Given {
		return nil, problem.Field("failure", "is required")
	}
	most := c.Engine.Limits.NameBytes
	f.Class, f.Reason = cut(f.Class, most), cut(f.Reason, most)
	failure := &abi.Error{Type: f.Type, Message: f.Message, Stack: f.Stack, NonRetryable: f.NonRetryable}
	if !api.IsEmpty(f.Details) {
		if _, text, err := httpcall.Unseal("details", f.Details); err == nil {
			failure.Details = text
		} else {
			failure.Details = f.Details
		}
	}
	cutDown(c, failure)
	return failure, nil
}

// cutDown brings a failure within the limits, since a worker that is refused has nothing else to send.
func cutDown(c *call, f *abi.Error) {
	l := c.Engine.Limits
	f.Message = cut(cmp.Or(f.Message, f.Type, "the worker gave no message"), l.PayloadBytes/4)
	f.Type, f.Stack = cut(f.Type, l.NameBytes), cut(f.Stack, l.PayloadBytes/4)
	if l.CheckError("the failure", f) != nil {
		f.Details = nil
	}
}

func cut(text string, most int64) string {
	return strings.ToValidUTF8(text[:min(int64(len(text)), most)], "")
}
