package httpapi

import (
	"strings"

	"github.com/reprise-engine/reprise/wasm/history"
)

// eventPayload shows an event's fields under the protocol's names.
func eventPayload(e *history.Event) object {
	view := object{}
	if e.Step != 0 {
		view["sequence"] = e.Step
	}
	if e.Error != nil {
		view["message"], view["exception_type"], view["non_retryable"] = e.Error.Message, optional(e.Error.Type), e.Error.NonRetryable
		if view.setOptional(map[string]string{"stack_trace": e.Error.Stack}); e.Error.Details != nil {
			view["details"] = e.Error.Details
		}
	} else if field := payloadField[e.Type]; field != "" && e.Payload.Data != nil {
		view[field] = valueOf(e.Payload)
	}
	view.setOptional(map[string]string{"reason": e.Reason})
	switch family := string(e.Type); {
	case strings.HasPrefix(family, "Activity"):
		addActivityFields(view, e)
	case strings.HasPrefix(family, "Child"):
		view["child_workflow_type"] = e.Name
		view.setOptional(map[string]string{"child_workflow_instance_id": e.Target, "child_workflow_run_id": e.TargetRun})
	case strings.HasPrefix(family, "Signal"):
		view.setOptional(map[string]string{"signal_name": e.Name, "signal_id": e.ID, "target_workflow_id": e.Target})
	case strings.HasPrefix(family, "Update"):
		view.setOptional(map[string]string{"update_name": e.Name, "update_id": e.ID})
	case strings.HasPrefix(family, "Message"):
		addMessageFields(view, e)
	default:
		addRunFields(view, e)
	}
	return view
}

var payloadField = map[history.Type]string{
	history.WorkflowStarted: "arguments", history.WorkflowContinuedAsNew: "arguments", history.WorkflowCompleted: "output",
	history.ActivityScheduled: "arguments", history.ActivityCompleted: "result",
	history.ChildWorkflowScheduled: "arguments", history.ChildRunCompleted: "result",
	history.SignalReceived: "arguments", history.SignalSent: "arguments",
	history.UpdateAccepted: "arguments", history.UpdateCompleted: "result", history.SideEffectRecorded: "result",
	history.MessageSent: "payload", history.MessagePublished: "payload",
	history.MessagesReceived: "messages", history.MessagesPeeked: "messages",
}

func addActivityFields(view object, e *history.Event) {
	if view["activity_type"] = e.Name; e.Attempt != 0 {
		view["attempt"] = e.Attempt
	}
	if e.DueAt != 0 {
		view["retry_at"] = timestamp(e.DueAt)
	}
}

func addMessageFields(view object, e *history.Event) {
	if view["stream"] = e.Name; e.Type.ReadsInbox() {
		view["count"] = e.Count
	}
	if e.Message != nil {
		view.setOptional(map[string]string{"message_id": e.Message.ID, "target_workflow_id": e.Target, "reference": e.Message.Reference})
	}
}

func addRunFields(view object, e *history.Event) {
	switch e.Type {
	case history.StartAccepted:
		view["workflow_type"] = e.Name
	case history.WorkflowStarted:
		view["workflow_type"], view["workflow_instance_id"], view["workflow_run_id"] = e.Name, e.Start.WorkflowID, e.RunID
		if view.setOptional(map[string]string{"module": e.Start.Module, "continued_from_run_id": e.Start.ContinuedFrom}); e.Start.Origin != "" {
			view["recovery_kind"] = "redrive"
		}
	case history.TimerFired:
		view["fire_at"] = timestamp(e.DueAt)
	case history.VersionMarkerRecorded:
		view["change_id"] = e.Name
	case history.WorkflowBlocked:
		view["kind"], view["reason"], view["stack_trace"] = e.Blocked.Kind, e.Blocked.Reason, e.Blocked.Stack
		view["last_handled_sequence"] = e.Blocked.Handled
	case history.WorkflowContinuedAsNew:
		view["continued_to_run_id"] = e.TargetRun
	}
}
