package retention

import (
	"context"
	"math"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// Delete removes a workflow that has no open run, with all its runs and messages, whole or damaged.
// Given a runID, it removes only that run, which must be an earlier one. It returns how many runs have gone.
func (s *Service) Delete(ctx context.Context, at rows.Address, runID string) (int, error) {
	// The version is read first, so that it guards all that is read after it.
	_, version, err := s.store.Workflow(ctx, at)
	if rows.UnlessDamaged(err) != nil {
		return 0, err
	}
	w, err := engine.Submit(ctx, s.engine, at, engine.Needs{Fresh: true, Urgent: true}, func(t *engine.Turn) (machine.Workflow, error) {
		return t.Machine.Workflow, nil
	})
	if err != nil {
		return 0, err
	}
	var runs []machine.Summary
	for page, err := range s.store.RunPages(ctx, store.RunQuery{Namespace: at.Namespace, WorkflowID: at.WorkflowID, ID: runID, OldestFirst: true}) {
		if runs = append(runs, page...); err != nil {
			return 0, err
		}
	}
	switch {
	case runID != "" && len(runs) == 0:
		return 0, problem.New(problem.RunNotFound, "workflow %q has no run %q", at.WorkflowID, runID)
	case version == store.Absent && len(runs) == 0:
		return 0, machine.NotFound(at.WorkflowID)
	case w.Open && (runID == "" || runID == w.RunID):
		return 0, problem.New(problem.RunInUse, "workflow %q has an open run: end it first, as with reprise terminate", at.WorkflowID)
	case runID != "" && runID == w.RunID:
		return 0, problem.New(problem.RunInUse, "run %s is the current one of workflow %q, and goes only with the whole workflow", runID, at.WorkflowID)
	}
	if runID == "" {
		// A run that has started since the workflow was read would be among the runs, and must keep its tasks.
		if err := s.requireVersion(ctx, at, version); err != nil {
			return 0, err
		}
	}
	for i := range runs {
		if err := s.release(ctx, at, &runs[i], &w, runID == ""); err != nil {
			return 0, err
		}
	}
	earlier := slices.DeleteFunc(slices.Clone(runs), func(run machine.Summary) bool { return run.RunID == w.RunID })
	if runID == "" && version != store.Absent {
		// This comes first, since only its guard shows that no redrive has begun to share the earlier runs.
		if err := s.purgeWorkflow(ctx, at, w, version); err != nil {
			return 0, err
		}
		if err := s.requireVersion(ctx, at, store.Absent); err != nil {
			return 0, err
		}
	}
	return len(runs), s.purgeEarlierRuns(ctx, at, &machine.Workflow{}, earlier)
}

func (s *Service) requireVersion(ctx context.Context, at rows.Address, want int64) error {
	_, version, err := s.store.Workflow(ctx, at)
	if err = rows.UnlessDamaged(err); err == nil && version != want {
		err = problem.New(problem.RunInUse, "workflow %q has changed meanwhile", at.WorkflowID)
	}
	return err
}

// release deletes the tasks that a closed run has left, and refuses if anything needs the run.
func (s *Service) release(ctx context.Context, at rows.Address, run *machine.Summary, w *machine.Workflow, withLaterRuns bool) error {
	err := store.Each(ctx, s.store.Tasks, store.TaskQuery{Namespace: at.Namespace, RunID: run.RunID}, func(row store.Task) error {
		if task, err := rows.DecodeTask(row); err == nil && task.Delivery != nil {
			return problem.New(problem.RunInUse, "run %s still has a message or a result on its way: try again later", run.RunID)
		}
		_, err := s.store.ApplyOne(ctx, store.Change{Namespace: at.Namespace, Tasks: []store.TaskWrite{{Task: row, Expect: store.Any, Delete: true}}})
		return err
	})
	if err != nil || withLaterRuns {
		return err
	}
	shared, err := s.isNeeded(ctx, at, run, w.RunID, math.MinInt64)
	if err == nil && shared {
		err = problem.New(problem.RunInUse, "a redrive of run %s shares its events: delete that one first, or the whole workflow", run.RunID)
	}
	return err
}
