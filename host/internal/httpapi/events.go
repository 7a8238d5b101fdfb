package httpapi

import (
	"strings"

	"github.com/reprise-engine/reprise/wasm/history"
)

// eventPayload shows an event's fields under the protocol's names. If sealed is set, its value is in an envelope.
func eventPayload(e *history.Event, sealed bool) object {
	view := object{}
	for field, value := range e.Fields {
		view[field] = value
	}
	if e.Step != 0 {
		view["sequence"] = e.Step
	}
	if e.Error != nil {
		view["message"], view["exception_type"], view["non_retryable"] = e.Error.Message, optional(e.Error.Type), e.Error.NonRetryable
		if view.setOptional(map[string]string{"stack_trace": e.Error.Stack}); e.Error.Details != nil {
			view["details"] = e.Error.Details
		}
	} else if field := payloadField[e.Type]; field != "" && e.Payload.Data != nil {
		addValue(view, field, e, sealed)
	}
	view.setOptional(map[string]string{"reason": e.Reason, "by": e.By})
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

func addValue(view object, field string, e *history.Event, sealed bool) {
	if !sealed || field == "messages" || field == "attributes" {
		view[field] = valueOf(e.Payload)
		return
	}
	if envelope := envelopeOf(e.Payload); envelope != nil {
		view[field], view["payload_codec"] = envelope, "avro"
	} else {
		// Avro cannot hold the value. An SDK then names the codec in its error.
		view[field], view["payload_codec"] = valueOf(e.Payload), "json"
	}
	if e.Type == history.ChildRunCompleted {
		view["output"] = view[field]
	}
}

var payloadField = map[history.Type]string{
	history.WorkflowStarted: "arguments", history.WorkflowContinuedAsNew: "arguments", history.WorkflowCompleted: "output",
	history.ActivityScheduled: "arguments", history.ActivityCompleted: "result",
	history.ChildWorkflowScheduled: "arguments", history.ChildRunCompleted: "result",
	history.SignalReceived: "arguments", history.SignalSent: "arguments",
	history.UpdateAccepted: "arguments", history.UpdateCompleted: "result", history.SideEffectRecorded: "result",
	history.MessageSent: "payload", history.MessagePublished: "payload",
	history.MessagesReceived: "messages", history.MessagesPeeked: "messages",
	history.UpdateApplied: "arguments", history.SearchAttributesUpserted: "attributes",
}

func addActivityFields(view object, e *history.Event) {
	if view["activity_type"] = e.Name; e.Attempt != 0 {
		view["attempt"] = e.Attempt
	}
	if e.DueAt != 0 {
		view["retry_at"] = timestamp(e.DueAt)
	}
	if view.setOptional(map[string]string{"queue": e.Queue}); e.Type == history.ActivityTimedOut && view["timeout_kind"] == nil && e.Fields != nil {
		view["timeout_kind"] = "schedule_to_close"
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
		addDefinition(view, e)
	case history.TimerScheduled, history.TimerFired, history.TimerCancelled:
		view["fire_at"] = timestamp(e.DueAt)
	case history.VersionMarkerRecorded:
		view["change_id"] = e.Name
	case history.WorkflowBlocked:
		view["kind"], view["reason"], view["stack_trace"] = e.Blocked.Kind, e.Blocked.Reason, e.Blocked.Stack
		view["last_handled_sequence"] = e.Blocked.Handled
	case history.WorkflowUpgraded:
		view["module"], view["previous_module"] = e.Upgrade.Module, e.Upgrade.From
	case history.WorkflowContinuedAsNew:
		view["continued_to_run_id"] = e.TargetRun
	}
}

func addDefinition(view object, e *history.Event) {
	view.setOptional(map[string]string{"task_queue": e.Queue, "workflow_definition_fingerprint": e.Start.Fingerprint, "compatibility": e.Start.Build})
	if c := e.Start.Contract; c != nil {
		view["declared_queries"], view["declared_signals"], view["declared_updates"] = orEmpty(c.Queries), orEmpty(c.Signals), orEmpty(c.Updates)
		view["declared_update_validators"] = c.Validators
	}
}
