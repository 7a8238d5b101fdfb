package httpapi

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/workers"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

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
		_, failErr := c.node.Workers.FinishActivity(c.Context(), r, outcome)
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

func (c *call) finishActivity(r workers.Report, outcome machine.Outcome, name string) (reply, error) {
	next, err := c.node.Workers.FinishActivity(c.Context(), r, outcome)
	if c.wouldEndPHPWorker(r, err) {
		return ok(object{"outcome": "ignored", "recorded": false, "reason": problem.StaleAttempt, "next_task_id": nil})
	}
	return reply{http.StatusOK, object{"outcome": name, "recorded": true, "reason": nil, "next_task_id": optional(next)}}, err
}

// wouldEndPHPWorker reports whether refusal tells a PHP worker that its attempt is stale. That worker
// exits on status 409 unless the run was cancelled or terminated, yet any activity may outlast its
// time-out, its lease or its run. So it is told the same with status 200.
func (c *call) wouldEndPHPWorker(r workers.Report, refusal error) bool {
	if problem.ReasonOf(refusal) != problem.StaleAttempt {
		return false
	}
	w, err := c.node.Workers.Find(c.Context(), workers.Registration{Namespace: r.Namespace, WorkerID: r.WorkerID})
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
	lease, err := c.node.Workers.Renew(c.Context(), r, details)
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
