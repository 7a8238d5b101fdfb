package machine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// fanOutWidth is the most activities that a run has open before they count as a fan-out.
const fanOutWidth = 32

// IsFanningOut reports whether the run has many activities open.
func (r *Run) IsFanningOut() bool { return len(r.Activities) > fanOutWidth }

// Outcome is how one attempt of an activity ended.
type Outcome struct {
	// Error is nil if the attempt gave a Result.
	Result history.Payload
	Error  *abi.Error
	// Heartbeat is the attempt's last, which the next one is given.
	Heartbeat json.RawMessage
	// Lost counts the tries that ended without an outcome, and is passed to the next attempt.
	Lost int64
	// Fields has a worker's further details of the Error.
	Fields history.Fields
}

// Unrecordable is the outcome of an attempt whose result cannot be recorded. Every further attempt would only repeat that.
func Unrecordable(errorType string, why error) Outcome {
	return Outcome{Error: &abi.Error{Type: errorType, Message: why.Error(), NonRetryable: true}}
}

func (t *Turn) scheduleActivity(command history.Event) {
	t.record(command)
	activity := t.Run.Activities[command.Step]
	if activity.Remote {
		if err := CheckPortable(problem.InvalidInput, command.Payload); err != nil {
			t.failActivity(activity, failureOf(err), nil)
			return
		}
	}
	t.queueActivity(activity, command.Payload)
	t.scheduled = append(t.scheduled, TaskKey{RunID: t.RunID, Kind: RunActivity, Step: activity.Step})
}

// queueActivity writes the tasks of a step's first attempt. The arguments may be left out.
func (t *Turn) queueActivity(activity Activity, arguments history.Payload) {
	attempt := t.attemptOf(activity)
	attempt.Arguments = arguments
	t.putAttempt(activity, t.now, attempt)
	if activity.Deadline != 0 {
		t.putTask(ExpireStep, activity.Step, activity.Deadline)
	}
}

func (t *Turn) putAttempt(a Activity, dueAt int64, attempt *Attempt) {
	task := Task{TaskKey: TaskKey{RunID: t.RunID, Kind: RunActivity, Step: a.Step}, WorkflowID: t.ID, DueAt: dueAt, Attempt: attempt}
	if a.Remote {
		task.Route, attempt.MaxAttempts = t.Run.RouteOfActivity(a, nil), a.Policy.MaxAttempts
	}
	t.setTask(TaskEffect{Task: task})
	if a.hasQueueTimeout() {
		key := TaskKey{RunID: t.RunID, Kind: ExpireQueued, Step: a.Step}
		t.setTask(TaskEffect{Task: Task{TaskKey: key, WorkflowID: t.ID, DueAt: after(dueAt, a.Retry.QueueTimeoutMS), Tries: attempt.Number}})
	}
}

// RouteOfActivity is nil for an activity that runs in the sandbox. natives names the native activities of
// the run's module. History does not say which are, so an upgrade may change that.
func (s *Summary) RouteOfActivity(a Activity, natives []string) *Route {
	switch {
	case a.Queue == "" && slices.Contains(natives, a.Name):
		return new(NativeRoute(s.Type, a.Name))
	case !a.Remote:
		return nil
	}
	route := &Route{Kind: RunActivity, Queue: cmp.Or(a.Queue, s.Queue), Type: a.Name}
	// The run's build applies only on the run's own queue.
	if route.Queue == s.Queue {
		route.Build = s.Build
	}
	return route
}

// NativeRoute is that of a native activity which a workflow of the type calls.
func NativeRoute(workflowType, activity string) Route {
	return Route{Kind: RunActivity, Queue: abi.NativeQueue, Type: activity, NativeTo: workflowType}
}

func (a *Activity) hasQueueTimeout() bool { return a.Retry != nil && a.Retry.QueueTimeoutMS > 0 }

// ExpireQueued ends a step whose attempt no worker has taken in time.
func (t *Turn) ExpireQueued(key TaskKey, attempt int64) {
	if t.AwaitsAttempt(key, attempt) {
		a := t.Run.Activities[key.Step]
		message := fmt.Sprintf("no worker took activity %q within %s", a.Name, Duration(a.Retry.QueueTimeoutMS))
		t.failActivity(a, &abi.Error{Type: abi.ErrorTimeout, Message: message}, With(nil, "timeout_kind", "schedule_to_start"))
	}
}

func (t *Turn) attemptOf(a Activity) *Attempt {
	return &Attempt{
		Name: a.Name, Number: a.Attempt, Deployment: t.Run.Deployment,
		TimeoutMS: a.Policy.AttemptTimeoutMS, HeartbeatTimeoutMS: a.Policy.HeartbeatTimeoutMS, Scheduled: a.Scheduled,
		KiB: a.KiB, Deadline: a.Deadline, FanOut: t.Run.IsFanningOut(),
	}
}

// AwaitsAttempt reports whether the attempt is the one whose outcome would count.
func (t *Turn) AwaitsAttempt(key TaskKey, attempt int64) bool {
	return t.Open && key.RunID == t.RunID && t.Run.Activities[key.Step].Attempt == attempt
}

