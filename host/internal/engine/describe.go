package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
)

// maxDescribedSteps bounds the open steps that a description lists.
const maxDescribedSteps = 1000

// Description is a run, with what it was given and what it waits for.
type Description struct {
	Result
	Input    history.Payload
	Current  bool
	RunCount int64
	// Activities are the first of the OpenSteps, in order.
	Activities []machine.Activity
	OpenSteps  int64
	WakeAt     int64
}

// Describe reads a run. An empty runID means the current one.
func (e *Engine) Describe(ctx context.Context, at Address, runID string) (Description, error) {
	var seen Description
	err := e.actors.submit(ctx, at, &request{apply: func(t *turn) error {
		if t.Run == nil {
			return machine.NotFound(at.WorkflowID)
		}
		seen = Description{RunCount: t.Runs, Current: runID == "" || runID == t.RunID}
		if seen.Current {
			seen.Summary, seen.WakeAt, seen.OpenSteps = t.Run.Summary, t.WakeAt, t.Run.OpenSteps()
			seen.Activities = slices.Collect(maps.Values(t.Run.Activities))
		}
		return nil
	}})
	if err != nil {
		return Description{}, err
	}
	slices.SortFunc(seen.Activities, func(a, b machine.Activity) int { return cmp.Compare(a.Step, b.Step) })
	seen.Activities = seen.Activities[:min(len(seen.Activities), maxDescribedSteps)]
	if !seen.Status.Open() {
		if seen.Result, err = e.readResult(ctx, at, cmp.Or(runID, seen.RunID)); err != nil {
			return Description{}, err
		}
	}
	started, err := e.readEvent(ctx, at.Namespace, machine.EventRef{RunID: seen.RunID, Seq: seen.StartSeq})
	if err != nil {
		return Description{}, err
	}
	seen.Input = started.Payload
	return seen, nil
}

// List reads a page of runs, and reports whether more follow it.
func (e *Engine) List(ctx context.Context, query store.RunQuery) (runs []machine.Summary, more bool, err error) {
	limit := query.Limit
	query.Limit++
	rows, err := e.Storage.Runs(ctx, query)
	if err != nil {
		return nil, false, err
	}
	size := 0
	for _, row := range rows[:min(len(rows), limit)] {
		run, err := summaryOf(row)
		if err != nil {
			return nil, false, err
		}
		runs, size = append(runs, run), size+len(row.Data)
	}
	return runs, len(rows) > limit || size >= store.PageBytes, nil
}
