package testbed

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/sdk/api"
	"github.com/reprise-engine/reprise/wasm/history"
)

func taskOf(p *rows.Task) api.TestTask {
	t := api.TestTask{
		ID: p.RunID + "/" + p.ID(), Kind: string(p.Kind), WorkflowID: p.WorkflowID, DueAt: p.DueAt,
		Remote: p.Route != nil, Native: p.Route != nil && p.Route.NativeTo != "", Cancelled: p.Stop,
	}
	if a := p.Attempt; a != nil {
		t.ID = fmt.Sprint(t.ID, "#", a.Number)
		t.Name, t.Attempt, t.Key, t.TimeoutMS = a.Name, int(a.Number), p.Key(), a.TimeoutMS
	} else if d := p.Delivery; d != nil {
		t.Name, t.From = string(d.Event.Type), d.From
	}
	return t
}

// listTasks lists the tasks in an order that depends on nothing but the world's seed and steps.
func (w *world) listTasks(ctx context.Context) ([]api.TestTask, error) {
	pending, err := w.node.Tasks.Pending(ctx, w.namespace)
	slices.SortFunc(pending, func(a, b rows.Task) int {
		return cmp.Or(cmp.Compare(a.RunID, b.RunID), cmp.Compare(a.Step, b.Step), cmp.Compare(a.Kind, b.Kind),
			cmp.Compare(a.Part, b.Part))
	})
	tasks, listed := make([]api.TestTask, len(pending)), make(map[string]rows.Task, len(pending))
	for i := range pending {
		tasks[i] = taskOf(&pending[i])
		listed[tasks[i].ID] = pending[i]
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.listed = listed
	return tasks, err
}

func (w *world) findTask(id string, wantsActivity bool) (rows.Task, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	p, found := w.listed[id]
	if !found || (wantsActivity && p.Kind != machine.RunActivity) {
		return p, problem.Field("id", "is %.200q: the last state had no such task", id)
	}
	return p, nil
}

func (w *world) arguments(c *httpcall.Call, r *api.TestStep) (*api.TestReply, error) {
	p, err := w.findTask(r.ID, true)
	if err != nil {
		return nil, err
	}
	arguments, err := w.engine.Store.Arguments(c.Context(), &p)
	return &api.TestReply{Arguments: arguments.Data}, err
}

func (w *world) perform(c *httpcall.Call, r *api.TestStep) (*api.TestReply, error) {
	p, err := w.findTask(r.ID, false)
	if err != nil {
		return nil, err
	}
	return &api.TestReply{}, w.node.Tasks.Perform(c.Context(), p)
}

func (w *world) emit(c *httpcall.Call, r *api.TestStep) (*api.TestReply, error) {
	p, err := w.findTask(r.ID, true)
	if err == nil && !json.Valid(r.Result) {
		err = problem.Field("result", "is not JSON")
	}
	if err := cmp.Or(err, w.engine.Limits.CheckName("stream", r.Stream), w.engine.Limits.CheckValue("the chunk", r.Result)); err != nil {
		return nil, err
	}
	chunk := engine.Chunk{Stream: r.Stream, Value: history.JSONPayload(r.Result)}
	return &api.TestReply{}, w.engine.Emit(c.Context(), &p, chunk, func(*rows.Task) bool { return true })
}

// finish ends an attempt with a stand-in's outcome, which has the limits of a real one.
func (w *world) finish(c *httpcall.Call, r *api.TestStep) (*api.TestReply, error) {
	p, err := w.findTask(r.ID, true)
	outcome := machine.Outcome{Error: r.Error}
	switch {
	case err != nil:
	case r.Error != nil:
		err = w.engine.Limits.CheckError("the stand-in's error", r.Error)
	case !json.Valid(r.Result):
		err = problem.Field("result", "is not JSON")
	default:
		outcome.Result, err =
			history.JSONPayload(r.Result), w.engine.Limits.CheckValue("the stand-in's result", r.Result)
	}
	if err != nil {
		return nil, err
	}
	return &api.TestReply{}, w.node.Tasks.Submit(c.Context(), &p, engine.Needs{Code: true}, func(t *engine.Turn) error {
		t.Machine.FinishAttempt(p.TaskKey, p.Attempt.Number, outcome)
		return nil
	})
}
