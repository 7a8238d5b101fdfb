package engine

import (
	"context"
	"time"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/storage"
	"github.com/reprise-engine/reprise/wasm/history"
)

// catchUpWait bounds how long an inquiry waits behind the run's workflow task.
// The worker replays all inputs anyway, so a run that is never idle is still answered.
const catchUpWait = time.Second

// errOnWorker refuses what needs a run's code in the sandbox.
var errOnWorker = problem.New(problem.QueryRejected, "the run's code is on a worker, and this needs code that the server can replay")

// standing is what an inquiry needs to know of a run.
type standing struct {
	machine.Summary
	contract *history.Contract
	lastSeq  int64
}

// standingOf waits a little for the current run to be caught up, and returns how the target stands.
func (e *Engine) standingOf(ctx context.Context, to Target, caughtUp func(*turn) bool) (s standing, err error) {
	err = e.await(ctx, to.Address, catchUpWait, func(bool) (ready bool, _ error) {
		err := e.actors.submit(context.WithoutCancel(ctx), to.Address, &request{apply: func(t *turn) error {
			if t.Run == nil {
				return machine.NotFound(t.ID)
			}
			s = standing{t.Run.Summary, t.Run.Contract, t.LastSeq}
			ready = caughtUp(t) || (to.RunID != "" && to.RunID != t.RunID)
			return nil
		}})
		return ready, err
	})
	if err == nil && to.RunID != "" && to.RunID != s.RunID {
		s = standing{}
		s.Summary, err = e.readRun(ctx, to.Address, to.RunID)
		s.lastSeq = s.CloseSeq
	}
	return s, err
}

func (s *standing) inquiry(namespace string, kind machine.TaskKind, number int64, name string, arguments history.Payload) task {
	return task{
		namespace: namespace, Inquiry: &inquiry{Name: name, Arguments: arguments, Seen: s.lastSeq},
		Task: machine.Task{TaskKey: machine.TaskKey{RunID: s.RunID, Kind: kind, Step: number}, WorkflowID: s.WorkflowID, Route: new(s.RouteOf(kind))},
	}
}

func (e *Engine) queryWorker(ctx context.Context, to Target, name string, arguments history.Payload) (runID string, result history.Payload, err error) {
	s, err := e.standingOf(ctx, to, func(t *turn) bool { return !t.Decision.Open })
	switch {
	case err != nil:
		return "", result, err
	case !s.OnWorker():
		return "", result, problem.New(problem.Unavailable, "the run has just ended: ask again")
	case !s.Status.Open() && s.Status != machine.Completed:
		refusal := problem.New(problem.RunNotActive, "workflow %q is %s, and a worker answers queries only of runs that are open or completed", s.WorkflowID, s.Status)
		refusal.RunID = s.RunID
		return "", result, refusal
	}
	if err := machine.CheckQuery(s.contract, name, arguments); err != nil {
		return "", result, err
	}
	verdict, err := e.ask(ctx, s.inquiry(to.Namespace, machine.Query, storage.NewVersion(), name, arguments), queryWait, false)
	if err != nil {
		return "", result, err
	}
	if verdict.Failure != nil {
		return "", result, verdict.refusal()
	}
	return s.RunID, verdict.Result, nil
}
