package workerapi

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/sdk/api"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// workerCommand is one command of a workflow task, by field.
type workerCommand = map[string]json.RawMessage

// commandReader keeps the first fault that it finds in a command.
type commandReader struct {
	*call
	fields workerCommand
	err    error
}

var commandReaders = map[string]func(*commandReader) machine.Command{
	"schedule_activity":        (*commandReader).activity,
	"start_child_workflow":     (*commandReader).child,
	"start_timer":              (*commandReader).timer,
	"open_condition_wait":      (*commandReader).conditionWait,
	"open_signal_wait":         (*commandReader).signalWait,
	"record_side_effect":       (*commandReader).sideEffect,
	"record_version_marker":    (*commandReader).versionMarker,
	"upsert_search_attributes": (*commandReader).searchAttributes,
	"complete_update":          (*commandReader).completeUpdate,
	"fail_update":              (*commandReader).failUpdate,
	"complete_workflow":        (*commandReader).completeWorkflow,
	"fail_workflow":            (*commandReader).failWorkflow,
	"continue_as_new":          (*commandReader).continueAsNew,
}

// unsupportedFields ask for more than their command, so to ignore them would lose something.
var unsupportedFields = map[string]string{
	"selection_member_key": "select", "worker_session": "worker sessions",
	"workflow_stream": "workflow streams", "cancellation_scope_id": "cancellation scopes",
}

func supportedCommands() []string { return slices.Sorted(maps.Keys(commandReaders)) }

func commandsOf(c *call, list []workerCommand) ([]machine.Command, error) {
	l := c.Engine.Limits
	if len(list) == 0 {
		return nil, problem.Field("commands",
			"is required: to send none, fail the task with the type WorkflowTaskWaitingForHistory")
	}
	if count := int64(len(list)); count > l.Commands {
		return nil, l.Over(&l.Commands, problem.TooLarge, "the task has %d commands", count)
	}
	commands := make([]machine.Command, len(list))
	for i, fields := range list {
		r := &commandReader{call: c, fields: fields}
		kind := fieldOf[string](r, "type")
		read := commandReaders[kind]
		if read == nil {
			return nil,
				problem.Field(fmt.Sprintf("commands.%d.type", i),
					"is %.100q, which this server does not support: it takes %s", kind,
					strings.Join(supportedCommands(), ", "))
		}
		commands[i] = read(r)
		r.readGroup(&commands[i])
		if r.err != nil {
			refusal := problem.Of(r.err)
			prefix := fmt.Sprintf("commands.%d.", i)
			if refusal.Field == "" {
				prefix = kind + ": "
			} else {
				refusal.Field = prefix + refusal.Field
			}
			refusal.Message = prefix + refusal.Message
			return nil, refusal
		}
	}
	return commands, nil
}

func (r *commandReader) note(err error) { r.err = cmp.Or(r.err, err) }

func fieldOf[T any](r *commandReader, field string) (value T) {
	if data := r.fields[field]; data != nil && json.Unmarshal(data, &value) != nil {
		r.note(problem.Field(field, "cannot be %.100s", data))
	}
	return value
}

func (r *commandReader) requiredName(field string) string {
	text := string(fieldOf[api.Name](r, field))
	r.note(r.Engine.Limits.CheckName(field, text))
	return text
}

func (r *commandReader) optionalName(field string) string {
	text := string(fieldOf[api.Name](r, field))
	r.note(r.Engine.Limits.CheckOptionalName(field, text))
	return text
}

func (r *commandReader) queue() string {
	return cmp.Or(r.optionalName("queue"), r.optionalName("task_queue"))
}

func (r *commandReader) millis(field string) int64 {
	ms, err := httpcall.Millis(field, fieldOf[float64](r, field))
	r.note(err)
	return ms
}

func (r *commandReader) optionalMillis(field string) *int64 {
	if api.IsEmpty(r.fields[field]) {
		return nil
	}
	return new(r.millis(field))
}

