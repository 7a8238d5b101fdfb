package retention

import (
	"cmp"
	"context"

	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/notify"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/recent"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/host/internal/search"
	"github.com/reprise-engine/reprise/plugins/store"
)

// Deleted counts what a namespace held.
type Deleted struct{ Runs, Schedules, Definitions, Workers int }

// DeleteNamespace removes a namespace that has no open run, and all that it holds. It calls
// emptied before the name is free again. If the host stops meanwhile, a repeat finishes it.
func (s *Service) DeleteNamespace(namespace string, emptied func(context.Context) error) (gone Deleted, err error) {
	ctx := s.engine.Lifetime()
	if err := s.closeNamespace(ctx, namespace); err != nil {
		return gone, err
	}
	defined, err := search.Defined(ctx, s.store, namespace)
	gone.Definitions = len(defined)
	for more := true; more && err == nil; {
		var change store.Change
		if change, more, err = s.nextOfNamespace(ctx, namespace, &gone); more && err == nil {
			_, err = s.store.ApplyOne(ctx, change)
		}
	}
	if err == nil {
		err = emptied(ctx)
	}
	if err != nil {
		return gone, err
	}
	return gone, s.engine.Catalog.RemoveNamespace(ctx, namespace)
}

// closeNamespace marks it as being deleted, unless it has an open run before or after the mark has taken effect.
func (s *Service) closeNamespace(ctx context.Context, namespace string) error {
	var inUse error
	markIfIdle := func() error {
		_, err := s.engine.Catalog.EditNamespace(ctx, namespace, func(n *catalog.Namespace) error {
			open, err := s.store.Runs(ctx, store.RunQuery{Namespace: namespace, Statuses: rows.OpenStatuses, Limit: 1})
			if n.Deleting, inUse = len(open) == 0, nil; !n.Deleting {
				inUse = problem.New(problem.NamespaceInUse, "the namespace %q has open runs, such as %q: end them first, as with reprise terminate --all", namespace, open[0].WorkflowID)
			}
			return err
		})
		return cmp.Or(err, inUse)
	}
	// Other hosts start runs in it until they have seen the mark.
	if err := markIfIdle(); err != nil || !notify.Sleep(ctx, 2*recent.Lifetime) {
		return cmp.Or(err, context.Cause(ctx))
	}
	return markIfIdle()
}

// nextOfNamespace returns a change that deletes some of its rows, if any are left. Schedules and tasks go first, as they could make more.
func (s *Service) nextOfNamespace(ctx context.Context, namespace string, gone *Deleted) (change store.Change, found bool, err error) {
	change.Namespace = namespace
	records, err := s.store.Records(ctx, store.RecordQuery{Namespace: namespace, OmitData: true, Limit: purgeBatch})
	for _, record := range records {
		change.Records = append(change.Records, rows.Delete(record.RecordKey))
		switch record.Kind {
		case rows.KindSchedule:
			gone.Schedules++
		case rows.KindMove:
			change.DeleteRuns = append(change.DeleteRuns, rows.SpareRunID(record.Key))
		}
	}
	if err != nil || len(records) > 0 {
		return change, true, err
	}
	tasks, err := s.store.Tasks(ctx, store.TaskQuery{Namespace: namespace, Limit: purgeBatch})
	for _, t := range tasks {
		change.Tasks = append(change.Tasks, store.TaskWrite{Task: store.Task{TaskKey: t.TaskKey}, Expect: store.Any, Delete: true})
	}
	if err != nil || len(tasks) > 0 {
		return change, true, err
	}
	if w, err := rows.First(s.store.Workers(ctx, store.WorkerQuery{Namespace: namespace, Limit: 1})); err != nil || w.ID != "" {
		change.Worker, gone.Workers = &store.WorkerWrite{Worker: store.Worker{ID: w.ID}, Expect: store.Any, Delete: true}, gone.Workers+1
		return change, true, err
	}
	const runsAtOnce = 50
	runs, err := s.store.Runs(ctx, store.RunQuery{Namespace: namespace, Limit: runsAtOnce})
	for _, run := range runs {
		change.DeleteRuns, gone.Runs = append(change.DeleteRuns, run.ID), gone.Runs+1
	}
	if err != nil || len(runs) > 0 {
		return change, true, err
	}
	w, err := rows.First(s.store.Workflows(ctx, store.WorkflowQuery{Namespace: namespace, Limit: 1}))
	if err != nil || w.ID == "" {
		return change, false, err
	}
	messages, err := s.store.Messages(ctx, store.MessageQuery{Namespace: namespace, WorkflowID: w.ID, Limit: purgeBatch})
	for _, m := range messages {
		change.DeleteMessages = append(change.DeleteMessages, store.MessageKey{WorkflowID: w.ID, Seq: m.Seq})
	}
	if len(messages) == 0 {
		change.Workflow = &store.WorkflowWrite{Workflow: store.Workflow{ID: w.ID}, Expect: store.Any, Delete: true}
	}
	return change, true, err
}
