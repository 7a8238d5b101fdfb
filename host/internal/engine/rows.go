package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/search"
	"github.com/reprise-engine/reprise/host/internal/storage"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
)

// readWorkflow reads a workflow's row. If there is none the version is store.Absent.
func (e *Engine) readWorkflow(ctx context.Context, at Address) (w machine.Workflow, version int64, err error) {
	row, err := storage.First(e.Storage.Workflows(ctx, store.WorkflowQuery{Namespace: at.Namespace, ID: at.WorkflowID, Limit: 1}))
	if err == nil && row.Version != store.Absent {
		err = json.Unmarshal(row.Data, &w)
	}
	if err != nil {
		return w, 0, fmt.Errorf("read workflow %q: %w", at.WorkflowID, err)
	}
	return w, row.Version, nil
}

// readRun reads a run's row. An empty runID means the current run.
func (e *Engine) readRun(ctx context.Context, at Address, runID string) (machine.Summary, error) {
	if runID == "" {
		workflow, _, err := e.readWorkflow(ctx, at)
		if err != nil {
			return machine.Summary{}, err
		}
		if runID = workflow.RunID; runID == "" {
			return machine.Summary{}, machine.NotFound(at.WorkflowID)
		}
	}
	row, err := storage.First(e.Storage.Runs(ctx, store.RunQuery{Namespace: at.Namespace, ID: runID, Limit: 1}))
	if err != nil {
		return machine.Summary{}, fmt.Errorf("read run %s: %w", runID, err)
	}
	if row.WorkflowID != at.WorkflowID {
		return machine.Summary{}, problem.New(problem.RunNotFound, "workflow %q has no run %q", at.WorkflowID, runID)
	}
	return summaryOf(row)
}

func summaryOf(row store.Run) (machine.Summary, error) {
	summary := machine.Summary{
		RunID: row.ID, WorkflowID: row.WorkflowID, Type: row.Type, Status: machine.Status(row.Status), Module: row.Module,
	}
	if err := json.Unmarshal(row.Data, &summary); err != nil {
		return summary, fmt.Errorf("read run %s: %w", row.ID, err)
	}
	return summary, nil
}

func runRow(s *machine.Summary) (store.Run, error) {
	data, err := json.Marshal(s)
	return store.Run{ID: s.RunID, WorkflowID: s.WorkflowID, Type: s.Type, Status: string(s.Status), Module: s.Module, Attributes: search.Index(&s.Labels), Data: data}, err
}

// readEvents reads one page of a run's history, from whichever run stores that part.
func (e *Engine) readEvents(ctx context.Context, namespace string, run *machine.Summary, afterSeq int64, limit int) ([]history.Event, error) {
	runID := run.RunID
	if i := slices.IndexFunc(run.Shared, func(s history.Segment) bool { return s.Through > afterSeq }); i >= 0 {
		runID, limit = run.Shared[i].RunID, int(min(int64(limit), run.Shared[i].Through-afterSeq))
	}
	rows, err := e.Storage.Events(ctx, store.EventQuery{Namespace: namespace, RunID: runID, AfterSeq: afterSeq, Limit: limit})
	if err != nil {
		return nil, fmt.Errorf("read the history of run %s: %w", runID, err)
	}
	events := make([]history.Event, len(rows))
	for i, row := range rows {
		if want := afterSeq + int64(i) + 1; row.Seq != want {
			return nil, missingEvent(runID, want)
		}
		if events[i], err = history.Decode(row.RunID, row.Seq, row.Data); err != nil {
			return nil, err
		}
	}
	return events, nil
}

// eachEventPage visits the events after one Seq and up to another, which must all exist.
func (e *Engine) eachEventPage(ctx context.Context, namespace string, run *machine.Summary, afterSeq, lastSeq int64, visit func([]history.Event) error) error {
	for afterSeq < lastSeq {
		events, err := e.readEvents(ctx, namespace, run, afterSeq, int(min(lastSeq-afterSeq, store.DefaultLimit)))
		if err != nil {
			return err
		}
		if len(events) == 0 {
			return missingEvent(run.RunID, afterSeq+1)
		}
		if err := visit(events); err != nil {
			return err
		}
		afterSeq += int64(len(events))
	}
	return nil
}

func (e *Engine) readEvent(ctx context.Context, namespace string, run *machine.Summary, seq int64) (event *history.Event, err error) {
	err = e.eachEventPage(ctx, namespace, run, seq-1, seq, func(events []history.Event) error {
		event = &events[0]
		return nil
	})
	return event, err
}

func missingEvent(runID string, seq int64) error {
	return fmt.Errorf("event %d of run %s is missing from the store", seq, runID)
}
