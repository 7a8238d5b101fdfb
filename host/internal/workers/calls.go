package workers

import (
	"context"
	"slices"
	"time"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/notify"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/roster"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/host/internal/tasks"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
)

const (
	queryWait      = 30 * time.Second
	validationWait = 10 * time.Second
	// workerWait is how long a remote call waits for a worker that could take it to register.
	workerWait = 5 * time.Second
	// keepCall is how long past its deadline a call's row is kept, to answer a worker that is late or repeats itself.
	keepCall = 30 * time.Second
	// removeCall is the task that then removes the row, whatever has become of the host that asked.
	removeCall machine.TaskKind = "forget"
)

// callReasons are the protocol's names for the ways in which a remote call can go unanswered.
type callReasons struct {
	capability                                                  string
	noWorker, wrongWorker, incapable, unclaimed, lost, timedOut problem.Reason
}

var reasonsOfCall = map[machine.TaskKind]callReasons{
	machine.Query: {
		roster.AnswersQueries, problem.NoQueryWorker, problem.WrongQueryWorker, problem.NoQueryWorker,
		problem.QueryNotClaimed, problem.QueryTimedOut, problem.QueryTimedOut,
	},
	machine.Validate: {
		roster.ValidatesUpdates, problem.NoValidator, problem.WrongValidator, problem.ValidationUnsupported,
		problem.ValidationNotClaimed, problem.ValidatorLost, problem.ValidationTimedOut,
	},
}

func topicOf(t *rows.Task) string { return rows.Digest("task", t.Namespace, t.RunID, t.ID()) }

