package machine

import (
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
}

// CheckRedrive refuses unless runID, or any run if that is empty, is the current one and has failed.
func (t *Turn) CheckRedrive(runID string) error {
	switch {
	case t.Run == nil:
		return NotFound(t.ID)
	case runID != "" && runID != t.RunID:
		return problem.New(problem.RunNotCurrent, "run %q is not the current run of workflow %q, which is %s", runID, t.ID, t.RunID)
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
		return cut, problem.Field("from_step", "is %d, and the run has made %d steps", fromStep, nextStep-1)
	} else if fromStep > 0 && fromStep < nextStep {
		end = slices.IndexFunc(events, func(e history.Event) bool { return e.Step == fromStep })
		cut.Step = fromStep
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
	cut.Through, cut.ResumeAt = events[end-1].Seq, resumeAt(events, end)
	return cut, nil
}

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
	if next := slices.IndexFunc(events[end:], func(e history.Event) bool { return e.IsCommand() }); next >= 0 {
		seq = min(seq, events[end+next].Cause)
	}
	return seq
}

// Redrive opens the successor of the current run. shared is what the history
// adds up to at the cut, and resumed are the inputs from the cut's ResumeAt on.
func (t *Turn) Redrive(shared *Run, resumed []history.Event, id Identity) {
	next := t.Run.successor()
	next.Lineage.ExecutionStartedAt = 0
	for _, segment := range append(slices.Clone(t.Run.Shared), history.Segment{RunID: t.RunID, Through: shared.Seq}) {
		segment.Through = min(segment.Through, shared.Seq)
		if next.Lineage.Shared = append(next.Lineage.Shared, segment); segment.Through == shared.Seq {
			break
		}
	}
	t.openRun(shared, id.RunID)
	t.undelivered = resumed
	t.recordStart(next, id)
	for _, activity := range InOrder(shared.Activities) {
		if t.queueActivity(activity, history.Payload{}); activity.CancelRequested {
			t.stopActivity(activity)
		}
	}
}

// Inherit gives the successor an input that came after the cut: a signal, an
// update, or the start or result of a step that was open at the cut.
func (t *Turn) Inherit(input history.Event) {
	if !t.Open {
		return
	}
	_, isCall := t.Run.Calls[input.Step]
	switch activity, isActivity := t.Run.Activities[input.Step]; {
	case isActivity:
		t.endActivity(activity, input)
	case isCall || input.Step == 0:
		input.Repeat = input.Type == history.UpdateAccepted
		t.record(input)
	}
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
