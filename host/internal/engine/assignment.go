package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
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

	// The rest is not set for an activity.
	Run     machine.Summary
	Input   history.Payload
	History WorkerPage
}

// Lease is how a worker holds a task.
type Lease struct {
	Number               int64
	StartedAt, ExpiresAt int64
	LastHeartbeatAt      int64
	CancelRequested      bool
}

func (t *task) lease() Lease {
	h := t.Hold
	return Lease{Number: h.Attempt, StartedAt: h.Since, ExpiresAt: h.Until, LastHeartbeatAt: h.BeatAt, CancelRequested: t.Stop}
}

// deliver reads what goes with the poll's task.
func (p *poller) deliver(ctx context.Context) (PollStatus, *Assignment, error) {
	e, t := p.engine, p.granted
	a := &Assignment{Task: t.Task, Lease: t.lease(), TaskID: t.wireID()}
	var err error
	if t.Kind == machine.RunActivity {
		a.Arguments, err = e.argumentsOf(ctx, t)
	} else {
		err = e.addHistory(ctx, t, a, p.PageSize)
	}
	if problem.ReasonOf(err) == problem.HistoryFull {
		_, err = e.settle(ctx, t, Verdict{Failure: &abi.Error{Message: err.Error()}, Reason: problem.HistoryFull})
		return PollEmpty, nil, err
	}
	if err = errors.Join(err, ctx.Err()); err != nil {
		if !p.repeated {
			e.takeBack(t)
		}
		return "", nil, err
	}
	return PollLeased, a, nil
}

func (e *Engine) argumentsOf(ctx context.Context, t *task) (history.Payload, error) {
	if t.Attempt.Arguments.Data != nil {
		return t.Attempt.Arguments, nil
	}
	if t.Input != nil {
		return history.Payload{Codec: t.Input.Codec, Data: t.Input.Data}, nil
	}
	scheduled, err := e.readEvent(ctx, t.namespace, &machine.Summary{RunID: t.Attempt.Scheduled.RunID}, t.Attempt.Scheduled.Seq)
	if err != nil {
		return history.Payload{}, err
	}
	return scheduled.Payload, nil
}

func (e *Engine) addHistory(ctx context.Context, t *task, a *Assignment, pageSize int) (err error) {
	if a.Run, err = e.readRun(ctx, t.address(), t.RunID); err != nil {
		return err
	}
	if t.Inquiry == nil {
		a.History, err = e.readForWorker(ctx, t.namespace, &a.Run, t.Hold.Seen, Place{}, pageSize, maxTurnBytes)
	} else {
		a.Name, a.Arguments = t.Inquiry.Name, t.Inquiry.Arguments
		limit := &e.Limits.QueryHistoryBytes
		if a.History, err = e.readForWorker(ctx, t.namespace, &a.Run, t.Inquiry.Seen, Place{}, 0, *limit); a.History.Next != nil {
			err = e.Limits.Over(limit, problem.HistoryFull, fmt.Sprintf("a %s is sent the whole history, which is over %%d bytes", t.Kind), *limit)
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
	started, err := e.readEvent(ctx, t.namespace, &a.Run, a.Run.StartSeq)
	if err == nil {
		a.Input = started.Payload
	}
	return err
}
