package workers

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// Report is how a worker names the lease under which it reports on a task.
type Report struct {
	Namespace, WorkerID, TaskID string
	Kind                        machine.TaskKind
	Attempt                     int64
}

// ref reads a WireID.
func (r Report) ref() (ref rows.TaskRef, wellFormed bool) {
	parts := strings.Split(r.TaskID, ".")
	if len(parts) < 3 || parts[0] == "" || len(parts[0]) > store.MaxShortKeyBytes || parts[1] != string(r.Kind) {
		return ref, false
	}
	step, err := strconv.ParseInt(parts[2], 10, 64)
	return rows.TaskRef{Namespace: r.Namespace, TaskKey: machine.TaskKey{RunID: parts[0], Kind: r.Kind, Step: step}}, err == nil
}

// mismatch is a way in which a report fails its fence.
type mismatch int

const (
	noSuchTask mismatch = iota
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

var mismatchTexts = map[mismatch]string{
	noSuchTask: "does not exist", noSuchAttempt: "has no such attempt",
	taskOver: "is over", answeredBefore: "has been answered", answeredByOther: "has been answered under another lease",
	callerGone: "has timed out", notLeased: "is not leased", otherOwner: "is leased to another worker", otherAttempt: "is at another attempt",
	leaseExpired: "was leased for a time that has run out", workerLost: "was leased to a registration that is gone or stale",
}

// mismatchReasons has the protocol's name for each mismatch. A missing one takes the name of notLeased.
var mismatchReasons = map[machine.TaskKind]map[mismatch]problem.Reason{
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

func (r Report) refusal(f mismatch) *problem.Error {
	reason, named := mismatchReasons[r.Kind][f]
	if !named {
		reason = mismatchReasons[r.Kind][notLeased]
	}
	return problem.New(reason, "task %q %s", r.TaskID, mismatchTexts[f])
}

// leasedTask returns the task of a report that passes its fence.
func (s *Service) leasedTask(ctx context.Context, r Report) (*rows.Task, error) {
	ref, wellFormed := r.ref()
	if !wellFormed {
		return nil, r.refusal(noSuchTask)
	}
	t, err := s.store.Task(ctx, ref)
	if err != nil {
		return nil, err
	}
	if t == nil || t.Route == nil || t.WireID() != r.TaskID {
		return nil, s.explainGone(ctx, r)
	}
	if f, fails := mismatchOf(t, r, s.engine.Now()); fails {
		return nil, r.refusal(f)
	}
	return t, nil
}

func mismatchOf(t *rows.Task, r Report, now int64) (f mismatch, fails bool) {
	lease := t.WorkerLease
	own := lease != nil && lease.Worker == r.WorkerID && lease.Attempt == r.Attempt
	switch answered := t.Call != nil && t.Call.Answer != nil; {
	case answered && own:
		return answeredBefore, true
	case answered:
		return answeredByOther, true
	case t.Call != nil && t.Call.Deadline <= now:
		return callerGone, true
	case r.Attempt < 1:
		return noSuchAttempt, true
	case !own && !t.IsWithWorker():
		return notLeased, true
	case lease.Attempt != r.Attempt && (t.Kind == machine.RunActivity || lease.Worker == r.WorkerID):
		return otherAttempt, true
	case !own:
		return otherOwner, true
	case lease.End == rows.LeaseOrphaned:
		return workerLost, true
	}
	return leaseExpired, !isLeasedAt(t, now)
}

// explainGone refuses a report on a task that has no row.
func (s *Service) explainGone(ctx context.Context, r Report) error {
	if r.Kind == machine.Query || r.Kind == machine.Validate {
		return r.refusal(noSuchTask)
	}
	ref, _ := r.ref()
	row, err := s.store.RunRow(ctx, r.Namespace, ref.RunID)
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
func (s *Service) Renew(ctx context.Context, r Report, details []byte) (Lease, error) {
	for {
		t, err := s.leasedTask(ctx, r)
		if err != nil {
			return Lease{}, err
		}
		now := s.engine.Now()
		if details != nil {
			t.WorkerLease.BeatAt, t.Attempt.Heartbeat = now, details
		} else if t.WorkerLease.AskedMS != 0 && t.WorkerLease.Until-now > t.WorkerLease.AskedMS*1000*2/3 {
			// The worker asks this often to hear of a cancellation, which needs no write.
			return leaseOf(t), nil
		}
		renewLease(t, now)
		s.granted.Put(grantKey(r.Namespace, r.TaskID), nil)
		if saved, err := s.save(ctx, t); saved || err != nil {
			return leaseOf(t), err
		}
	}
}

// Emit stores a chunk from a worker's attempt.
func (s *Service) Emit(ctx context.Context, r Report, chunk engine.Chunk) error {
	t, err := s.leasedTask(ctx, r)
	if err != nil {
		return err
	}
	return s.engine.Emit(ctx, t, chunk, s.holder(r))
}

// holder returns a test of whether a report's lease stands on a row.
func (s *Service) holder(r Report) func(*rows.Task) bool {
	return func(row *rows.Task) bool {
		if row == nil || row.Route == nil {
			return false
		}
		_, fails := mismatchOf(row, r, s.engine.Now())
		return !fails
	}
}

// FinishActivity takes the outcome of a worker's attempt. It returns the task of the retry, if there is one.
func (s *Service) FinishActivity(ctx context.Context, r Report, outcome machine.Outcome) (nextTaskID string, err error) {
	t, err := s.leasedTask(ctx, r)
	if err != nil {
		return "", err
	}
	return s.finish(ctx, t, Outcome{Report: r, Outcome: outcome}, false)
}

var errMustRead = errors.New("the task's row may have changed")

// finish returns errMustRead, and has done nothing, if t is only remembered and may be out of date.
func (s *Service) finish(ctx context.Context, t *rows.Task, o Outcome, remembered bool) (nextTaskID string, err error) {
	r, outcome := o.Report, o.Outcome
	outcome.Heartbeat, outcome.Lost = t.Attempt.Heartbeat, t.Attempt.Lost
	if t.Stop && outcome.Error != nil && outcome.Error.Type == "ActivityCancelled" {
		outcome.Error = machine.CancelledError(t.Attempt.Name)
	}
	var counted, mustRead bool
	// An outcome that has arrived is recorded, even if its sender does not wait.
	needs := engine.Needs{Code: true, Uninterrupted: true}
	nextTaskID, err = engine.Submit(ctx, s.engine, t.Address(), needs, func(turn *engine.Turn) (string, error) {
		if mustRead = remembered && !turn.AssumeTask(t); mustRead {
			return "", nil
		}
		if err := turn.CatchUpStep(t.TaskKey); err != nil {
			return "", err
		}
		if o.Emitted {
			if latest, err := turn.IsLatestTry(t, s.holder(r)); !latest {
				counted = false
				return "", err
			}
		}
		m, next := turn.Machine, machine.Task{TaskKey: t.TaskKey, Attempt: &machine.Attempt{Number: t.Attempt.Number + 1}}
		counted = m.AwaitsAttempt(t.TaskKey, t.Attempt.Number)
		m.NoteLosses(&t.Task)
		m.FinishAttempt(t.TaskKey, t.Attempt.Number, outcome)
		if m.AwaitsAttempt(t.TaskKey, next.Attempt.Number) {
			return next.WireID(), nil
		}
		return "", nil
	})
	if err == nil && mustRead {
		err = errMustRead
	} else if err == nil && !counted {
		err = s.explainGone(ctx, r)
	}
	return nextTaskID, err
}
