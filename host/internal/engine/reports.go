package engine

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/storage"
	"github.com/reprise-engine/reprise/plugins/store"
)

// Report is how a worker names the lease under which it reports on a task.
type Report struct {
	Namespace, WorkerID, TaskID string
	Kind                        machine.TaskKind
	Attempt                     int64
}

// wireID is what workers call the task. Each of an activity's attempts has its own.
func (t *task) wireID() string { return wireID(&t.Task) }

func wireID(t *machine.Task) string {
	id := fmt.Sprintf("%s.%s.%d", t.RunID, t.Kind, t.Step)
	if t.Attempt != nil {
		id += "." + strconv.FormatInt(t.Attempt.Number, 10)
	}
	return id
}

// ref reads a wireID.
func (r Report) ref() (ref taskRef, wellFormed bool) {
	parts := strings.Split(r.TaskID, ".")
	if len(parts) < 3 || parts[0] == "" || len(parts[0]) > store.MaxShortKeyBytes || parts[1] != string(r.Kind) {
		return ref, false
	}
	step, err := strconv.ParseInt(parts[2], 10, 64)
	return taskRef{r.Namespace, machine.TaskKey{RunID: parts[0], Kind: r.Kind, Step: step}}, err == nil
}

// fault is a way in which a report fails its fence.
type fault int

const (
	noSuchTask fault = iota
	noSuchAttempt
	taskOver
	answeredBefore
	answeredByOther
	callerGone
	notLeased
	otherOwner
	otherAttempt
	leaseExpired
	workerLost
)

var faultTexts = map[fault]string{
	noSuchTask: "does not exist", noSuchAttempt: "has no such attempt",
	taskOver: "is over", answeredBefore: "has been answered", answeredByOther: "has been answered under another lease",
	callerGone: "has timed out", notLeased: "is not leased", otherOwner: "is leased to another worker", otherAttempt: "is at another attempt",
	leaseExpired: "was leased for a time that has run out", workerLost: "was leased to a registration that is gone or stale",
}

// faultReasons has the protocol's name for each fault. One that is missing is called as notLeased is.
var faultReasons = map[machine.TaskKind]map[fault]problem.Reason{
	machine.Decide: {
		noSuchTask: problem.TaskNotFound, notLeased: problem.TaskNotLeased, otherOwner: problem.OtherOwner,
		otherAttempt: problem.OtherAttempt, leaseExpired: problem.LeaseExpired, workerLost: problem.StaleWorker,
	},
	machine.RunActivity: {
		noSuchTask: problem.TaskNotFound, noSuchAttempt: problem.AttemptNotFound, notLeased: problem.StaleAttempt, otherOwner: problem.OtherOwner,
	},
	machine.Query: {
		noSuchTask: problem.QueryTaskNotFound, callerGone: problem.QueryTaskTimedOut, notLeased: problem.QueryTaskNotLeased,
		otherOwner: problem.OtherOwner, otherAttempt: problem.OtherQueryAttempt, leaseExpired: problem.LeaseExpired, workerLost: problem.StaleWorker,
	},
	machine.Validate: {
		noSuchTask: problem.ValidationNotFound, answeredBefore: problem.ValidationRepeated, answeredByOther: problem.ValidationStale,
		notLeased: problem.ValidationNotLeased, otherOwner: problem.OtherValidationOwner, otherAttempt: problem.ValidationStale,
		leaseExpired: problem.ValidationLeaseExpired, workerLost: problem.ValidatorLost,
	},
}

func (r Report) refusal(f fault) *problem.Error {
	reason, named := faultReasons[r.Kind][f]
	if !named {
		reason = faultReasons[r.Kind][notLeased]
	}
	return problem.New(reason, "task %q %s", r.TaskID, faultTexts[f])
}

// held returns the task of a report that passes its fence.
func (e *Engine) held(ctx context.Context, r Report) (*task, error) {
	ref, wellFormed := r.ref()
	if !wellFormed {
		return nil, r.refusal(noSuchTask)
	}
	t, err := e.readTask(ctx, ref)
	if err != nil {
		return nil, err
	}
	if t == nil || t.Route == nil || t.wireID() != r.TaskID {
		return nil, e.explainGone(ctx, r)
	}
	if f, fails := t.faultOf(r, e.now()); fails {
		return nil, r.refusal(f)
	}
	return t, nil
}

