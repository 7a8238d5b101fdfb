package machine

import (
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/history"
)

// DuplicatePolicy says what a start does when its workflow ID has a run.
type DuplicatePolicy string

// The policies for a workflow ID that is in use.
const (
	// FailDuplicate refuses the start. It is the default.
	FailDuplicate DuplicatePolicy = "fail"
	// UseExisting answers with the run that is open, and otherwise refuses.
	UseExisting DuplicatePolicy = "use-existing"
)

// Start asks for a new run.
type Start struct {
	RunID      string
	Seed       []byte
	Type       string
	Arguments  history.Payload
	Module     string
	Deployment string
	Queue      string
	Request    string
	Labels     history.Labels
	Policy     DuplicatePolicy
}

// Start opens a run, and reports whether it did or an open one stands in.
func (t *Turn) Start(s Start) (started bool, err error) {
	if t.Open && s.Policy == UseExisting {
		return false, nil
	}
	if t.Run != nil {
		refusal := problem.New(problem.AlreadyStarted, "workflow %q has been started before, and is %s: choose another ID", t.ID, t.Run.Status)
		refusal.RunID = t.RunID
		return false, refusal
	}
	t.Run, t.RunID, t.UnreadSignals = &Run{}, s.RunID, 0
	t.Runs++
	t.record(history.Event{Type: history.StartAccepted, Name: s.Type})
	t.record(history.Event{
		Type: history.WorkflowStarted, Name: s.Type, Queue: s.Queue, Payload: s.Arguments,
		Start: &history.Start{
			Namespace: t.Namespace, WorkflowID: t.ID, Number: t.Runs,
			Module: s.Module, Deployment: s.Deployment, Seed: s.Seed, Request: s.Request, Labels: s.Labels,
		},
	})
	return true, nil
}

// Terminate closes the run without asking its code. An empty runID means the current run.
func (t *Turn) Terminate(runID, reason string) error {
	if err := t.requireOpen(runID); err != nil {
		return err
	}
	t.record(history.Event{Type: history.TerminateRequested, Reason: reason})
	t.close(history.Event{Type: history.WorkflowTerminated, Reason: reason})
	return nil
}

// close records the run's last event, and withdraws what it still waited for.
func (t *Turn) close(last history.Event) {
	for _, activity := range t.Run.Activities {
		t.removeActivityTasks(activity)
	}
	t.setWakeAt(0)
	t.record(last)
}
