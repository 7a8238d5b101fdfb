package machine

import (
	"cmp"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// BlockedByWorker is the kind of block for a run whose worker cannot replay it.
const BlockedByWorker = "worker"

// Decision is how a run on a worker stands with its workflow tasks, of which
// it has one open at a time.
type Decision struct {
	// Number counts the run's tasks, and is the Step of the open one.
	Number int64 `json:"number,omitempty"`
	Open   bool  `json:"open,omitempty"`
	// Update is set if the open task asks for that update alone.
	Update string `json:"update,omitempty"`
	// Offered is the last update that has had a task since the code last moved on.
	Offered int64 `json:"offered,omitempty"`
	// Oldest and Newest span the inputs that no task has answered, and are zero if there are none.
	Oldest int64 `json:"oldest,omitempty"`
	Newest int64 `json:"newest,omitempty"`
	// Failures counts the failures of the open task, and Tried is the attempt of the last.
	Tried     int64  `json:"tried,omitempty"`
	Failures  int64  `json:"failures,omitempty"`
	LastError string `json:"last_error,omitempty"`
	// Streams has the streams on which the code waits for a message, and when each wait began.
	Streams map[string]int64 `json:"streams,omitempty"`
}

// OnWorker reports whether the run's code is on external workers, and not in the sandbox.
func (s *Summary) OnWorker() bool { return s.Module == "" }

// RouteOf is the route of the run's tasks of that kind.
func (s *Summary) RouteOf(kind TaskKind) Route {
	route := Route{Kind: kind, Queue: s.Queue, Type: s.Type, Pin: s.Pin}
	if kind == Decide {
		// Any version of the code may take a workflow task, so that a corrected one can take the run on.
		route.Fingerprint = ""
	}
	return route
}

// noteForWorker sees to it that a workflow task follows an event that the code can act on.
func (t *Turn) noteForWorker(e *history.Event) {
	switch {
	case e.Type == history.SignalReceived:
		t.Backlog.Signals++
	case e.Type == history.WorkflowStarted || e.Type == history.UpdateApplied || e.Type == history.RepairRequested:
	case e.Type == history.TimerFired || e.Type.CompletesStep():
		if t.Run.openInGroup[t.Run.Steps[e.Step].Group] > 0 {
			return
		}
	case !e.Type.FailsStep():
		return
	}
	t.wakeWorker()
}

func (t *Turn) wakeWorker() {
	t.Decision.Oldest, t.Decision.Newest = cmp.Or(t.Decision.Oldest, t.Run.Seq), t.Run.Seq
}

// Dispatch opens a workflow task if the run needs one. Call it after each input.
func (t *Turn) Dispatch() {
	d := &t.Decision
	if !t.Open || !t.Run.OnWorker() || t.Run.Status != Running || d.Open {
		return
	}
	// An update takes its turn among the other inputs, so neither kind starves the other.
	if seq := t.nextUpdate(); seq != 0 && (d.Oldest == 0 || seq < d.Oldest) {
		d.Update, d.Offered = t.Run.Updates[seq].ID, seq
	} else if d.Oldest == 0 {
		return
	}
	d.Number, d.Open = d.Number+1, true
	t.putDecision(t.now, 0)
}

func (t *Turn) nextUpdate() (next int64) {
	for seq := range t.Run.Updates {
		if seq > t.Decision.Offered && (next == 0 || seq < next) {
			next = seq
		}
	}
	return next
}

func (t *Turn) decisionKey() TaskKey {
	return TaskKey{RunID: t.RunID, Kind: Decide, Step: t.Decision.Number}
}

func (t *Turn) putDecision(dueAt, tries int64) {
	t.setTask(TaskEffect{Task: Task{
		TaskKey: t.decisionKey(), WorkflowID: t.ID, DueAt: dueAt, Route: new(t.Run.RouteOf(Decide)), Update: t.Decision.Update, Tries: tries,
	}})
}

func (t *Turn) closeDecision() {
	d := &t.Decision
	if d.Open {
		t.RemoveTask(t.decisionKey())
	}
	d.Open, d.Update, d.Failures, d.Tried, d.LastError = false, "", 0, 0, ""
}

// AwaitsDecision reports whether the task is the run's open one.
func (t *Turn) AwaitsDecision(key TaskKey) bool { return t.Decision.Open && key == t.decisionKey() }

// RetryDecision offers the open task again after a pause. tries counts its attempts so far.
func (t *Turn) RetryDecision(failure *abi.Error, tries int64) {
	const longestText = 1 << 10
	d := &t.Decision
	d.LastError = strings.ToValidUTF8(failure.Message[:min(len(failure.Message), longestText)], "")
	var pause int64
	if d.Failures > 0 {
		pause = backoffMS(withDefaults(nil), d.Failures)
	}
	d.Failures, d.Tried = d.Failures+1, tries
	t.putDecision(after(t.now, pause), tries)
}

// BlockDecision withdraws the open task until Repair.
func (t *Turn) BlockDecision(failure *abi.Error) {
	failure = storable(failure)
	t.closeDecision()
	t.Block(history.Blocked{Kind: BlockedByWorker, Reason: failure.Message, Stack: failure.Stack, Handled: max(t.Decision.Oldest-1, 0)})
}

// Repair gives a run that is blocked on a worker, or whose task keeps failing,
// a new task at once. It reports whether there was need.
func (t *Turn) Repair(runID string) (repaired bool, err error) {
	if err := t.RequireOpen(runID); err != nil {
		return false, err
	}
	switch blocked := t.Run.Status == Blocked; {
	case blocked && !t.Run.OnWorker():
		return false, problem.New(problem.RunBlocked, "workflow %q is blocked in the sandbox, so it needs reprise upgrade with a mended module: %s", t.ID, t.Run.Blocked.Reason)
	case !blocked && t.Decision.Failures == 0:
		return false, nil
	}
	t.closeDecision()
	t.Decision.Offered = 0
	t.record(history.Event{Type: history.RepairRequested})
	return true, nil
}
