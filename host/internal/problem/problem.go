// Package problem is the error with which the host turns a request down.
package problem

import (
	"errors"
	"fmt"
	"maps"

	"github.com/reprise-engine/reprise/wasm/abi"
)

// Reason is what clients branch on.
type Reason string

// The reasons for which a request is refused.
const (
	Invalid             Reason = "validation_failed"
	TooLarge            Reason = "payload_too_large"
	Overloaded          Reason = "overloaded"
	Backlog             Reason = "backlog_full"
	HistoryFull         Reason = "history_full"
	NamespaceNotFound   Reason = "namespace_not_found"
	WorkflowNotFound    Reason = "instance_not_found"
	RunNotFound         Reason = "run_not_found"
	ModuleNotFound      Reason = "module_not_found"
	SecretNotFound      Reason = "secret_not_found"
	UnknownWorkflowType Reason = "unknown_workflow_type"
	InvalidInput        Reason = "invalid_workflow_arguments"
	InvalidModule       Reason = "invalid_module"
	AlreadyStarted      Reason = "instance_already_started"
	RunNotActive        Reason = "run_not_active"
	HistoricalRun       Reason = "historical_run_command_rejected"
	RequestIDConflict   Reason = "request_id_conflict"
	RunBlocked          Reason = "run_blocked"
	UnknownQuery        Reason = "rejected_unknown_query"
	InvalidQueryInput   Reason = "invalid_query_arguments"
	QueryRejected       Reason = "query_rejected"
	UnknownUpdate       Reason = "unknown_update"
	InvalidUpdateInput  Reason = "invalid_update_arguments"
	UpdateRejected      Reason = "update_validator_rejected"
	MessageConflict     Reason = "message_identity_conflict"
	StreamNotFound      Reason = "message_stream_not_found"
	RunNotFailed        Reason = "run_not_failed"
	RunNotCurrent       Reason = "source_run_not_current"
	LaterEffects        Reason = "later_steps_had_effects"
	CodeChanged         Reason = "workflow_definition_unavailable_or_changed"
	UnsupportedHistory  Reason = "unsupported_history"
	MalformedJSON       Reason = "malformed_json"
	Unauthorized        Reason = "unauthorized"
	Forbidden           Reason = "forbidden"
	NoRoute             Reason = "not_found"
	WrongMethod         Reason = "method_not_allowed"
	UnsupportedVersion  Reason = "unsupported_control_plane_version"
	SecretUnreadable    Reason = "secret_unreadable"
	Unavailable         Reason = "unavailable"
	UnknownSignal       Reason = "unknown_signal"
	InvalidSignalInput  Reason = "invalid_signal_arguments"
	NamespaceExists     Reason = "namespace_already_exists"
	SettingsDropped     Reason = "settings_would_be_dropped"
	SettingsDiffer      Reason = "settings_differ"
	RunInUse            Reason = "run_in_use"
	Damaged             Reason = "damaged"
	NamespaceInUse      Reason = "namespace_has_open_runs"
	TokenNotFound       Reason = "token_not_found"
	TokenExists         Reason = "token_already_exists"
	ScheduleNotFound    Reason = "schedule_not_found"
	ScheduleExists      Reason = "schedule_already_exists"
	AttributeNotFound   Reason = "attribute_not_found"
	AttributeExists     Reason = "attribute_already_exists"
	AttributeReserved   Reason = "name_reserved"
	SystemAttribute     Reason = "system_attribute"
	LimitNotFound       Reason = "limit_not_found"
	NothingToRetry      Reason = "nothing_to_retry"
	Unsupported         Reason = "unsupported"
)

// Error is a refusal. Nothing was changed, unless the reason is Unavailable:
// then the request may have taken effect.
type Error struct {
	Reason  Reason
	Message string
	// Field names the part of the request that is at fault, if one is.
	Field string
	// RunID names the run that stood in the way, if one did.
	RunID string
	// Failure is the error of the handler that refused, if one did.
	Failure *abi.Error
	// Facts are further fields for the reply.
	Facts map[string]any
}

func (e *Error) Error() string { return e.Message }

// New returns a refusal with a formatted message.
func New(reason Reason, format string, args ...any) *Error {
	return &Error{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// With returns a copy that has one more fact.
func (e Error) With(name string, value any) *Error {
	facts := map[string]any{}
	maps.Copy(facts, e.Facts)
	facts[name], e.Facts = value, facts
	return &e
}

// Field returns the refusal of a bad field. The message follows the field's name.
func Field(field, format string, args ...any) *Error {
	return &Error{Reason: Invalid, Field: field, Message: field + " " + fmt.Sprintf(format, args...)}
}

// ReasonOf returns the reason of a refusal, and "" for any other error.
func ReasonOf(err error) Reason {
	if refusal := Of(err); refusal != nil {
		return refusal.Reason
	}
	return ""
}

// Of returns the refusal that err is or wraps, or nil.
func Of(err error) *Error {
	refusal, _ := errors.AsType[*Error](err)
	return refusal
}

// IsRefusal reports whether err is a final answer, as opposed to a fault of
// the host after which the request is worth repeating.
func IsRefusal(err error) bool {
	reason := ReasonOf(err)
	return reason != "" && reason != Unavailable && reason != Overloaded
}