func (t *task) faultOf(r Report, now int64) (f fault, fails bool) {
	h := t.Hold
	own := h != nil && h.Worker == r.WorkerID && h.Attempt == r.Attempt
	switch answered := t.Inquiry != nil && t.Inquiry.Verdict != nil; {
	case answered && own:
		return answeredBefore, true
	case answered:
		return answeredByOther, true
	case t.Inquiry != nil && t.Inquiry.Deadline <= now:
		return callerGone, true
	case r.Attempt < 1:
		return noSuchAttempt, true
	case !own && !t.isHeld():
		return notLeased, true
	case h.Attempt != r.Attempt && (t.Kind == machine.RunActivity || h.Worker == r.WorkerID):
		return otherAttempt, true
	case !own:
		return otherOwner, true
	case h.End == holdOrphaned:
		return workerLost, true
	}
	return leaseExpired, !t.heldAt(now)
}

// explainGone refuses a report on a task that has no row.
func (e *Engine) explainGone(ctx context.Context, r Report) error {
	if r.Kind == machine.Query || r.Kind == machine.Validate {
		return r.refusal(noSuchTask)
	}
	ref, _ := r.ref()
	row, err := storage.First(e.Storage.Runs(ctx, store.RunQuery{Namespace: r.Namespace, ID: ref.RunID, Limit: 1}))
	switch status := machine.Status(row.Status); {
	case err != nil:
		return err
	case row.ID == "":
		return r.refusal(noSuchTask)
	case status.Open():
		return r.refusal(taskOver)
	default:
		return runClosed(r, status)
	}
}

func runClosed(r Report, status machine.Status) error {
	stop := map[machine.Status]problem.Reason{machine.Cancelled: problem.RunCancelled, machine.Terminated: problem.RunTerminated}[status]
	reason := stop
	switch {
	case r.Kind == machine.Decide:
		reason = problem.RunClosed
	case stop == "":
		reason = problem.StaleAttempt
	}
	return problem.New(reason, "the run of task %q has ended: it is %s", r.TaskID, status).
		With("can_continue", false).With("cancel_requested", stop != "").With("task_status", "cancelled").
		With("run_status", status).With("stop_reason", "run_"+string(status))
}

// Renew extends a lease. If details is not nil, it counts as the activity's heartbeat too.
func (e *Engine) Renew(ctx context.Context, r Report, details []byte) (Lease, error) {
	for {
		t, err := e.held(ctx, r)
		if err != nil {
			return Lease{}, err
		}
		now := e.now()
		if details != nil {
			t.Hold.BeatAt, t.Attempt.Heartbeat = now, details
		} else if t.Hold.AskedMS != 0 && t.Hold.Until-now > t.Hold.AskedMS*1000*2/3 {
			// The worker asks this often to hear of a cancellation, which needs no write.
			return t.lease(), nil
		}
		t.renewHold(now)
		if saved, err := e.save(ctx, t); saved || err != nil {
			return t.lease(), err
		}
	}
}

// FinishActivity takes the outcome of a worker's attempt. It returns the task of the retry, if there is one.
func (e *Engine) FinishActivity(ctx context.Context, r Report, outcome machine.Outcome) (nextTaskID string, err error) {
	t, err := e.held(ctx, r)
	if err != nil {
		return "", err
	}
	outcome.Heartbeat, outcome.Lost = t.Attempt.Heartbeat, t.Attempt.Lost
	if t.Stop && outcome.Error != nil && outcome.Error.Type == "ActivityCancelled" {
		outcome.Error = machine.CancelledError(t.Attempt.Name)
	}
	var counted bool
	// An outcome that has arrived is recorded, even if its sender does not wait.
	err = e.actors.submit(context.WithoutCancel(ctx), t.address(), &request{needsGuest: true, apply: func(turn *turn) error {
		if err := turn.catchUpStep(t.TaskKey); err != nil {
			return err
		}
		counted, nextTaskID = turn.AwaitsAttempt(t.TaskKey, t.Attempt.Number), ""
		turn.FinishAttempt(t.TaskKey, t.Attempt.Number, outcome)
		if next := t.Attempt.Number + 1; turn.AwaitsAttempt(t.TaskKey, next) {
			nextTaskID = wireID(&machine.Task{TaskKey: t.TaskKey, Attempt: &machine.Attempt{Number: next}})
		}
		return nil
	}})
	if err == nil && !counted {
		err = e.explainGone(ctx, r)
	}
	return nextTaskID, err
}
