package workers

import (
	"context"
	"time"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/wasm/history"
)

// catchUpWait bounds how long a remote call waits behind the run's workflow task.
// The worker replays all inputs anyway, so a run that is never idle is still answered.
const catchUpWait = time.Second

// callee is what a remote call needs to know of its run.
type callee struct {
	machine.Summary
	contract *history.Contract
	lastSeq  int64
}

// findCallee waits a little for the current run to be caught up, and returns how the target stands.
func (s *Service) findCallee(ctx context.Context, to engine.Target, caughtUp func(*machine.Turn) bool) (c callee, err error) {
	isOther := func() bool { return to.RunID != "" && to.RunID != c.RunID }
	err = s.engine.Await(ctx, to.Address, catchUpWait, func(bool) (bool, error) {
		return engine.Submit(ctx, s.engine, to.Address, engine.Needs{Uninterrupted: true}, func(t *engine.Turn) (bool, error) {
			m := t.Machine
			if m.Run == nil {
				return false, machine.NotFound(m.ID)
			}
			c = callee{m.Run.Summary, m.Run.Contract, m.LastSeq}
			return caughtUp(m) || isOther(), nil
		})
	})
	if err == nil && isOther() {
		run, err := s.store.Run(ctx, to.Address, to.RunID)
		return callee{Summary: run, lastSeq: run.CloseSeq}, err
	}
	return c, err
}

func (c *callee) newCall(namespace string, kind machine.TaskKind, number int64, name string, arguments history.Payload) rows.Task {
	key := machine.TaskKey{RunID: c.RunID, Kind: kind, Step: number}
	return rows.Task{
		Namespace: namespace, Call: &rows.RemoteCall{Name: name, Arguments: arguments, Seen: c.lastSeq},
		Task: machine.Task{TaskKey: key, WorkflowID: c.WorkflowID, Route: new(c.RouteOf(kind))},
	}
}

// Query implements engine.Workers.
func (s *Service) Query(ctx context.Context, to engine.Target, name string, arguments history.Payload) (runID string, result history.Payload, err error) {
	c, err := s.findCallee(ctx, to, func(m *machine.Turn) bool { return !m.Decision.Open })
	switch {
	case err != nil:
		return "", result, err
	case !c.OnWorker():
		return "", result, problem.New(problem.Unavailable, "the run has just ended: ask again")
	case !c.Status.Open() && c.Status != machine.Completed:
		refusal := problem.New(problem.RunNotActive,
			"workflow %q is %s, and a worker answers queries only of runs that are open or completed", c.WorkflowID, c.Status)
		refusal.RunID = c.RunID
		return "", result, refusal
	}
	if err := machine.CheckQuery(c.contract, name, arguments); err != nil {
		return "", result, err
	}
	answer, err := s.call(ctx, c.newCall(to.Namespace, machine.Query, rows.NewVersion(), name, arguments), queryWait)
	if err != nil {
		return "", result, err
	}
	if answer.Failure != nil {
		return "", result, answer.Refusal()
	}
	return c.RunID, answer.Result, nil
}

// Validate implements engine.Workers.
func (s *Service) Validate(ctx context.Context, to engine.Target, number int64, name string, arguments history.Payload) (string, *rows.CallAnswer, error) {
	// An update that was accepted earlier changes nothing until its task has run.
	c, err := s.findCallee(ctx, to, func(m *machine.Turn) bool { return len(m.Run.Updates) == 0 })
	if err != nil || !c.OnWorker() {
		return "", nil, err
	}
	t := c.newCall(to.Namespace, machine.Validate, number, name, arguments)
	t.Route.Update = name
	answer, err := s.call(ctx, t, validationWait)
	return c.RunID, answer, err
}
