package engine

import (
	"cmp"
	"context"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// Description is a run, with what it was given and what it waits for.
type Description struct {
	Result
	Input    history.Payload
	Current  bool
	RunCount int64
	// Open is what the current run waits for. It is empty for any other.
	Open   *machine.Run
	WakeAt int64
	// Listening names the signals that the code of a running run has asked for.
	Listening []string
	// Backlog is what the code of the current run has last reported.
	Backlog  abi.Backlog
	Decision machine.Decision
}

// Describe reads a run. An empty runID means the current one.
func (e *Engine) Describe(ctx context.Context, at Address, runID string) (Description, error) {
	var seen Description
	err := e.actors.submit(ctx, at, &request{apply: func(t *turn) error {
		if t.Run == nil {
			return machine.NotFound(at.WorkflowID)
		}
		seen = Description{RunCount: t.Runs, Current: runID == "" || runID == t.RunID, Open: &machine.Run{}}
		if seen.Current {
			if err := t.catchUpAttempts(""); err != nil {
				return err
			}
			seen.Backlog = t.Backlog
			seen.Summary, seen.WakeAt, seen.Open, seen.Decision = t.Run.Summary, t.WakeAt, t.Run.Clone(), t.Decision
			if t.Open && t.Run.OnWorker() {
				seen.Open.Awaited = t.Decision.Streams
			}
		}
		if seen.Status == machine.Running {
			seen.Listening = t.Backlog.Listening
		}
		return nil
	}})
	if err != nil {
		return Description{}, err
	}
	if !seen.Status.Open() {
		if seen.Result, err = e.readResult(ctx, at, cmp.Or(runID, seen.RunID)); err != nil {
			return Description{}, err
		}
	}
	started, err := e.readEvent(ctx, at.Namespace, &seen.Summary, seen.StartSeq)
	if err != nil {
		return Description{}, err
	}
	seen.Input = started.Payload
	return seen, nil
}

// List reads a page of runs, oldest first, and reports whether more follow it.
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
	if len(rows) <= limit && size >= store.PageBytes {
		// The store may have ended the page early.
		query.AfterID, query.Limit = runs[len(runs)-1].RunID, 1
		rows, err = e.Storage.Runs(ctx, query)
		return runs, len(rows) > 0, err
	}
	return runs, len(rows) > limit, nil
}
