package httpcall

import (
	"strings"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/wasm/history"
)

// EventPayload shows an event's fields under the protocol's names. If sealed is set, its value is in an envelope.
func EventPayload(e *history.Event, sealed bool) map[string]any {
	view := object{}
	for field, value := range e.Fields {
		view[field] = value
	}
	if e.Step != 0 {
		view["sequence"] = e.Step
	}
	if e.Error != nil {
		view["message"], view["exception_type"], view["non_retryable"] =
			e.Error.Message, OrNull(e.Error.Type), e.Error.NonRetryable
		view.setOptional(map[string]string{"stack_trace": e.Error.Stack})
		if e.Error.Details != nil {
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
		view.setOptional(map[string]string{
			"child_workflow_instance_id": e.Target, "child_workflow_run_id": e.TargetRun,
		})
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
		view[field] = ValueOf(e.Payload)
		return
	}
	if envelope := EnvelopeOf(e.Payload); envelope.Codec != "" {
		view[field], view["payload_codec"] = envelope, "avro"
	} else {
		// Avro cannot hold the value. An SDK then names the codec in its error.
		view[field], view["payload_codec"] = ValueOf(e.Payload), "json"
	}
	if e.Type == history.ChildRunCompleted {
		view["output"] = view[field]
	}
}

var payloadField = map[history.Type]string{
	history.WorkflowStarted: "arguments", history.WorkflowContinuedAsNew: "arguments",
	history.WorkflowCompleted: "output",
	history.ActivityScheduled: "arguments", history.ActivityCompleted: "result",
	history.ChildWorkflowScheduled: "arguments", history.ChildRunCompleted: "result",
	history.SignalReceived: "arguments", history.SignalSent: "arguments",
	history.UpdateAccepted: "arguments", history.UpdateCompleted: "result", history.SideEffectRecorded: "result",
	history.MessageSent: "payload", history.MessagePublished: "payload",
	history.MessagesReceived: "messages", history.MessagesPeeked: "messages",
	history.UpdateApplied: "arguments", history.SearchAttributesUpserted: "attributes",
}

func addActivityFields(view object, e *history.Event) {
	view["activity_type"] = e.Name
	if e.Attempt != 0 {
		view["attempt"] = e.Attempt
	}
	if e.DueAt != 0 {
		view["retry_at"] = Timestamp(e.DueAt)
	}
	view.setOptional(map[string]string{"queue": e.Queue})
	fromWorker := e.Fields != nil && (len(e.Fields) != 1 || e.Fields[machine.LossesField] == nil)
	if e.Type == history.ActivityTimedOut && view["timeout_kind"] == nil && fromWorker {
		view["timeout_kind"] = "schedule_to_close"
	}
}

func addMessageFields(view object, e *history.Event) {
	view["stream"] = e.Name
	if e.Type.ReadsInbox() {
		view["count"] = e.Count
	}
	if e.Message != nil {
		view.setOptional(map[string]string{
			"message_id": e.Message.ID, "target_workflow_id": e.Target, "reference": e.Message.Reference,
		})
	}
}

func addRunFields(view object, e *history.Event) {
	switch e.Type {
	case history.StartAccepted:
		view["workflow_type"] = e.Name
	case history.WorkflowStarted:
		view["workflow_type"], view["workflow_instance_id"], view["workflow_run_id"] =
			e.Name, e.Start.WorkflowID, e.RunID
		view.setOptional(map[string]string{"module": e.Start.Module, "continued_from_run_id": e.Start.ContinuedFrom})
		if e.Start.Origin != "" {
			view["recovery_kind"] = "redrive"
		}
		addDefinition(view, e)
	case history.TimerScheduled, history.TimerFired, history.TimerCancelled:
		view["fire_at"] = Timestamp(e.DueAt)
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
	view.setOptional(map[string]string{
		"task_queue": e.Queue, "workflow_definition_fingerprint": e.Start.Fingerprint, "compatibility": e.Start.Build,
	})
	if c := e.Start.Contract; c != nil {
		view["declared_queries"], view["declared_signals"], view["declared_updates"] =
			orEmpty(c.Queries), orEmpty(c.Signals), orEmpty(c.Updates)
		view["declared_update_validators"] = c.Validators
	}
}

// object has members that depend on an event's type, and on what a worker sent with it.
type object map[string]any

// setOptional adds the fields that are not empty.
func (o object) setOptional(fields map[string]string) {
	for key, value := range fields {
		if value != "" {
			o[key] = value
		}
	}
}

// Timestamp formats microseconds since the epoch, for a member of a map. Zero is null.
func Timestamp(micros int64) any {
	if micros == 0 {
		return nil
	}
	return Time(micros).Format(timeFormat)
}

// OrNull is null for the empty string.
func OrNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func orEmpty(list []string) []string { return append([]string{}, list...) }