func (r *commandReader) list() history.Payload {
	list, err := r.SealedArguments("arguments", r.fields["arguments"])
	r.note(err)
	return list
}

func (r *commandReader) result() history.Payload {
	value, err := r.Result(r.fields["result"])
	r.note(err)
	return value
}

// echo returns those of the fields that the command has, for its events to repeat.
func (r *commandReader) echo(names ...string) history.Fields {
	kept := history.Fields{}
	for field, value := range r.fields {
		if slices.Contains(names, field) || strings.HasPrefix(field, "parallel_group_") {
			kept[field] = value
			r.note(r.Engine.Limits.CheckValue(field, value))
		}
	}
	return kept
}

type groupEntry struct {
	Base  int64  `json:"parallel_group_base_sequence"`
	Index int64  `json:"parallel_group_index"`
	Mode  string `json:"parallel_group_mode"`
}

func (r *commandReader) readGroup(command *machine.Command) {
	for field, feature := range unsupportedFields {
		if !api.IsEmpty(r.fields[field]) {
			r.note(problem.Field(field, "is set, but this server does not support %s", feature))
		}
	}
	outermost := groupEntry{
		Base: fieldOf[int64](r, "parallel_group_base_sequence"), Index: fieldOf[int64](r, "parallel_group_index"),
	}
	if path := fieldOf[[]groupEntry](r, "parallel_group_path"); len(path) > 0 {
		outermost = path[0]
	}
	if outermost.Mode == "select" {
		r.note(problem.Field("parallel_group_path", "has the mode select, which this server does not support"))
	}
	if outermost.Base > 0 {
		command.Group, command.Position = outermost.Base, outermost.Base+outermost.Index
	}
}

func (r *commandReader) retry() (*abi.Policy, *history.Retry) {
	given := fieldOf[api.Loose[struct {
		MaxAttempts  int64     `json:"max_attempts"`
		Backoff      []float64 `json:"backoff_seconds"`
		NonRetryable []string  `json:"non_retryable_error_types"`
	}]](r, "retry_policy").Value
	retry := &history.Retry{}
	for _, seconds := range given.Backoff {
		ms, err := httpcall.Millis("retry_policy.backoff_seconds", seconds)
		r.note(err)
		retry.BackoffMS = append(retry.BackoffMS, ms)
	}
	r.note(r.Engine.Limits.CheckValue("the retry policy", r.fields["retry_policy"]))
	return &abi.Policy{MaxAttempts: max(given.MaxAttempts, 1), NonRetryableTypes: given.NonRetryable}, retry
}

func commandOf(e history.Event) machine.Command { return machine.Command{Event: e} }

func (r *commandReader) activity() machine.Command {
	policy, retry := r.retry()
	policy.AttemptTimeoutMS = cmp.Or(r.millis("start_to_close_timeout"), machine.LongestMS)
	policy.TotalTimeoutMS, policy.HeartbeatTimeoutMS =
		r.millis("schedule_to_close_timeout"), r.millis("heartbeat_timeout")
	retry.QueueTimeoutMS = r.millis("schedule_to_start_timeout")
	return commandOf(history.Event{
		Type: history.ActivityScheduled, Name: r.requiredName("activity_type"), Remote: true, Queue: r.queue(),
		Policy: policy, Retry: retry, Payload: r.list(), Fields: r.echo(),
	})
}

func (r *commandReader) child() machine.Command {
	policy, retry := r.retry()
	policy.TotalTimeoutMS = r.millis("execution_timeout_seconds")
	child := &abi.ChildPolicy{
		ParentClose:  fieldOf[abi.ParentClosePolicy](r, "parent_close_policy"),
		RunTimeoutMS: r.millis("run_timeout_seconds"),
	}
	allowed := []abi.ParentClosePolicy{abi.AbandonChild, abi.CancelChild, abi.TerminateChild}
	if child.ParentClose != "" && !slices.Contains(allowed, child.ParentClose) {
		r.note(problem.Field("parent_close_policy", "is %.100q: it must be one of %v", child.ParentClose, allowed))
	}
	return commandOf(history.Event{
		Type: history.ChildWorkflowScheduled, Name: r.requiredName("workflow_type"), Queue: r.queue(), Child: child,
		Policy: policy, Retry: retry, Payload: r.list(), Fields: r.echo("parent_close_policy", "cancellation_policy"),
	})
}

