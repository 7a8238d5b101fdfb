package workers

import (
	"context"
	"errors"
	"fmt"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// Assignment is a leased task, with all that its worker needs.
type Assignment struct {
	machine.Task
	Lease
	TaskID string
	// Arguments are those of the activity, query or update. Name names the last two.
	Name      string
	Arguments history.Payload
	// Env has the settings of the run's deployment, for a native activity.
	Env map[string]string

	// The rest is not set for an activity.
	Run     machine.Summary
	Input   history.Payload
	History WorkerPage
}

// Lease is what a worker is told of its claim on a task.
type Lease struct {
	Number               int64
	StartedAt, ExpiresAt int64
	LastHeartbeatAt      int64
	CancelRequested      bool
}

func leaseOf(t *rows.Task) Lease {
	l := t.WorkerLease
	return Lease{Number: l.Attempt, StartedAt: l.Since, ExpiresAt: l.Until, LastHeartbeatAt: l.BeatAt, CancelRequested: t.Stop}
}

// assign reads what goes with the poll's tasks.
func (p *poller) assign(ctx context.Context) (PollStatus, []*Assignment, error) {
	var assigned []*Assignment
	for _, t := range p.granted {
		a, err := p.service.assignment(ctx, t, p.PageSize)
		if err != nil {
			p.undoClaims()
			return "", nil, err
		}
		if a != nil {
			assigned = append(assigned, a)
		}
	}
	if assigned == nil {
		return PollEmpty, nil, nil
	}
	return PollLeased, assigned, nil
}

// assignment is nil, with no error, for a task that can never be sent.
func (s *Service) assignment(ctx context.Context, t *rows.Task, pageSize int) (*Assignment, error) {
	a := &Assignment{Task: t.Task, Lease: leaseOf(t), TaskID: t.WireID()}
	var err error
	if t.Kind == machine.RunActivity {
		a.Arguments, err = s.store.Arguments(ctx, t)
		if err == nil && t.Route.NativeTo != "" {
			a.Env, err = s.envOf(ctx, t)
		}
	} else {
		err = s.addHistory(ctx, t, a, pageSize)
	}
	if problem.ReasonOf(err) == problem.HistoryFull {
		_, err = s.saveAnswer(ctx, t, rows.CallAnswer{Failure: &abi.Error{Message: err.Error()}, Reason: problem.HistoryFull})
		return nil, err
	}
	if rows.DamageIn(err) != nil {
		// The lease is left to run out, so that the task does not come straight back to the worker's next poll.
		s.engine.BlockIfDamaged(ctx, t.Address(), err)
		return nil, nil
	}
	return a, errors.Join(err, ctx.Err())
}

func (s *Service) envOf(ctx context.Context, t *rows.Task) (map[string]string, error) {
	d, err := s.engine.Catalog.Deployment(ctx, t.Namespace, t.Attempt.Deployment)
	if err != nil {
		return nil, err
	}
	return d.Env, nil
}

func (s *Service) addHistory(ctx context.Context, t *rows.Task, a *Assignment, pageSize int) (err error) {
	if a.Run, err = s.store.Run(ctx, t.Address(), t.RunID); err != nil {
		return err
	}
	if t.Call == nil {
		a.History, err = s.readForWorker(ctx, t.Namespace, &a.Run, t.WorkerLease.Seen, Place{}, pageSize, engine.MaxTurnBytes)
	} else {
		a.Name, a.Arguments = t.Call.Name, t.Call.Arguments
		limit := &s.engine.Limits.QueryHistoryBytes
		a.History, err = s.readForWorker(ctx, t.Namespace, &a.Run, t.Call.Seen, Place{}, 0, *limit)
		if a.History.Next != nil {
			err = s.engine.Limits.Over(limit, problem.HistoryFull, fmt.Sprintf("a %s is sent the whole history, which is over %%d bytes", t.Kind), *limit)
		}
	}
	if err != nil {
		return err
	}
	for i := range a.History.Events {
		if event := &a.History.Events[i]; event.Seq == a.Run.StartSeq {
			a.Input = event.Payload
			return nil
		}
	}
	started, err := s.store.History(t.Namespace, &a.Run).Event(ctx, a.Run.StartSeq)
	a.Input = started.Payload
	return err
}
