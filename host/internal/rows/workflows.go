package rows

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/plugins/store"
)

// Address names a workflow ID.
type Address struct {
	Namespace  string
	WorkflowID string
}

// Key is a short form of the address. It begins the keys of the workflow's records, and is the topic of its notices.
func (a Address) Key() string { return Digest(a.Namespace, a.WorkflowID) }

// UpdateKey names the record of an update's outcome.
func (a Address) UpdateKey(updateID string) store.RecordKey {
	return store.RecordKey{Kind: KindUpdate, Key: a.Key() + Digest(updateID)}
}

// Receipt is what the stored answers of all commands have in common.
type Receipt struct {
	RunID     string `json:"run"`
	CommandID string `json:"command,omitempty"`
}

// Workflow reads a workflow's row. If there is none the version is store.Absent.
func (s Store) Workflow(ctx context.Context, at Address) (w machine.Workflow, version int64, err error) {
	row, err := First(s.Workflows(ctx, store.WorkflowQuery{Namespace: at.Namespace, ID: at.WorkflowID, Limit: 1}))
	if err == nil && row.Version != store.Absent {
		err = json.Unmarshal(row.Data, &w)
	}
	if err != nil {
		return w, 0, fmt.Errorf("read workflow %q: %w", at.WorkflowID, err)
	}
	return w, row.Version, nil
}

// Run reads a run's row. An empty runID means the current run.
func (s Store) Run(ctx context.Context, at Address, runID string) (machine.Summary, error) {
	if runID == "" {
		workflow, _, err := s.Workflow(ctx, at)
		if err != nil {
			return machine.Summary{}, err
		}
		if workflow.RunID == "" {
			return machine.Summary{}, machine.NotFound(at.WorkflowID)
		}
		runID = workflow.RunID
	}
	row, err := s.RunRow(ctx, at.Namespace, runID)
	if err != nil {
		return machine.Summary{}, fmt.Errorf("read run %s: %w", runID, err)
	}
	if row.WorkflowID != at.WorkflowID {
		return machine.Summary{}, problem.New(problem.RunNotFound, "workflow %q has no run %q", at.WorkflowID, runID)
	}
	return DecodeRun(row)
}

// RunRow reads a run of any workflow. If there is none its ID is empty.
func (s Store) RunRow(ctx context.Context, namespace, runID string) (store.Run, error) {
	return First(s.Runs(ctx, store.RunQuery{Namespace: namespace, ID: runID, Limit: 1}))
}

// ListRuns reads a page of runs, and reports whether more follow it.
func (s Store) ListRuns(ctx context.Context, query store.RunQuery) (runs []machine.Summary, more bool, err error) {
	limit := query.Limit
	query.Limit++
	for page, err := range s.RunPages(ctx, query) {
		// A store may have ended a large page early, which only the next one shows.
		if err != nil || len(runs) > 0 {
			return runs, true, err
		}
		if len(page) > limit {
			return page[:limit], true, nil
		}
		runs = page
	}
	return runs, false, nil
}

// RunPages is store.Pages for runs, decoded.
func (s Store) RunPages(ctx context.Context, query store.RunQuery) iter.Seq2[[]machine.Summary, error] {
	return func(yield func([]machine.Summary, error) bool) {
		for page, err := range store.Pages(ctx, s.Runs, query) {
			runs := make([]machine.Summary, len(page))
			for i := 0; i < len(page) && err == nil; i++ {
				runs[i], err = DecodeRun(page[i])
			}
			if !yield(runs, err) || err != nil {
				return
			}
		}
	}
}

// DecodeRun reads what EncodeRun wrote.
func DecodeRun(row store.Run) (machine.Summary, error) {
	run := machine.Summary{
		RunID: row.ID, WorkflowID: row.WorkflowID, Type: row.Type, Status: machine.Status(row.Status), Module: row.Module,
	}
	if err := json.Unmarshal(row.Data, &run); err != nil {
		return run, fmt.Errorf("read run %s: %w", row.ID, err)
	}
	return run, nil
}

// EncodeRun returns the row of a run that the given attributes find.
func EncodeRun(run *machine.Summary, attributes []store.Attribute) (store.Run, error) {
	data, err := json.Marshal(run)
	return store.Run{
		ID: run.RunID, WorkflowID: run.WorkflowID, Type: run.Type, Status: string(run.Status), Module: run.Module,
		Attributes: attributes, Data: data,
	}, err
}

// OpenStatuses and ClosedStatuses are for the Statuses of a query.
var OpenStatuses, ClosedStatuses = statuses(true), statuses(false)

func statuses(open bool) (names []string) {
	for _, status := range machine.Statuses {
		if status.Open() == open {
			names = append(names, string(status))
		}
	}
	return names
}
