package rows

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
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

// Workflow reads a workflow's row. If there is none the version is store.Absent. A damaged row's version comes with the error.
func (s Store) Workflow(ctx context.Context, at Address) (w machine.Workflow, version int64, err error) {
	row, err := First(s.Workflows(ctx, store.WorkflowQuery{Namespace: at.Namespace, ID: at.WorkflowID, Limit: 1}))
	if err == nil && row.Version != store.Absent {
		if err := CheckWorkflow(row); err != nil {
			return w, row.Version, err
		}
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
	run, err := s.ExistingRun(ctx, at.Namespace, runID)
	if damage := DamageIn(err); (damage != nil && damage.Missing) || (err == nil && run.WorkflowID != at.WorkflowID) {
		return machine.Summary{}, problem.New(problem.RunNotFound, "workflow %q has no run %q", at.WorkflowID, runID)
	}
	return run, err
}

// ExistingRun reads the row of a run that another row names, so that its absence is damage.
func (s Store) ExistingRun(ctx context.Context, namespace, runID string) (run machine.Summary, err error) {
	err = s.unlessMoving(ctx, namespace, func() error {
		row, err := s.RunRow(ctx, namespace, runID)
		if err != nil {
			return fmt.Errorf("read run %s: %w", runID, err)
		}
		if row.ID == "" {
			return &Damage{Row: fmt.Sprintf("the row of run %q", runID), RunID: runID, Missing: true}
		}
		run, err = DecodeRun(row)
		return err
	})
	return run, err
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

// RunPages is store.Pages for runs, decoded. One whose row is damaged is among them, as DecodeRun gives it.
func (s Store) RunPages(ctx context.Context, query store.RunQuery) iter.Seq2[[]machine.Summary, error] {
	return func(yield func([]machine.Summary, error) bool) {
		for page, err := range store.Pages(ctx, s.Runs, query) {
			runs := make([]machine.Summary, len(page))
			for i := 0; i < len(page) && err == nil; i++ {
				runs[i], err = DecodeRun(page[i])
				err = UnlessDamaged(err)
			}
			if !yield(runs, err) || err != nil {
				return
			}
		}
	}
}

// DecodeRun reads what EncodeRun wrote. With the error for a damaged row, it
// returns a run that is blocked for that reason, and has only what the columns say.
func DecodeRun(row store.Run) (machine.Summary, error) {
	run := machine.Summary{
		RunID: row.ID, WorkflowID: row.WorkflowID, Type: row.Type, Status: machine.Status(row.Status), Module: row.Module,
	}
	if err := CheckRun(row); err != nil {
		run.Status, run.Blocked = machine.Blocked, &history.Blocked{Kind: machine.BlockedByDamage, Reason: err.Error()}
		run.StartedAt = startOf(row.ID)
		return run, err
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
