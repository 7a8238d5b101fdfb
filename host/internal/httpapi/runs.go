package httpapi

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

const payloadCodec = "json"

// valueOf shows a payload in a reply.
func valueOf(p history.Payload) json.RawMessage { return p.Data }

func bucketOf(status machine.Status) machine.Status {
	switch status {
	case machine.Blocked:
		return machine.Running
	case machine.Cancelled, machine.Terminated:
		return machine.Failed
	default:
		return status
	}
}

func runView(run *machine.Summary) object {
	return object{
		"workflow_id": run.WorkflowID, "run_id": run.RunID, "run_number": run.Number, "workflow_type": run.Type,
		"status": run.Status, "status_bucket": bucketOf(run.Status), "is_terminal": !run.Status.Open(),
		"module": optional(run.Module), "task_queue": optional(run.Queue), "business_key": optional(run.BusinessKey),
		"started_at": timestamp(run.StartedAt), "closed_at": timestamp(run.ClosedAt),
	}
}

func blockedView(b *history.Blocked) object {
	return object{"kind": b.Kind, "reason": b.Reason, "stack": b.Stack}
}

// addOutcome adds how the run ended, or why it is blocked.
func addOutcome(view object, r *engine.Result) {
	switch {
	case r.Blocked != nil:
		view["blocked"] = blockedView(r.Blocked)
	case r.Last == nil || r.ContinuedTo != "":
	case r.Status == machine.Completed:
		view["output"] = valueOf(r.Last.Payload)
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
	addOutcome(view, &r)
	return ok(view)
}

func describe(c *call) (reply, error) {
	d, err := c.engine.Describe(c.Context(), c.Address, c.RunID)
	if err != nil {
		return reply{}, err
	}
	open := d.Status.Open()
	view := runView(&d.Summary)
	view["namespace"], view["run_count"], view["is_current_run"] = c.Namespace, d.RunCount, d.Current
	view["payload_codec"], view["input"] = payloadCodec, valueOf(d.Input)
	view["memo"], view["search_attributes"] = d.Memo, d.SearchAttributes
	view["waiting_on"], view["open_steps"] = waitingOn(&d), d.Open.OpenSteps()
	view["actions"] = object{"can_query": true, "can_signal": open, "can_update": d.Status == machine.Running, "can_cancel": open, "can_terminate": open}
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
	addOutcome(view, &d.Result)
	return ok(view)
}

// maxWaits bounds the list of what a run waits for.
const maxWaits = 1000

func waitingOn(d *engine.Description) []object {
	waits := []object{}
	if d.WakeAt != 0 {
		waits = append(waits, object{"kind": "timer", "fire_at": timestamp(d.WakeAt)})
	}
	steps := []object{}
	for _, activity := range firstOf(d.Open.Activities) {
		wait := object{
			"kind": "activity", "name": activity.Name, "step": activity.Step, "attempt": activity.Attempt,
			"last_error": nil, "next_retry_at": timestamp(activity.RetryAt),
		}
		if activity.LastError != nil {
			wait["last_error"] = activity.LastError.Message
		}
		if activity.Remote {
			wait["task_queue"] = optional(activity.Queue)
		}
		steps = append(steps, wait)
	}
	for _, call := range firstOf(d.Open.Calls) {
		wait := object{"kind": "outgoing_signal", "name": call.Name, "step": call.Step, "workflow_id": call.Target}
		if call.IsChild() {
			wait["kind"] = "child"
		}
		steps = append(steps, wait)
	}
	for _, update := range firstOf(d.Open.Updates) {
		waits = append(waits, object{"kind": "update", "name": update.Name})
	}
	for _, stream := range slices.Sorted(maps.Keys(d.Open.Awaited)) {
		waits = append(waits, object{"kind": "message", "name": stream})
	}
	for _, name := range d.Listening {
		waits = append(waits, object{"kind": "signal", "name": name})
	}
	waits = waits[:min(len(waits), maxWaits/2)]
	return append(steps[:min(len(steps), maxWaits-len(waits)):len(steps)], waits...)
}

func firstOf[V any](byStep map[int64]V) []V {
	return machine.InOrder(byStep)[:min(len(byStep), maxWaits)]
}