// call stores a remote call and waits for the answer.
func (s *Service) call(ctx context.Context, asked rows.Task, wait time.Duration) (*rows.CallAnswer, error) {
	e := s.engine
	answered, stop := e.Notices.Watch(topicOf(&asked))
	defer stop()
	began := e.Now()
	asked.Call.Deadline = began + wait.Microseconds()
	t, err := s.storeCall(ctx, asked)
	for ; err == nil && t != nil; t, err = s.store.Task(ctx, asked.Ref()) {
		if t.Call.Answer != nil {
			return t.Call.Answer, nil
		}
		if refusal, err := s.whyUnanswered(ctx, t, began); err != nil {
			return nil, err
		} else if refusal != nil {
			t.Call.Deadline = min(t.Call.Deadline, e.Now())
			park(t)
			if saved, err := s.save(ctx, t); saved || err != nil {
				return nil, refusal.With("retryable", true)
			}
			continue
		}
		select {
		case <-answered:
		case <-e.At(min(e.Now()+notify.Recheck.Microseconds(), t.Call.Deadline)):
		case <-e.Stopping():
			return nil, engine.ErrStopping
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	if err == nil {
		err = problem.New(reasonsOfCall[asked.Kind].timedOut, "no worker answered within %s", wait)
	}
	return nil, err
}

// storeCall stores a remote call. For a validation, it returns instead an earlier one under its key that is still of use.
func (s *Service) storeCall(ctx context.Context, asked rows.Task) (_ *rows.Task, err error) {
	for {
		var earlier *rows.Task
		if asked.Kind == machine.Validate {
			if earlier, err = s.store.Task(ctx, asked.Ref()); err != nil {
				return nil, err
			}
		}
		t := asked
		if earlier != nil {
			if c := earlier.Call; c.Name != t.Call.Name || !slices.Equal(c.Arguments.Data, t.Call.Arguments.Data) {
				return nil, problem.New(problem.RequestIDConflict, "the request ID is in use, by an update with other content")
			} else if c.Answer != nil || c.Deadline > s.engine.Now() {
				return earlier, nil
			}
			t.Version = earlier.Version
			if earlier.WorkerLease != nil {
				t.Tries = earlier.WorkerLease.Attempt
			}
		}
		t.DueAt = s.engine.Now()
		removal := rows.Task{Namespace: t.Namespace, Queue: rows.InputQueue, Version: store.Any, Task: machine.Task{
			TaskKey: machine.TaskKey{RunID: t.RunID, Kind: removeCall, Step: t.Step, Part: history.Type(t.Kind)},
			DueAt:   t.Call.Deadline + keepCall.Microseconds(),
		}}
		plan := &tasks.Plan{Change: new(removal.Change())}
		// Placing changes the task, and a poll may have it at once. The caller's next read shows that.
		s.tasks.Add(plan, new(t))
		outcome, err := s.store.ApplyOne(s.engine.Lifetime(), *plan.Change)
		plan.Finish(outcome)
		if outcome == store.Applied || err != nil {
			s.engine.Metrics.Commits.Add(1)
			return &t, err
		}
	}
}

// whyUnanswered returns why it is no use to wait for the answer, or nil.
func (s *Service) whyUnanswered(ctx context.Context, t *rows.Task, began int64) (*problem.Error, error) {
	now, reasons, route, lease := s.engine.Now(), reasonsOfCall[t.Kind], *t.Route, t.WorkerLease
	switch {
	case now < t.Call.Deadline && (lease != nil || now < began+workerWait.Microseconds()):
		return nil, nil
	case lease != nil && lease.End == rows.LeaseOrphaned:
		return problem.New(reasons.lost, "worker %q took the task and has gone", lease.Worker), nil
	case lease != nil:
		return problem.New(reasons.timedOut, "worker %q took the task and did not answer in time", lease.Worker), nil
	}
	workers, err := s.roster.Live(ctx, t.Namespace, now)
	var ofType, capable bool
	for _, w := range workers {
		if w.Queue != route.Queue || !slices.Contains(w.Workflows, route.Type) {
			continue
		}
		ofType, capable = true, capable || w.Can(reasons.capability)
		if !w.Can(reasons.capability) || !w.Serves(route) {
			continue
		}
		if now < t.Call.Deadline {
			return nil, nil
		}
		return problem.New(reasons.unclaimed, "no worker on the queue %q took the task in time", route.Queue), nil
	}
	switch {
	case capable:
		return problem.New(reasons.wrongWorker,
			"no worker on the queue %q has the code of %q that the run started on (build %q, fingerprint %q)",
			route.Queue, route.Type, route.Build, route.Fingerprint), err
	case ofType:
		return problem.New(reasons.incapable,
			"no worker of %q on the queue %q has the capability %s", route.Type, route.Queue, reasons.capability), err
	default:
		return problem.New(reasons.noWorker, "no worker of %q is on the queue %q", route.Type, route.Queue), err
	}
}

// park takes a remote call that is over out of every queue.
func park(t *rows.Task) {
	t.Queue, t.Lease = rows.ParkedQueue, 0
	if t.IsWithWorker() {
		t.WorkerLease.End = rows.LeaseParked
	}
}

// Answer takes a worker's answer to a query or a validation.
func (s *Service) Answer(ctx context.Context, r Report, answer rows.CallAnswer) error {
	for {
		t, err := s.leasedTask(ctx, r)
		if err != nil {
			return err
		}
		if saved, err := s.saveAnswer(ctx, t, answer); saved || err != nil {
			return err
		}
	}
}

func (s *Service) saveAnswer(ctx context.Context, t *rows.Task, answer rows.CallAnswer) (bool, error) {
	t.Call = new(*t.Call)
	t.Call.Answer = &answer
	park(t)
	saved, err := s.save(ctx, t)
	s.engine.Notices.Changed(topicOf(t))
	return saved, err
}

func (s *Service) removeCall(ctx context.Context, j *tasks.Job) error {
	call := rows.RemoveTask(machine.TaskKey{RunID: j.RunID, Kind: machine.TaskKind(j.Part), Step: j.Step})
	// The job's version guards against a repeat of the request that has put both rows anew.
	self := rows.RemoveTask(j.TaskKey)
	self.Expect = j.Version
	_, err := s.store.ApplyOne(ctx, store.Change{Namespace: j.Namespace, Tasks: []store.TaskWrite{self, call}})
	return err
}
