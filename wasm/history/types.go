package history

// Type says what happened. The names are those of the Durable Workflow
// protocol, wherever it has one.
type Type string

// Inputs.
const (
	WorkflowStarted    Type = "WorkflowStarted"
	TimerFired         Type = "TimerFired"
	SignalReceived     Type = "SignalReceived"
	UpdateAccepted     Type = "UpdateAccepted"
	MessageArrived     Type = "MessageArrived"
	CancelRequested    Type = "CancelRequested"
	ActivityCompleted  Type = "ActivityCompleted"
	ActivityFailed     Type = "ActivityFailed"
	ActivityTimedOut   Type = "ActivityTimedOut"
	ActivityCancelled  Type = "ActivityCancelled"
	ChildRunStarted    Type = "ChildRunStarted"
	ChildRunCompleted  Type = "ChildRunCompleted"
	ChildRunFailed     Type = "ChildRunFailed"
	ChildRunCancelled  Type = "ChildRunCancelled"
	ChildRunTerminated Type = "ChildRunTerminated"
	SignalDelivered    Type = "SignalDelivered"
	SignalUndelivered  Type = "SignalUndelivered"
)

// Commands.
const (
	ActivityScheduled        Type = "ActivityScheduled"
	ChildWorkflowScheduled   Type = "ChildWorkflowScheduled"
	SignalSent               Type = "SignalSent"
	MessageSent              Type = "MessageSent"
	MessagePublished         Type = "MessagePublished"
	MessagesReceived         Type = "MessagesReceived"
	MessagesPeeked           Type = "MessagesPeeked"
	MessagesCounted          Type = "MessagesCounted"
	SideEffectRecorded       Type = "SideEffectRecorded"
	VersionMarkerRecorded    Type = "VersionMarkerRecorded"
	SearchAttributesUpserted Type = "SearchAttributesUpserted"
	StepCancelRequested      Type = "StepCancelRequested"
	UpdateCompleted          Type = "UpdateCompleted"
	WorkflowCompleted        Type = "WorkflowCompleted"
	WorkflowFailed           Type = "WorkflowFailed"
	WorkflowCancelled        Type = "WorkflowCancelled"
	WorkflowContinuedAsNew   Type = "WorkflowContinuedAsNew"
)

// Notes.
const (
	StartAccepted          Type = "StartAccepted"
	ActivityRetryScheduled Type = "ActivityRetryScheduled"
	WorkflowBlocked        Type = "WorkflowBlocked"
	WorkflowUpgraded       Type = "WorkflowUpgraded"
	TerminateRequested     Type = "TerminateRequested"
	WorkflowTerminated     Type = "WorkflowTerminated"
	WorkflowTimedOut       Type = "WorkflowTimedOut"
)

// IsInput reports whether the event is given to the workflow's code.
func (e *Event) IsInput() bool {
	switch e.Type {
	case WorkflowStarted:
		return !e.IsRedrive()
	case TimerFired, SignalReceived, UpdateAccepted, MessageArrived, CancelRequested, ChildRunStarted:
		return true
	default:
		return e.Type.CompletesStep() || e.Type.FailsStep()
	}
}

// IsRedrive reports whether the event is the first of a redriven run's own.
// The code was started by an earlier one, which the run shares.
func (e *Event) IsRedrive() bool { return e.Type == WorkflowStarted && len(e.Start.Shared) > 0 }

// IsCommand reports whether the workflow's code made the event.
func (e *Event) IsCommand() bool { return e.Cause != 0 }

// TakesStep reports whether a command of this type takes the next step number.
func (t Type) TakesStep() bool {
	return t.HasEffect() || t.ReadsInbox() || t == SideEffectRecorded
}

// HasEffect reports whether a command of this type does something outside its workflow.
func (t Type) HasEffect() bool {
	return t == ActivityScheduled || t == ChildWorkflowScheduled || t == SignalSent || t == MessageSent || t == MessagePublished
}

// ReadsInbox reports whether a command of this type is answered from the inbox.
func (t Type) ReadsInbox() bool {
	return t == MessagesReceived || t == MessagesPeeked || t == MessagesCounted
}

// CompletesStep reports whether an event of this type ends its step with a result.
func (t Type) CompletesStep() bool {
	return t == ActivityCompleted || t == ChildRunCompleted || t == SignalDelivered
}

// FailsStep reports whether an event of this type ends its step with an error.
func (t Type) FailsStep() bool {
	switch t {
	case ActivityFailed, ActivityTimedOut, ActivityCancelled,
		ChildRunFailed, ChildRunCancelled, ChildRunTerminated, SignalUndelivered:
		return true
	default:
		return false
	}
}

// Closes reports whether an event of this type is the last of its run.
func (t Type) Closes() bool {
	switch t {
	case WorkflowCompleted, WorkflowFailed, WorkflowCancelled, WorkflowContinuedAsNew, WorkflowTerminated, WorkflowTimedOut:
		return true
	default:
		return false
	}
}