func (r *commandReader) timer() machine.Command {
	delay := r.optionalMillis("delay_seconds")
	if delay == nil {
		r.note(problem.Field("delay_seconds", "is required"))
	}
	return machine.Command{
		Event: history.Event{Type: history.TimerScheduled, Fields: r.echo("delay_seconds")}, DelayMS: delay,
	}
}

func (r *commandReader) conditionWait() machine.Command {
	fields := r.echo("condition_key", "condition_definition_fingerprint", "condition_wait_occurrence_id",
		"timeout_seconds")
	event := history.Event{Type: history.ConditionWaitOpened, Name: fieldOf[string](r, "condition_key"), Fields: fields}
	return machine.Command{Event: event, DelayMS: r.optionalMillis("timeout_seconds")}
}

func (r *commandReader) signalWait() machine.Command {
	event := history.Event{
		Type: history.SignalWaitOpened, Name: r.requiredName("signal_name"),
		Fields: r.echo("signal_name", "timeout_seconds"),
	}
	return machine.Command{Event: event, DelayMS: r.optionalMillis("timeout_seconds")}
}

func (r *commandReader) sideEffect() machine.Command {
	return commandOf(history.Event{Type: history.SideEffectRecorded, Payload: r.result()})
}

func (r *commandReader) versionMarker() machine.Command {
	fields := r.echo("version", "min_supported", "max_supported")
	return commandOf(history.Event{
		Type: history.VersionMarkerRecorded, Name: r.requiredName("change_id"), Fields: fields,
	})
}

func (r *commandReader) searchAttributes() machine.Command {
	attributes, err := r.Labels("attributes", r.fields["attributes"])
	r.note(err)
	if attributes == nil {
		attributes = []byte("{}")
	}
	r.note(r.Engine.Limits.CheckAttributes("attributes", attributes))
	return commandOf(history.Event{
		Type: history.SearchAttributesUpserted, Payload: history.JSONPayload(attributes),
		Fields: r.echo("attribute_types"),
	})
}

func (r *commandReader) completeUpdate() machine.Command {
	return commandOf(history.Event{Type: history.UpdateCompleted, ID: r.requiredName("update_id"), Payload: r.result()})
}

func (r *commandReader) failUpdate() machine.Command {
	return commandOf(history.Event{
		Type: history.UpdateCompleted, ID: r.requiredName("update_id"), Error: r.exception(),
		Fields: r.echo("exception_class"),
	})
}

func (r *commandReader) completeWorkflow() machine.Command {
	return commandOf(history.Event{Type: history.WorkflowCompleted, Payload: r.result()})
}

func (r *commandReader) failWorkflow() machine.Command {
	failure := r.exception()
	failure.Step = fieldOf[int64](r, "failed_step_sequence")
	return commandOf(history.Event{
		Type: history.WorkflowFailed, Error: failure, Fields: r.echo("exception_class", "exception"),
	})
}

func (r *commandReader) exception() *abi.Error {
	failure := &abi.Error{
		Type: fieldOf[string](r, "exception_type"), Message: fieldOf[string](r, "message"),
		NonRetryable: fieldOf[bool](r, "non_retryable"),
	}
	r.note(r.Engine.Limits.CheckError("the failure", failure))
	return failure
}

func (r *commandReader) continueAsNew() machine.Command {
	return commandOf(history.Event{
		Type: history.WorkflowContinuedAsNew, Name: r.optionalName("workflow_type"), Queue: r.queue(),
		Payload: r.list(),
	})
}
