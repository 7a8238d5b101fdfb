package history

// Type says what happened. The names are those of the Durable Workflow
// protocol, wherever it has one.
type Type string

// Inputs.
const (
	WorkflowStarted   Type = "WorkflowStarted"
	TimerFired        Type = "TimerFired"
	SignalReceived    Type = "SignalReceived"
	ActivityCompleted Type = "ActivityCompleted"
	ActivityFailed    Type = "ActivityFailed"
	ActivityTimedOut  Type = "ActivityTimedOut"
	ActivityCancelled Type = "ActivityCancelled"
)

// Commands.
const (
	ActivityScheduled   Type = "ActivityScheduled"
	StepCancelRequested Type = "StepCancelRequested"
	WorkflowCompleted   Type = "WorkflowCompleted"
	WorkflowFailed      Type = "WorkflowFailed"
)

// Notes.
const (
	StartAccepted          Type = "StartAccepted"
	ActivityRetryScheduled Type = "ActivityRetryScheduled"
	WorkflowBlocked        Type = "WorkflowBlocked"
	TerminateRequested     Type = "TerminateRequested"
	WorkflowTerminated     Type = "WorkflowTerminated"
)

// IsInput reports whether the event is given to the workflow's code.
func (e *Event) IsInput() bool {
	switch e.Type {
	case WorkflowStarted, TimerFired, SignalReceived,
		ActivityCompleted, ActivityFailed, ActivityTimedOut, ActivityCancelled:
		return true
	default:
		return false
	}
}

// IsCommand reports whether the workflow's code made the event.
func (e *Event) IsCommand() bool { return e.Cause != 0 }

// TakesStep reports whether a command of this type takes the next step number.
func (t Type) TakesStep() bool { return t == ActivityScheduled }

// Closes reports whether an event of this type is the last of its run.
func (t Type) Closes() bool {
	return t == WorkflowCompleted || t == WorkflowFailed || t == WorkflowTerminated
}
