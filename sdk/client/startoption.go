package client

import (
	"encoding/json"
	"time"
)

func startOption(field string, value any) Option {
	return Option{field: field, value: value, takenBy: forStart | forOrStart}
}

// ID names the workflow. A blank one is refused. Without this option, Start makes one up.
func ID(id string) Option { return nonBlank(fieldWorkflowID, id, forStart) }

// IfIDTaken says what a start does if its workflow ID has been started before:
//
//   - "fail" refuses. It is the default of Start.
//   - "use-existing" takes an open run, and refuses after a closed one.
//   - "reuse-closed" starts if the last run has closed. It is the default of OrStart.
//   - "reuse-failed" starts if the last run has closed without completing.
//   - "terminate-existing" terminates an open run, and starts.
func IfIDTaken(policy string) Option {
	return nonBlank("duplicate_policy", policy, forStart|forOrStart)
}

// UseExisting makes Start return the open run of the workflow ID, if there is
// one, instead of being refused. That run keeps its own input.
func UseExisting() Option { return IfIDTaken("use-existing") }

// RunTimeout closes each run that has been open for d. Zero means never.
func RunTimeout(d time.Duration) Option { return startOption("run_timeout_seconds", d.Seconds()) }

// ExecutionTimeout is like RunTimeout, but counts across continue-as-new.
func ExecutionTimeout(d time.Duration) Option {
	return startOption("execution_timeout_seconds", d.Seconds())
}

// Queue names the run's task queue.
func Queue(name string) Option { return startOption("task_queue", name) }

// BusinessKey labels the run with a key of your own, which lists show.
func BusinessKey(key string) Option { return startOption("business_key", key) }

// Memo attaches a value to the run, which Describe returns. It must encode as a JSON object.
func Memo(memo any) Option { return startOption("memo", memo) }

// SearchAttributes attaches named values to the run. They must encode as a JSON object.
func SearchAttributes(attributes any) Option { return startOption("search_attributes", attributes) }

// OrStart makes Send or Signal start a run if the workflow ID has no open one, in
// the same atomic change. It takes the options of Start, but for ID and RequestID.
func OrStart(workflowType string, input any, opts ...Option) Option {
	data, err := startBody(workflowType, input, forOrStart, opts).finish()
	return Option{field: "start", value: json.RawMessage(data), takenBy: forSignal | forSend, err: err}
}
