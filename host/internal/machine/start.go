package machine

import (
	"cmp"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// Start asks for a new run.
type Start struct {
	Type      string
	Arguments history.Payload
	Queue     string
	// Build, if set, is the only build of workers that may take the run.
	Build  string
	Policy abi.DuplicatePolicy
	// Request is a digest of the request, kept with the run.
	Request string
	Labels  history.Labels
	Lineage history.Lineage
}

// Identity is what the host gives to a new run.
type Identity struct {
	RunID      string
	Seed       []byte
	Module     string
	Deployment string
	// A run on a worker has these in place of a module.
	Queue    string
	Pin      history.Pin
	Contract *history.Contract
}

// Start opens a run, and reports whether it did or an open one stands in.
func (t *Turn) Start(s Start, id Identity) (started bool, err error) {
	if t.Open && s.Policy == abi.UseExisting {
		return false, nil
	}
	if !t.mayReuseID(s.Policy) {
		refusal := problem.New(problem.AlreadyStarted,
			"workflow %q has been started before, and is %s: choose another ID, or a policy that reuses this one", t.ID, t.Run.Status)
		refusal.RunID = t.RunID
		return false, refusal
	}
	check := CheckOneArgument
	if id.Module == "" {
		check = CheckPortable
	}
	if err := check(problem.InvalidInput, s.Arguments); err != nil {
		return false, err
	}
	if t.Open {
		t.terminate("a new run was started under the same ID")
	}
	t.openRun(&Run{}, id.RunID)
	t.record(history.Event{Type: history.StartAccepted, Name: s.Type})
	s.Lineage.ExecutionStartedAt = 0
	t.recordStart(s, id)
	return true, nil
}

func (t *Turn) mayReuseID(policy abi.DuplicatePolicy) bool {
	switch {
	case t.Run == nil || policy == abi.TerminateExisting:
		return true
	case t.Open:
		return false
	default:
		return policy == abi.ReuseClosed || (policy == abi.ReuseFailed && t.Run.Status != Completed)
	}
}

func (t *Turn) openRun(run *Run, runID string) {
	t.Run, t.RunID, t.Backlog, t.Decision = run, runID, abi.Backlog{}, Decision{}
	t.Runs, t.Snapshot, t.RetriesLeftOut = t.Runs+1, SnapshotRef{}, false
}

func (t *Turn) recordStart(s Start, id Identity) {
	if s.Lineage.ExecutionTimeoutMS > 0 && s.Lineage.ExecutionStartedAt == 0 {
		s.Lineage.ExecutionStartedAt = t.now
	}
	t.record(history.Event{
		Type: history.WorkflowStarted, Name: s.Type, Queue: cmp.Or(id.Queue, s.Queue), Payload: s.Arguments,
		Start: &history.Start{
			Namespace: t.Namespace, WorkflowID: t.ID, Number: t.Runs, Module: id.Module, Deployment: id.Deployment,
			Seed: id.Seed, Request: s.Request, Contract: id.Contract, Pin: id.Pin, Labels: s.Labels, Lineage: s.Lineage,
		},
	})
	if deadline, _ := t.Run.deadline(); deadline != 0 {
		t.putTask(ExpireRun, 0, deadline)
	}
}

// successor is the start of a run that takes over from this one.
func (s *Summary) successor() Start {
	next := Start{Type: s.Type, Queue: s.Queue, Labels: s.Labels, Lineage: s.Lineage}
	next.Lineage.ContinuedFrom = s.RunID
	next.Lineage.Origin, next.Lineage.Shared, next.Lineage.RedoFrom = "", nil, 0
	return next
}

// Continuation is the start that the current run's last command has asked for.
func (t *Turn) Continuation(command *history.Event) Start {
	next := t.Run.successor()
	next.Type, next.Queue, next.Arguments = cmp.Or(command.Name, next.Type), cmp.Or(command.Queue, next.Queue), command.Payload
	return next
}

// Continue opens the run that the current one has just continued as. id has
// the RunID that the command named.
func (t *Turn) Continue(command *history.Event, id Identity) {
	next, cancelReason := t.Continuation(command), t.Run.CancelReason
	t.openRun(&Run{}, id.RunID)
	t.recordStart(next, id)
	for _, signal := range command.Unread {
		t.record(history.Event{Type: history.SignalReceived, Name: signal.Name, Payload: history.JSONPayload(signal.Arguments), Early: true})
	}
	for _, signal := range t.unseenSignals {
		signal.Early = true
		t.record(signal)
	}
	if cancelReason != nil {
		t.requestCancel(*cancelReason)
	}
}

// RefuseStart deals with a start that the code turned down and that no caller
// can be refused. A child fails. A continued run waits for mended code, with
// the signals that it was handed.
func (t *Turn) RefuseStart(input *history.Event, refusal *abi.Error) {
	if err := t.limits.CheckError("the refusal of the start", refusal); err != nil {
		t.BlockAt(input, history.Blocked{Kind: BlockedByLimit, Reason: err.Error()})
	} else if t.Run.ContinuedFrom != "" {
		t.BlockAt(input, history.Blocked{Kind: "refused", Reason: refusal.Message})
	} else {
		t.close(history.Event{Type: history.WorkflowFailed, Error: storable(refusal)})
	}
}