// FinishAttempt takes the outcome of an attempt. The first to arrive counts,
// and one for a step or attempt that is over changes nothing.
func (t *Turn) FinishAttempt(key TaskKey, attempt int64, outcome Outcome) {
	if !t.AwaitsAttempt(key, attempt) {
		return
	}
	activity := t.Run.Activities[key.Step]
	t.attempts = append(t.attempts, EndedAttempt{
		RunID: t.RunID, Name: activity.Name, Step: key.Step, Number: attempt, Error: outcome.Error, Trace: t.Run.Span(),
		DueAt: min(max(activity.BegunAt, activity.RetryAt, t.Run.StartedAt), t.now), EndedAt: t.now,
	})
	if outcome.Error == nil {
		t.recordStarted(activity)
		t.endActivity(activity, history.Event{Type: history.ActivityCompleted, Payload: outcome.Result})
		return
	}
	failure := storable(outcome.Error)
	retryAt := after(t.now, pauseMS(activity.Policy, activity.Retry, attempt))
	retriable := !activity.CancelRequested && mayRetry(activity.Policy, attempt, failure)
	if retriable && (activity.Deadline == 0 || retryAt < activity.Deadline) {
		t.attempts[len(t.attempts)-1].Retried = true
		t.retryActivity(activity, failure, retryAt, outcome)
		return
	}
	t.recordStarted(activity)
	switch {
	case retriable:
		activity.LastError = failure
		t.failActivity(activity, totalTimeout(activity), nil)
	case activity.CancelRequested && failure.Type == abi.ErrorCancelled:
		t.endActivity(activity, history.Event{Type: history.ActivityCancelled, Error: failure})
	default:
		t.failActivity(activity, failure, outcome.Fields)
	}
}

// recordStarted notes an attempt of a run on a worker. A claim is no change to the run, so this waits for the outcome.
func (t *Turn) recordStarted(a Activity) {
	if t.Run.OnWorker() {
		t.record(history.Event{Type: history.ActivityStarted, Step: a.Step, Name: a.Name, Attempt: a.Attempt})
	}
}

// storable returns the error as it reads back from history, so that the run's
// code is handed the same bytes now and in replay.
func storable(e *abi.Error) *abi.Error {
	stored := *e
	stored.Step = 0
	for _, text := range []*string{&stored.Type, &stored.Message, &stored.Stack} {
		*text = strings.ToValidUTF8(*text, "\uFFFD")
	}
	return &stored
}

func (t *Turn) expireActivity(step int64) {
	if activity, open := t.Run.Activities[step]; open {
		t.failActivity(activity, totalTimeout(activity), nil)
	}
}

func totalTimeout(a Activity) *abi.Error {
	message := fmt.Sprintf("activity %q could not finish within its total time-out of %s", a.Name, Duration(a.Policy.TotalTimeoutMS))
	if a.LastError != nil {
		message += "; its last error was: " + a.LastError.Message
	}
	return &abi.Error{Type: abi.ErrorTimeout, Message: message}
}

func (t *Turn) stopActivity(activity Activity) {
	if _, unstarted := t.tasks[TaskKey{RunID: t.RunID, Kind: RunActivity, Step: activity.Step}]; unstarted {
		t.endActivity(activity, history.Event{Type: history.ActivityCancelled, Error: CancelledError(activity.Name)})
		return
	}
	// Only the task knows whether an attempt is in flight.
	t.putTask(StopActivity, activity.Step, t.now)
}

// CancelledError is the outcome of an activity that was stopped between attempts.
func CancelledError(activity string) *abi.Error {
	return &abi.Error{Type: abi.ErrorCancelled, Message: fmt.Sprintf("activity %q was cancelled", activity)}
}

func (t *Turn) failActivity(a Activity, failure *abi.Error, fields history.Fields) {
	outcome := history.Event{Type: history.ActivityFailed, Error: failure, Fields: fields}
	if failure.Type == abi.ErrorTimeout {
		outcome.Type = history.ActivityTimedOut
	}
	t.endActivity(a, outcome)
}

func (t *Turn) endActivity(a Activity, outcome history.Event) {
	t.removeActivityTasks(a)
	outcome.Step, outcome.Name, outcome.Attempt = a.Step, a.Name, a.Attempt
	outcome.Fields = t.withLosses(a.Step, outcome.Fields)
	t.recordOutcome(outcome, history.ActivityFailed)
}

func (t *Turn) removeActivityTasks(a Activity) {
	t.RemoveTask(TaskKey{RunID: t.RunID, Kind: RunActivity, Step: a.Step})
	if a.Deadline != 0 {
		t.RemoveTask(TaskKey{RunID: t.RunID, Kind: ExpireStep, Step: a.Step})
	}
	if a.hasQueueTimeout() {
		t.RemoveTask(TaskKey{RunID: t.RunID, Kind: ExpireQueued, Step: a.Step})
	}
	if a.CancelRequested {
		t.RemoveTask(TaskKey{RunID: t.RunID, Kind: StopActivity, Step: a.Step})
	}
}
