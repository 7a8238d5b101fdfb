package machine

import (
	"cmp"
	"maps"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/limits"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// Turn gathers what some inputs do to one workflow, to be committed together.
// It changes the state in place: a turn that is not committed leaves the state
// unusable. An input that is refused changes nothing.
//
// After each input, the caller hands every event of NextInput to the run's
// code, and answers with React or Block. For a run on a worker it calls Dispatch.
type Turn struct {
	*State
	// By names the token that the current input came with, if it has one.
	By string

	now    int64
	limits *limits.Limits

	unhandled []history.Event
	// unseenSignals were unhandled when the last run closed.
	unseenSignals []history.Event
	events        []history.Event
	bytes         int64
	changedRuns   []*Run
	tasks         map[TaskKey]TaskEffect
	losses        map[TaskKey]int64
	updates       []UpdateOutcome
	attempts      []EndedAttempt
	// scheduled has the attempts that TakeScheduled has yet to return.
	scheduled []TaskKey
	// While a worker's answer is recorded, seen is the last event that it had,
	// and lastWait the wait that it has ended.
	seen     int64
	lastWait Step
}

// Effects is what a turn asks to be stored, beside the state's Workflow.
type Effects struct {
	Events []history.Event
	Runs   []Summary
	Tasks  []TaskEffect
	// Updates are the outcomes that callers wait for.
	Updates []UpdateOutcome
	// Attempts are not stored, but counted and traced.
	Attempts []EndedAttempt
}

// Empty reports whether there is nothing to store.
func (e *Effects) Empty() bool { return len(e.Events) == 0 && len(e.Tasks) == 0 }

// Begin starts a turn at the given time.
func (s *State) Begin(now int64, l *limits.Limits) *Turn {
	if s.Run != nil {
		// Another host's clock may be ahead, and a run's time never goes back.
		now = max(now, s.Run.Clock)
	}
	return &Turn{State: s, now: now, limits: l}
}

// Effects returns what the turn has done so far.
func (t *Turn) Effects() Effects {
	effects := Effects{Events: t.events, Updates: t.updates, Attempts: t.attempts}
	for _, run := range t.changedRuns {
		effects.Runs = append(effects.Runs, run.Summary)
	}
	effects.Tasks = slices.SortedFunc(maps.Values(t.tasks), func(a, b TaskEffect) int {
		return cmp.Or(cmp.Compare(a.RunID, b.RunID), cmp.Compare(a.Step, b.Step), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Part, b.Part))
	})
	return effects
}

// Now is the time of the turn's events.
func (t *Turn) Now() int64 { return t.now }

// Bytes is the size of the events that the turn has recorded.
func (t *Turn) Bytes() int64 { return t.bytes }

// Changed reports whether the turn has done anything yet, so that the store's events or tasks are behind it.
func (t *Turn) Changed() bool { return len(t.events) > 0 || len(t.tasks) > 0 }

// record appends an event to the current run.
func (t *Turn) record(e history.Event) {
	run := t.Run
	e.RunID, e.Seq, e.Time = t.RunID, run.Seq+1, t.now
	e.NearLimit = e.IsInput() && (e.Seq > t.limits.HistoryEvents/5*4 || run.Bytes > t.limits.HistoryBytes/5*4)
	if isIntervention(&e) {
		e.By = t.By
	}
	if t.seen != 0 {
		e.Cause = t.seen
	}
	if step, known := run.Steps[e.Step]; known {
		e.Fields = merged(step.Fields, e.Fields)
	}
	statusBefore := run.Status
	run.Apply(&e)
	t.LastSeq, t.Open = e.Seq, run.Status.Open()
	t.events = append(t.events, e)
	t.bytes += e.Size()
	changesRow := run.Status != statusBefore || e.IsRedrive() || e.Type == history.SearchAttributesUpserted || e.Type == history.WorkflowUpgraded
	if changesRow && !slices.Contains(t.changedRuns, run) {
		t.changedRuns = append(t.changedRuns, run)
	}
	switch {
	case run.Status.Open() && run.OnWorker():
		t.noteForWorker(&e)
	case run.Status != Running:
		t.unhandled = nil
	case e.Early:
		// The start is still unhandled, and stays last.
		t.unhandled = slices.Insert(t.unhandled, len(t.unhandled)-1, e)
	case e.IsInput():
		t.unhandled = append(t.unhandled, e)
	}
}

func isIntervention(e *history.Event) bool {
	return e.Type == history.CancelRequested || e.Type == history.TerminateRequested || e.Type == history.WorkflowUpgraded ||
		e.Type == history.RepairRequested || (e.Type == history.WorkflowStarted && e.Start.Origin != "")
}

// RequireOpen refuses a command unless runID, or any run if that is empty, is
// the current run and open.
func (t *Turn) RequireOpen(runID string) error {
	var refusal *problem.Error
	switch {
	case t.Run == nil:
		return NotFound(t.ID)
	case runID != "" && runID != t.RunID:
		refusal = problem.New(problem.HistoricalRun, "run %q is not the current run of workflow %q, which is %s", runID, t.ID, t.RunID)
	case !t.Open:
		refusal = problem.New(problem.RunNotActive, "workflow %q has ended: it is %s", t.ID, t.Run.Status)
		if t.Run.Status == Failed {
			refusal.Message += ", and reprise redrive can resume it"
		}
	default:
		return nil
	}
	refusal.RunID = t.RunID
	return refusal
}

// NotFound is the refusal of a workflow ID that has no run.
func NotFound(workflowID string) error {
	return problem.New(problem.WorkflowNotFound, "there is no workflow with the ID %q", workflowID)
}

// checkRoom refuses to grow the history past its limits.
func (t *Turn) checkRoom(events, bytes int64) error {
	if total := t.Run.Seq + events; total > t.limits.HistoryEvents {
		return t.limits.Over(&t.limits.HistoryEvents, problem.HistoryFull, "the run's history would have %d events", total)
	}
	if total := t.Run.Bytes + bytes; total > t.limits.HistoryBytes {
		return t.limits.Over(&t.limits.HistoryBytes, problem.HistoryFull, "the run's history would be %d bytes", total)
	}
	return nil
}

// recordOutcome records the end of a step. That is never refused, so one that has
// no room, or that the run's worker could not read, becomes a small failure of the given type.
func (t *Turn) recordOutcome(outcome history.Event, failure history.Type) {
	const alwaysFits = 4 << 10
	if size := outcome.Size(); size > alwaysFits && t.Run.Bytes+size > t.limits.HistoryBytes {
		tooLarge := &abi.Error{Type: abi.ErrorLimit, Message: "the step's outcome was not kept: " + t.checkRoom(0, size).Error(), NonRetryable: true}
		outcome.Type, outcome.Payload, outcome.Error = failure, history.Payload{}, tooLarge
	} else if t.Run.OnWorker() {
		if err := CheckPortable(problem.InvalidInput, outcome.Payload); err != nil {
			outcome.Type, outcome.Payload, outcome.Error = failure, history.Payload{}, failureOf(err)
		}
	}
	t.record(outcome)
}
