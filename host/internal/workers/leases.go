package workers

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/roster"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/host/internal/tasks"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/abi"
)

var usualLeases = map[machine.TaskKind]time.Duration{
	machine.Decide: time.Minute, machine.RunActivity: 5 * time.Minute, machine.Query: queryWait, machine.Validate: 5 * time.Second,
}

// isLeasedAt reports whether the task's worker may still answer.
func isLeasedAt(t *rows.Task, now int64) bool { return t.IsWithWorker() && now < leaseEnd(t) }

func leaseEnd(t *rows.Task) int64 {
	if t.Call != nil {
		return min(t.WorkerLease.Until, t.Call.Deadline)
	}
	at, _ := timeoutOf(t)
	return min(t.WorkerLease.Until, at)
}

// timeoutOf returns when a leased attempt runs out of time, and under which time-out.
func timeoutOf(t *rows.Task) (at int64, kind string) {
	if t.Attempt == nil {
		return math.MaxInt64, ""
	}
	at = t.WorkerLease.Since + machine.Duration(t.Attempt.TimeoutMS).Microseconds()
	if silence := t.Attempt.HeartbeatTimeoutMS; silence > 0 {
		if silentAt := t.WorkerLease.BeatAt + machine.Duration(silence).Microseconds(); silentAt < at {
			return silentAt, "heartbeat"
		}
	}
	return at, "start_to_close"
}

func grantLease(t *rows.Task, l rows.WorkerLease, now int64) {
	l.Attempt, l.Since, l.BeatAt = t.Tries+1, now, now
	if t.Attempt != nil {
		l.Attempt = t.Attempt.Number + t.Attempt.Lost
	}
	t.WorkerLease = &l
	renewLease(t, now)
}

func renewLease(t *rows.Task, now int64) {
	t.WorkerLease.Until = now + cmp.Or(machine.Duration(t.WorkerLease.AskedMS), usualLeases[t.Kind]).Microseconds()
	scheduleReview(t, now)
}

// scheduleReview makes the task due for hosts when its lease ends, or when its worker could have gone stale.
func scheduleReview(t *rows.Task, now int64) {
	t.Queue, t.Lease, t.DueAt = rows.InputQueue, 0, min(leaseEnd(t), now+roster.StaleAfter.Microseconds())
}

// requeue ends the lease, and offers the task again. That uses up none of an activity's attempts.
// A worker that has deregistered has handed its tasks back. Any other has lost them.
func requeue(t *rows.Task, why rows.LeaseEnd, deregistered bool, now int64) {
	t.WorkerLease.End, t.Lease, t.DueAt, t.Queue = why, 0, now, t.HomeQueue()
	t.Tries++
	switch {
	case t.Attempt == nil:
	case deregistered:
		t.Attempt = t.Attempt.Interrupted()
	default:
		t.Attempt, t.DueAt = t.Attempt.AfterLoss(now)
	}
	if t.Stop {
		t.Queue, t.DueAt = rows.InputQueue, now
	}
}

func (s *Service) reviewLease(ctx context.Context, j *tasks.Job) error { return s.review(ctx, j.Task) }

// review deals with a leased task that has come due.
func (s *Service) review(ctx context.Context, t rows.Task) error {
	// These are copied, since the renewal of the host's own lease reads them meanwhile.
	l := new(*t.WorkerLease)
	t.WorkerLease = l
	if t.Attempt != nil {
		t.Attempt = new(*t.Attempt)
	}
	now := s.engine.Now()
	if at, kind := timeoutOf(&t); at <= now && at <= l.Until {
		return s.timeOutAttempt(ctx, &t, kind)
	}
	w, err := s.roster.Find(ctx, t.Namespace, l.Worker)
	if err != nil {
		return err
	}
	alive := w != nil && w.Incarnation == l.Incarnation && (w.LiveAt(now) || t.Attempt != nil && w.IsSilentAtWork())
	switch {
	case alive && now < leaseEnd(&t):
		scheduleReview(&t, now)
	case alive && t.Attempt != nil && t.Attempt.TimeoutMS < machine.LongestMS && l.AskedMS == 0:
		// The workflow has allowed the attempt more time than a lease, and not every SDK renews one.
		renewLease(&t, now)
	case now < leaseEnd(&t):
		requeue(&t, rows.LeaseOrphaned, w == nil, now)
	default:
		requeue(&t, rows.LeaseExpired, false, now)
	}
	_, err = s.save(ctx, &t)
	return err
}

