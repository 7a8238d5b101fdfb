package testbed

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// task is a pending task, as a test sees it.
type task struct {
	// ID differs between the attempts of an activity.
	ID         string           `json:"id"`
	Kind       machine.TaskKind `json:"kind"`
	WorkflowID string           `json:"workflow_id"`
	DueAt      int64            `json:"due_at"`
	// Name is an activity's, or the type of the event that a delivery has.
	Name string `json:"name,omitempty"`
	From string `json:"from,omitempty"`
	// Remote means that only a worker could do it.
	Remote    bool   `json:"remote,omitempty"`
	Attempt   int64  `json:"attempt,omitempty"`
	Key       string `json:"key,omitempty"`
	TimeoutMS int64  `json:"timeout_ms,omitempty"`
	Cancelled bool   `json:"cancelled,omitempty"`
}

func taskOf(p *rows.Task) task {
	t := task{ID: p.RunID + "/" + p.ID(), Kind: p.Kind, WorkflowID: p.WorkflowID, DueAt: p.DueAt, Remote: p.Route != nil, Cancelled: p.Stop}
	if a := p.Attempt; a != nil {
		t.ID = fmt.Sprint(t.ID, "#", a.Number)
		t.Name, t.Attempt, t.Key, t.TimeoutMS = a.Name, a.Number, p.Key(), a.TimeoutMS
	} else if d := p.Delivery; d != nil {
		t.Name, t.From = string(d.Event.Type), d.From
	}
	return t
}

// listTasks lists the tasks in an order that depends on nothing but the world's seed and steps.
func (w *world) listTasks(ctx context.Context) ([]task, error) {
	pending, err := w.node.Tasks.Pending(ctx, w.namespace)
	slices.SortFunc(pending, func(a, b rows.Task) int {
		return cmp.Or(cmp.Compare(a.RunID, b.RunID), cmp.Compare(a.Step, b.Step), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Part, b.Part))
	})
	tasks, listed := make([]task, len(pending)), make(map[string]rows.Task, len(pending))
	for i := range pending {
		tasks[i] = taskOf(&pending[i])
		listed[tasks[i].ID] = pending[i]
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.listed = listed
	return tasks, err
}

// taskRequest names a task of the last state. Only finish takes a result or an error.
type taskRequest struct {
	ID     string     `json:"id"`
	Result []byte     `json:"result"`
	Error  *abi.Error `json:"error"`
}

func (w *world) readTask(read func(any) error, wantsActivity bool) (r taskRequest, p rows.Task, err error) {
	if err := read(&r); err != nil {
		return r, p, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	p, found := w.listed[r.ID]
	if !found || (wantsActivity && p.Kind != machine.RunActivity) {
		err = problem.Field("id", "is %.200q: the last state had no such task", r.ID)
	}
	return r, p, err
}

func (w *world) arguments(ctx context.Context, read func(any) error) (map[string]any, error) {
	_, p, err := w.readTask(read, true)
	if err != nil {
		return nil, err
	}
	arguments, err := w.engine.Store.Arguments(ctx, &p)
	return map[string]any{"arguments": arguments.Data}, err
}

func (w *world) perform(ctx context.Context, read func(any) error) (map[string]any, error) {
	_, p, err := w.readTask(read, false)
	if err != nil {
		return nil, err
	}
	return map[string]any{}, w.node.Tasks.Perform(ctx, p)
}

// finish ends an attempt with a stand-in's outcome, which has the limits of a real one.
func (w *world) finish(ctx context.Context, read func(any) error) (map[string]any, error) {
	r, p, err := w.readTask(read, true)
	outcome := machine.Outcome{Error: r.Error}
	switch {
	case err != nil:
	case r.Error != nil:
		err = w.engine.Limits.CheckError("the stand-in's error", r.Error)
	case !json.Valid(r.Result):
		err = problem.Field("result", "is not JSON")
	default:
		outcome.Result, err = history.JSONPayload(r.Result), w.engine.Limits.CheckValue("the stand-in's result", r.Result)
	}
	if err != nil {
		return nil, err
	}
	return map[string]any{}, w.node.Tasks.Submit(ctx, &p, engine.Needs{Code: true}, func(t *engine.Turn) error {
		t.Machine.FinishAttempt(p.TaskKey, p.Attempt.Number, outcome)
		return nil
	})
}
