package machine

import (
	"cmp"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// Cut is where a redrive leaves the history of a failed run.
type Cut struct {
	// Through is the last event that the successor shares.
	Through int64
	// ResumeAt is the first input whose commands may go on past the cut.
	ResumeAt int64
	// Step is the one that is done again, or else the next.
	Step int64
	// Named means that the caller chose Step, which is then a new step.
	Named bool
	// Retimed is the input that led to Step, if it is given again at the present
	// time. Deadlines that the code computes from it are then new as well.
	Retimed int64
}

// CheckRedrive refuses unless runID, or any run if that is empty, is the current one and has failed.
func (t *Turn) CheckRedrive(runID string) error {
	switch {
	case t.Run == nil:
		return NotFound(t.ID)
	case runID != "" && runID != t.RunID:
		return problem.New(problem.RunNotCurrent, "run %q is not the current run of workflow %q, which is %s", runID, t.ID, t.RunID)
	case t.Run.Status == Blocked:
		return problem.New(problem.RunNotFailed, "workflow %q is blocked: only a failed run can be redriven, and reprise describe says how to resume this one", t.ID)
	case t.Run.Status != Failed:
		return problem.New(problem.RunNotFailed, "workflow %q is %s: only a failed run can be redriven", t.ID, t.Run.Status)
	}
	return nil
}

// FindCut chooses the cut in a whole history, whose payloads it does not need.
// With no fromStep it cuts just before the failure, which leaves the failed
// step open, with its key, and keeps what ran beside it. With one it cuts
// before that step's command, so that it and all later steps are new.
func FindCut(events []history.Event, fromStep int64) (Cut, error) {
	last := len(events) - 1
	cut := Cut{Step: 1}
	for i := range events {
		if events[i].Type.TakesStep() {
			cut.Step = events[i].Step + 1
		}
	}
	end, nextStep := last, cut.Step
	if fromStep > nextStep {
		return cut, problem.Field("from_step", "(--from-step) is %d: it must be from 1 for the beginning to %d for the end", fromStep, nextStep)
	} else if fromStep > 0 && fromStep < nextStep {
		end = slices.IndexFunc(events, func(e history.Event) bool { return e.Step == fromStep })
		cut.Step, cut.Named = fromStep, true
		if cause := int(events[end].Cause - 1); !slices.ContainsFunc(events[cause:end], isCommand) {
			end, cut.Retimed = cause, events[cause].Seq
		}
	} else if failure := findFailure(events); fromStep == 0 && failure >= 0 {
		end, cut.Step = failure, events[failure].Step
		if later := slices.IndexFunc(events[end:], hasEffect); later >= 0 {
			effect := events[end+later]
			return cut, problem.New(problem.LaterEffects,
				"after step %d (%q) failed, the run went on to step %d (%q), which may have undone earlier steps: "+
					"name the step to resume from with --from-step, from 1 for the beginning to %d for the end",
				cut.Step, events[end].Name, effect.Step, effect.Name, nextStep)
		}
	}
	end = dropIdleRedrive(events, end)
	cut.Through, cut.ResumeAt = int64(end), resumeAt(events, end)
	return cut, nil
}

func isCommand(e history.Event) bool { return e.IsCommand() }

func hasEffect(e history.Event) bool { return e.Type.HasEffect() && e.Error == nil && !e.Repeat }

// findFailure returns the index of the outcome that made the run fail, or -1.
func findFailure(events []history.Event) int {
	last := events[len(events)-1]
	if last.Type != history.WorkflowFailed {
		return -1
	}
	found := -1
	for i, e := range slices.Backward(events) {
		switch {
		case found >= 0 && hasEffect(e):
			return found
		case !e.Type.FailsStep():
		case found >= 0 || last.Error.Step == 0 || last.Error.Step == e.Step:
			// Steps that failed side by side are all tried again.
			found = i
		}
	}
	return found
}

// dropIdleRedrive moves the cut back to before the last redrive, if that made
// no command that is kept. A chain of redrives thus costs nothing for each link.
func dropIdleRedrive(events []history.Event, end int) int {
	for i := end - 1; i > 0 && !events[i].IsCommand(); i-- {
		if events[i].IsRedrive() {
			end = i
		}
	}
	return end
}

func resumeAt(events []history.Event, end int) (seq int64) {
	for i := range events[:end] {
		if events[i].IsInput() && !events[i].Early {
			seq = events[i].Seq
		}
	}
	if next := slices.IndexFunc(events[end:], isCommand); next >= 0 {
		seq = min(seq, events[end+next].Cause)
	}
	return seq
}

// Inheritance is what a successor takes over from a failed run.
type Inheritance struct {
	Cut Cut
	// Shared is what the history adds up to at the cut.
	Shared *Run
	// Resumed are the shared inputs from the cut's ResumeAt on.
	Resumed []history.Event
	// Consumed numbers the messages that were received after the cut.
	Consumed []int64
	// FailedCalls holds the children and signals to issue again, by step.
	FailedCalls map[int64]Call

	arguments history.Payload
	inputs    []history.Event
	// cancelled and ended hold the calls for which that happened after the cut.
	cancelled, ended map[int64]bool
}

// Sort decides what becomes of an event that is not shared. Give it each in order.
func (h *Inheritance) Sort(e history.Event) {
	call, isCall := h.Shared.Calls[e.Step]
	_, isActivity := h.Shared.Activities[e.Step]
	if isCall && (e.Type.CompletesStep() || e.Type.FailsStep()) {
		set(&h.ended, e.Step, true)
	}
	switch {
	case isCall && e.Type == history.StepCancelRequested:
		set(&h.cancelled, e.Step, true)
	case e.Type == history.WorkflowStarted:
		if !e.IsRedrive() {
			h.arguments = e.Payload
		}
	case e.Type == history.MessagesReceived:
		h.Consumed = append(h.Consumed, e.Consumed...)
	case e.Type == history.SignalReceived || e.Type == history.UpdateAccepted || (e.Seq != 0 && e.Seq == h.Cut.Retimed):
		h.inputs = append(h.inputs, e)
	case isCall && e.Type.FailsStep():
		set(&h.FailedCalls, e.Step, call)
	case (isCall || isActivity) && (e.Type.CompletesStep() || e.Type == history.ChildRunStarted):
		h.inputs = append(h.inputs, e)
		delete(h.FailedCalls, e.Step)
	}
}

// CheckChildren refuses while a child that the failure stopped has not ended.
// The successor would get that end as its outcome, and fail again.
func (h *Inheritance) CheckChildren() error {
	for _, call := range InOrder(h.Shared.Calls) {
		if !call.IsChild() || h.ended[call.Step] {
			continue
		}
		if h.cancelled[call.Step] || call.Child.ParentClose == abi.CancelChild || call.Child.ParentClose == abi.TerminateChild {
			return problem.New(problem.UnsupportedHistory,
				"child %q was asked to stop when the run failed, and has not ended yet: wait for that, or terminate it", call.Target)
		}
	}
	return nil
}

// Redrive opens the successor of the current run. All that it inherits is
// recorded before its code runs, so none of it is lost if that fails again.
func (t *Turn) Redrive(h *Inheritance, id Identity) {
	failed, next, run := t.Run, t.Run.successor(), h.Shared
	next.Lineage.ExecutionStartedAt, next.Lineage.Origin, next.Lineage.RedoFrom = 0, cmp.Or(failed.Origin, failed.RunID), failed.RedoFrom
	if h.Cut.Named {
		next.Lineage.RedoFrom = min(h.Cut.Step, cmp.Or(failed.RedoFrom, h.Cut.Step))
	}
	if run.Status == Running {
		next.Lineage.Shared = sharedThrough(&failed.Summary, run.Seq)
	} else {
		// The cut is before the start, so there is nothing to share.
		run, next.Arguments = &Run{}, h.arguments
	}
	t.openRun(run, id.RunID)
	t.unhandled = h.Resumed
	t.recordStart(next, id)
	for _, activity := range InOrder(run.Activities) {
		t.queueActivity(activity, history.Payload{})
	}
	t.eachTimer(func(key TaskKey, dueAt int64) { t.putTask(key.Kind, key.Step, dueAt) })
	for _, input := range h.inputs {
		if activity, isActivity := run.Activities[input.Step]; isActivity {
			t.endActivity(activity, input)
		} else {
			input.Repeat = input.Type == history.UpdateAccepted
			t.record(input)
		}
	}
	for _, activity := range InOrder(run.Activities) {
		if activity.CancelRequested {
			t.stopActivity(activity)
		}
	}
	for _, update := range InOrder(run.Updates) {
		t.updates = append(t.updates, UpdateOutcome{ID: update.ID, Reopened: true})
	}
}

func sharedThrough(failed *Summary, seq int64) (shared []history.Segment) {
	for _, segment := range failed.Shared {
		if segment.Through >= seq {
			return append(shared, history.Segment{RunID: segment.RunID, Through: seq})
		}
		shared = append(shared, segment)
	}
	return append(shared, history.Segment{RunID: failed.RunID, Through: seq})
}

// HasCancelled reports whether the turn has cancelled a step of the run.
func (t *Turn) HasCancelled(runID string, step int64) bool {
	return slices.ContainsFunc(t.events, func(e history.Event) bool {
		return e.RunID == runID && e.Step == step && (e.Type == history.StepCancelRequested || e.Type == history.ActivityCancelled)
	})
}

// IssueAgain repeats a call that had failed. A child starts anew under its ID.
func (t *Turn) IssueAgain(call Call, command history.Event) {
	if call.IsChild() {
		policy := *call.Child
		if policy.Duplicate == "" || policy.Duplicate == abi.FailDuplicate {
			policy.Duplicate = abi.ReuseFailed
		}
		command.Child = &policy
	}
	t.Issue(call, command)
}
