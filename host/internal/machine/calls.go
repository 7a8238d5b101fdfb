package machine

import (
	"cmp"
	"fmt"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// Call is an open step whose outcome another workflow gives: a child, or a signal.
type Call struct {
	history.StepRef
	// Seq finds the command in the run that StepRef names.
	Seq    int64
	Name   string
	Target string
	// Child is nil for a signal.
	Child *abi.ChildPolicy
}

// IsChild is false for a signal, and for the zero Call.
func (c Call) IsChild() bool { return c.Child != nil }

func newCall(workflowID string, e *history.Event) Call {
	call := Call{
		StepRef: history.StepRef{WorkflowID: workflowID, RunID: e.RunID, Step: e.Step},
		Seq:     e.Seq, Name: e.Name, Target: e.Target, Child: e.Child,
	}
	if call.Target == "" {
		call.Target = fmt.Sprintf("%s-%d", e.RunID, e.Step)
	}
	return call
}

// Issue sends a call's command to its target.
func (t *Turn) Issue(call Call, command history.Event) { t.deliver(call.Target, call.StepRef, command) }

func (t *Turn) stopChild(child Call, request history.Type, reason string) {
	t.deliver(child.Target, child.StepRef, history.Event{Type: request, Reason: reason})
}

func (t *Turn) leaveChildren() {
	const reason = "its parent has closed"
	for _, call := range InOrder(t.Run.Calls) {
		switch {
		case !call.IsChild():
		case call.Child.ParentClose == abi.CancelChild:
			t.stopChild(call, history.CancelRequested, reason)
		case call.Child.ParentClose == abi.TerminateChild:
			t.stopChild(call, history.TerminateRequested, reason)
		}
	}
}

// TakeOutcome records what another workflow says of one of the run's calls,
// unless that step is over.
func (t *Turn) TakeOutcome(d *Delivery) {
	if !t.Open {
		return
	}
	if call := t.Run.Calls[d.Step.Step]; call.StepRef == d.Step && !t.retryChild(call, &d.Event) {
		t.recordOutcome(call.Outcome(d), history.ChildRunFailed)
	}
}

// retryChild reports whether a child has failed and a worker's policy has it started again.
func (t *Turn) retryChild(call Call, outcome *history.Event) bool {
	step := t.Run.Steps[call.Step]
	if outcome.Type != history.ChildRunFailed || step.policy == nil || !mayRetry(*step.policy, step.attempt, outcome.Error) {
		return false
	}
	if err := t.checkRoom(2, outcome.Size()); err != nil {
		outcome.Error = new(*outcome.Error)
		outcome.Error.Message += "; the child was not started again, as " + err.Error()
		return false
	}
	retryAt := after(t.now, pauseMS(*step.policy, step.retry, step.attempt))
	t.record(history.Event{
		Type: history.ChildRetryScheduled, Step: call.Step, Name: call.Name, Target: call.Target, TargetRun: outcome.TargetRun,
		Attempt: step.attempt, DueAt: retryAt, Error: outcome.Error,
	})
	t.putTask(RetryChild, call.Step, retryAt)
	return true
}

// Outcome is the event that records a delivery about the call.
func (c Call) Outcome(d *Delivery) history.Event {
	outcome := d.Event
	outcome.Step, outcome.Name, outcome.Target = c.Step, c.Name, c.Target
	return outcome
}

// The rest of this file is the side of the workflow that is called.

// StartOf is the start that a delivered ChildWorkflowScheduled asks for.
func (t *Turn) StartOf(d *Delivery) Start {
	start := Start{
		Type: d.Event.Name, Arguments: d.Event.Payload, Queue: d.Event.Queue, Policy: d.Event.Child.Duplicate,
		Lineage: history.Lineage{Parent: &d.Step, RunTimeoutMS: d.Event.Child.RunTimeoutMS, Trace: d.Trace},
	}
	if d.Event.Policy != nil {
		start.Lineage.ExecutionTimeoutMS = d.Event.Policy.TotalTimeoutMS
	}
	// A step that is done anew replaces the child that it started the first time.
	if t.Run != nil && t.Run.Parent != nil && d.RedoFrom > 0 {
		if earlier := t.Run.Parent; earlier.WorkflowID == d.From && earlier.RunID != d.Step.RunID && earlier.Step >= d.RedoFrom {
			start.Policy = abi.TerminateExisting
		}
	}
	return start
}

// IsChildOf reports whether the current run is open, and answers to that step.
func (t *Turn) IsChildOf(step history.StepRef) bool {
	return t.Open && t.Run.Parent != nil && *t.Run.Parent == step
}

// AnswerStart tells a parent that its child has started, or why it could not.
func (t *Turn) AnswerStart(d *Delivery, refusal error) {
	outcome := history.Event{Type: history.ChildRunStarted, TargetRun: t.RunID}
	if refusal != nil {
		outcome = history.Event{Type: history.ChildRunFailed, Error: failureOf(refusal)}
	}
	t.deliver(d.From, d.Step, outcome)
}

func failureOf(refusal error) *abi.Error {
	return &abi.Error{Type: string(problem.ReasonOf(refusal)), Message: refusal.Error(), NonRetryable: true}
}

// TakeStop cancels or terminates the run, if it is still the sender's child.
func (t *Turn) TakeStop(d *Delivery) {
	switch {
	case !t.IsChildOf(d.Step):
	case d.Event.Type == history.CancelRequested:
		t.requestCancel(d.Event.Reason)
	default:
		t.terminate(d.Event.Reason)
	}
}

// Signal is the one that a delivered SignalSent carries.
func (d *Delivery) Signal() Signal {
	return Signal{ID: fmt.Sprintf("%s-%d", d.Step.RunID, d.Step.Step), Name: d.Event.Name, Arguments: d.Event.Payload}
}

// AnswerSignal tells a workflow that its signal has arrived, or why it was refused.
func (t *Turn) AnswerSignal(d *Delivery, refusal error) {
	outcome := history.Event{Type: history.SignalDelivered, Payload: history.JSONPayload([]byte("null"))}
	if refusal != nil {
		outcome = history.Event{Type: history.SignalUndelivered, Error: failureOf(refusal)}
	}
	t.deliver(d.From, d.Step, outcome)
}

func (t *Turn) tellParent(last *history.Event) {
	outcome := history.Event{TargetRun: t.RunID}
	stopped := func(kind string) *abi.Error {
		return &abi.Error{Type: kind, Message: fmt.Sprintf("child %q was %s: %s", t.ID, kind, cmp.Or(last.Reason, "no reason was given"))}
	}
	switch t.Run.Status {
	case Completed:
		outcome.Type, outcome.Payload = history.ChildRunCompleted, last.Payload
	case Cancelled:
		outcome.Type, outcome.Error = history.ChildRunCancelled, stopped(abi.ErrorCancelled)
	case Terminated:
		outcome.Type, outcome.Error = history.ChildRunTerminated, stopped(abi.ErrorTerminated)
	default:
		outcome.Type, outcome.Error, outcome.Fields = history.ChildRunFailed, storable(last.Error), last.Fields
	}
	t.deliver(t.Run.Parent.WorkflowID, *t.Run.Parent, outcome)
}