func (s *Service) timeOutAttempt(ctx context.Context, t *rows.Task, kind string) error {
	what := fmt.Sprint("took longer than its time-out of ", machine.Duration(t.Attempt.TimeoutMS))
	if kind == "heartbeat" {
		what = fmt.Sprint("sent no heartbeat for ", machine.Duration(t.Attempt.HeartbeatTimeoutMS))
	}
	outcome := machine.Outcome{
		Error:  &abi.Error{Type: abi.ErrorTimeout, Message: fmt.Sprintf("the attempt on worker %q %s", t.WorkerLease.Worker, what)},
		Fields: machine.With(nil, "timeout_kind", kind), Heartbeat: t.Attempt.Heartbeat, Lost: t.Attempt.Lost,
	}
	return s.tasks.Submit(ctx, t, engine.Needs{Code: true}, func(turn *engine.Turn) error {
		turn.Machine.FinishAttempt(t.TaskKey, t.Attempt.Number, outcome)
		return nil
	})
}

// save writes a task that has been edited, and reports whether nobody else had meanwhile.
func (s *Service) save(ctx context.Context, t *rows.Task) (bool, error) {
	outcome, err := s.store.ApplyOne(ctx, t.Change())
	if outcome == store.Applied {
		s.engine.Metrics.Commits.Add(1)
		s.tasks.Queued(t)
	}
	return outcome == store.Applied, err
}

// undoClaims frees the tasks of a poll whose reply is known not to have left the host.
// One that a repeat of the request has found has another version, and stays.
func (p *poller) undoClaims() {
	s := p.service
	ctx := s.engine.Lifetime()
	for _, t := range p.claimed {
		t.WorkerLease, t.DueAt, t.Queue = nil, s.engine.Now(), t.HomeQueue()
		_, err := s.save(ctx, t)
		s.engine.LogFailure(ctx, "take back a task that was not delivered", err)
	}
}

// endOrphanedLeases ends the leases of a worker's other incarnations, and counts the workflow tasks among them.
func (s *Service) endOrphanedLeases(ctx context.Context, namespace, workerID string) (workflowTasks int, err error) {
	for found := true; found; {
		leased, err := s.store.Tasks(ctx, store.TaskQuery{Namespace: namespace, Worker: workerID})
		if err != nil || len(leased) == 0 {
			return workflowTasks, err
		}
		// This read comes second, so that no lease of a still newer incarnation is among the rows.
		current, err := s.roster.Find(ctx, namespace, workerID)
		if err != nil {
			return workflowTasks, err
		}
		var orphans []rows.Task
		for _, row := range leased {
			if t, err := rows.DecodeTask(row); err == nil && (current == nil || row.Incarnation != current.Incarnation) {
				orphans = append(orphans, t)
			}
		}
		results, err := s.store.EditTasks(ctx, orphans, func(t *rows.Task) { requeue(t, rows.LeaseOrphaned, current == nil, s.engine.Now()) })
		if err != nil {
			return workflowTasks, err
		}
		for i, result := range results {
			if !result.OK() {
				continue
			}
			s.tasks.Queued(&orphans[i])
			if orphans[i].Kind == machine.Decide {
				workflowTasks++
			}
		}
		found = len(orphans) > 0
	}
	return workflowTasks, nil
}
