package httpapi

import (
	"cmp"
	"net/http"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// The protocol tells apart three ways in which a run on a worker can be open.
const (
	pending machine.Status = "pending"
	waiting machine.Status = "waiting"
)

// protocolStatus is the status of a run on a worker in those terms. d is nil if it is not known.
func protocolStatus(status machine.Status, d *machine.Decision) machine.Status {
	switch {
	case status == machine.Blocked || (status == machine.Running && d != nil && !d.Open):
		return waiting
	case status == machine.Running && d != nil && d.Number == 1:
		return pending
	default:
		return status
	}
}

func (c *call) statusOfRun(run *machine.Summary, d *machine.Decision) machine.Status {
	if run.OnWorker() && c.speaksProtocol() {
		return protocolStatus(run.Status, d)
	}
	return run.Status
}

func (c *call) runView(run *machine.Summary) object {
	return object{
		"workflow_id": run.WorkflowID, "run_id": run.RunID, "run_number": run.Number, "workflow_type": run.Type,
		"status": c.statusOfRun(run, nil), "status_bucket": run.Status.Bucket(), "is_terminal": !run.Status.Open(),
		"module": optional(run.Module), "task_queue": optional(run.Queue), "business_key": optional(run.BusinessKey),
		"compatibility": optional(run.Build), "search_attributes": run.SearchAttributes,
		"started_at": timestamp(run.StartedAt), "closed_at": timestamp(run.ClosedAt),
	}
}

func blockedView(b *history.Blocked) object {
	return object{"kind": b.Kind, "reason": b.Reason, "stack": b.Stack}
}

// addOutcome adds how the run ended, or why it is blocked.
func (c *call) addOutcome(view object, r *engine.Result) {
	switch {
	case r.Blocked != nil:
		view["blocked"] = blockedView(r.Blocked)
	case r.Last == nil || r.ContinuedTo != "":
	case r.Status == machine.Completed:
		c.setValue(view, "output", r.Last.Payload)
	case r.Last.Error != nil:
		view["failure"] = r.Last.Error
	default:
		view["failure"] = abi.Error{Type: string(r.Status), Message: r.Last.Reason}
	}
}

func result(c *call) (reply, error) {
	wait, err := c.wait()
	if err != nil {
		return reply{}, err
	}
	r, err := c.engine.Result(c.Context(), c.Address, c.RunID, wait)
	if err != nil {
		return reply{}, err
	}
	view := object{"workflow_id": r.WorkflowID, "run_id": r.RunID, "status": r.Status, "is_terminal": !r.Status.Open()}
	if r.Status == machine.Running {
		return reply{http.StatusAccepted, view}, nil
	}
	c.addOutcome(view, &r)
	return ok(view)
}

func describe(c *call) (reply, error) {
	d, err := c.engine.Describe(c.Context(), c.Address, c.RunID)
	if err != nil {
		return reply{}, err
	}
	open := d.Status.Open()
	waits, err := c.waitingOn(&d)
	if err != nil {
		return reply{}, err
	}
	view := c.runView(&d.Summary)
	view["status"] = c.statusOfRun(&d.Summary, &d.Decision)
	view["namespace"], view["run_count"], view["is_current_run"] = c.Namespace, d.RunCount, d.Current
	view["payload_codec"] = c.payloadCodec()
	c.setValue(view, "input", d.Input)
	view["memo"] = d.Memo
	view["unread_signals"], view["skipped_signals"], view["warnings"] = d.Backlog.Unread, d.Backlog.Skipped, d.Backlog.Warnings
	view["waiting_on"], view["open_steps"], view["wait_kind"], view["wait_reason"] = waits, d.Open.OpenSteps(), nil, nil
	if len(waits) > 0 {
		view["wait_kind"], view["wait_reason"] = waits[0]["kind"], waits[0]["name"]
	}
	addDeadlines(view, &d)
	view["actions"] = object{
		"can_query": !d.OnWorker() || open || d.Status == machine.Completed, "can_signal": open, "can_update": d.Status == machine.Running,
		"can_cancel": open, "can_terminate": open, "can_repair": open && d.OnWorker(), "can_archive": false,
	}
	view["output"], view["blocked"], view["closed_reason"] = nil, nil, nil
	if d.ContinuedTo != "" {
		view["closed_reason"] = "continued"
	} else if !open {
		view["closed_reason"] = d.Status
	}
	view["continued_from_run_id"], view["continued_to_run_id"] = optional(d.ContinuedFrom), optional(d.ContinuedTo)
	view["cancel_requested"], view["parent_workflow_id"] = d.Open.CancelReason != nil, nil
	if d.Parent != nil {
		view["parent_workflow_id"] = d.Parent.WorkflowID
	}
	c.addOutcome(view, &d.Result)
	return ok(view)
}

func addDeadlines(view object, d *engine.Description) {
	add := func(kind string, since, timeoutMS int64) {
		if view[kind+"_timeout_seconds"], view[kind+"_deadline_at"] = nil, nil; timeoutMS > 0 {
			view[kind+"_timeout_seconds"], view[kind+"_deadline_at"] = float64(timeoutMS)/1000, timestamp(since+timeoutMS*1000)
		}
	}
	add("run", d.StartedAt, d.RunTimeoutMS)
	add("execution", d.ExecutionStartedAt, d.ExecutionTimeoutMS)
	view["last_progress_at"] = timestamp(max(d.Open.Clock, d.ClosedAt))
}

func listRuns(c *call) (reply, error) {
	after, err := c.pagePosition()
	size, sizeErr := c.number("page_size", store.DefaultLimit, 1, store.DefaultLimit)
	if err = cmp.Or(err, sizeErr); err != nil {
		return reply{}, err
	}
	query := store.RunQuery{Namespace: c.Namespace, WorkflowID: c.WorkflowID, AfterID: after, OldestFirst: true, Limit: size}
	runs, more, err := c.engine.Store.ListRuns(c.Context(), query)
	if err != nil {
		return reply{}, err
	}
	if len(runs) == 0 && after == "" {
		return reply{}, machine.NotFound(c.WorkflowID)
	}
	views := make([]object, len(runs))
	for i := range runs {
		views[i] = c.runView(&runs[i])
		views[i]["is_current_run"] = !more && i == len(runs)-1
	}
	view := object{"workflow_id": c.WorkflowID, "run_count": len(views), "runs": views, "next_page_token": nil}
	if more {
		view["next_page_token"] = pageToken(runs[len(runs)-1].RunID)
	}
	return ok(view)
}
