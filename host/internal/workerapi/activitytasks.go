package workerapi

import (
	"cmp"
	"encoding/json"

	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/workers"
	"github.com/reprise-engine/reprise/sdk/api"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

func completeActivity(c *call, r workers.Report, body *api.Report) (*api.ReportReply, error) {
	result, err := c.Result(body.Result)
	if refusal := problem.Of(err); refusal != nil && refusal.Field == "" {
		_, failErr := c.Node.Workers.FinishActivity(c.Context(), r, machine.Unrecordable(abi.ErrorLimit, refusal))
		return nil, cmp.Or(failErr, err)
	} else if err != nil {
		return nil, err
	}
	return finishActivity(c, r, machine.Outcome{Result: result}, "completed")
}

func failActivity(c *call, r workers.Report, body *api.Report) (*api.ReportReply, error) {
	failure, err := failureOf(c, body)
	if err != nil {
		return nil, err
	}
	f, fields := &body.Failure.Value, history.Fields{}
	exception := object{
		"type": httpcall.OrNull(failure.Type), "class": httpcall.OrNull(f.Class), "message": failure.Message,
	}
	if f.Class != "" {
		fields = machine.With(fields, "exception_class", f.Class)
	}
	if code := f.Code; !api.IsEmpty(code) && int64(len(code)) <= c.Engine.Limits.NameBytes {
		fields["code"], exception["code"] = code, code
	}
	if failure.Details != nil {
		exception["details"], exception["details_payload_codec"] = nil, "avro"
		if envelope := httpcall.EnvelopeOf(history.JSONPayload(failure.Details)); envelope.Codec != "" {
			exception["details"] = envelope
		}
	}
	outcome := machine.Outcome{Error: failure, Fields: machine.With(fields, "exception", exception)}
	return finishActivity(c, r, outcome, "failed")
}

func finishActivity(c *call, r workers.Report, outcome machine.Outcome, name string) (*api.ReportReply, error) {
	next, err := c.Node.Workers.FinishActivity(c.Context(), r, outcome)
	if wouldEndPHPWorker(c, r, err) {
		return &api.ReportReply{Outcome: "ignored", Reason: string(problem.StaleAttempt)}, nil
	}
	return &api.ReportReply{Outcome: name, Recorded: true, NextTaskID: next}, err
}

// wouldEndPHPWorker reports whether refusal tells a PHP worker that its attempt is stale. That worker
// exits on status 409 unless the run was cancelled or terminated, yet any activity may outlast its
// time-out, its lease or its run. So it is told the same with status 200.
func wouldEndPHPWorker(c *call, r workers.Report, refusal error) bool {
	if problem.ReasonOf(refusal) != problem.StaleAttempt {
		return false
	}
	w, err := c.Node.Workers.Find(c.Context(), workers.Registration{Namespace: r.Namespace, WorkerID: r.WorkerID})
	return err == nil && w.IsPHP()
}

func activityHeartbeat(c *call, r workers.Report, body *api.ActivityHeartbeat) (*api.ActivityHeartbeatReply, error) {
	details := body.Details
	if err := c.Engine.Limits.CheckValue("the heartbeat", details); err != nil {
		return nil, err
	}
	if body.RenewOnly {
		details = nil
	} else if details == nil {
		details = httpcall.NullValue.Data
	}
	lease, err := c.Node.Workers.Renew(c.Context(), r, details)
	refusal := problem.Of(err)
	if refusal != nil && (refusal.Facts["stop_reason"] != nil || wouldEndPHPWorker(c, r, err)) {
		// The facts of a closed run have the names of the reply's members.
		reply := &api.ActivityHeartbeatReply{Owner: r.WorkerID}
		err := json.Unmarshal(httpcall.Marshal(refusal.Facts), reply)
		reply.Reason = cmp.Or(reply.StopReason, string(refusal.Reason))
		return reply, err
	}
	return &api.ActivityHeartbeatReply{
		CanContinue: true, CancelRequested: &lease.CancelRequested, Recorded: details != nil, Owner: r.WorkerID,
		ExpiresAt: httpcall.Time(lease.ExpiresAt), LastHeartbeatAt: httpcall.Time(lease.LastHeartbeatAt),
	}, err
}
