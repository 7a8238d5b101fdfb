// Package retention deletes runs that have been closed for long enough, and whole namespaces.
package retention

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/mail"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
)

const (
	retentionEvery = 10 * time.Second
	retentionPage  = 200
	purgesAtOnce   = 16
)

// Service is safe for concurrent use.
type Service struct {
	engine *engine.Engine
	store  rows.Store
}

// NewService returns a service that deletes nothing by itself until Run is called.
func NewService(e *engine.Engine) *Service { return &Service{e, e.Store} }

// Run deletes what the namespaces' retention no longer keeps. Hosts that do so at once only repeat each other.
func (s *Service) Run(ctx context.Context) {
	for s.engine.Pause(ctx, retentionEvery, nil) {
		namespaces, err := s.engine.Catalog.Namespaces(ctx)
		s.engine.LogFailure(ctx, "read the namespaces' retention", err)
		for _, n := range namespaces {
			if n.RetentionMS > 0 && !n.Deleting {
				s.engine.LogFailure(ctx, "delete what is past its retention", s.expire(ctx, n), "namespace", n.Name)
			}
		}
	}
}

func (s *Service) expire(ctx context.Context, n catalog.Namespace) error {
	retention := machine.Duration(n.RetentionMS)
	cutoff := s.engine.Now() - retention.Microseconds()
	failures := s.resumePurges(ctx, n.Name)
	query := store.RunQuery{Namespace: n.Name, Statuses: rows.ClosedStatuses, BeforeID: rows.RunIDBound(cutoff), OldestFirst: true, Limit: retentionPage}
	for runs, err := range s.store.RunPages(ctx, query) {
		if err != nil {
			return err
		}
		expired := map[string][]machine.Summary{}
		for _, run := range runs {
			// When a damaged run closed is not known.
			if run.ClosedAt < cutoff && !run.IsDamaged() {
				expired[run.WorkflowID] = append(expired[run.WorkflowID], run)
			}
		}
		var purging errgroup.Group
		purging.SetLimit(purgesAtOnce)
		for id, runs := range expired {
			purging.Go(func() error { return s.expireRuns(ctx, rows.Address{Namespace: n.Name, WorkflowID: id}, runs, cutoff) })
		}
		// One workflow that cannot be deleted must not stop the others from being deleted.
		if err := purging.Wait(); failures == nil {
			failures = err
		}
	}
	attempted := sync.OnceValues(func() (map[string]bool, error) { return s.attemptedDeployments(ctx, n.Name) })
	return errors.Join(failures, s.engine.Catalog.RemoveUnusedModules(ctx, n.Name, s.engine.Now(), retention, attempted))
}

// attemptedDeployments are those that pending attempts name. They can differ from their runs':
// if an upgrade moves an activity to a worker, its pending attempt stays in the old deployment.
func (s *Service) attemptedDeployments(ctx context.Context, namespace string) (map[string]bool, error) {
	named := map[string]bool{}
	err := s.store.EachTask(ctx, store.TaskQuery{Namespace: namespace, Limit: purgeBatch}, func(t *rows.Task) error {
		if t.Attempt != nil {
			named[t.Attempt.Deployment] = true
		}
		return nil
	})
	return named, err
}

// expireRuns deletes those of a workflow's expired runs, which are in order, that nothing needs.
func (s *Service) expireRuns(ctx context.Context, at rows.Address, runs []machine.Summary, cutoff int64) error {
	w, version, err := s.store.Workflow(ctx, at)
	if err != nil {
		return err
	}
	var earlier []machine.Summary
	var current *machine.Summary
	for _, run := range runs {
		needed, err := s.isNeeded(ctx, at, &run, w.RunID, cutoff)
		switch {
		case err != nil:
			return err
		case needed:
		case run.RunID == w.RunID:
			current = &run
		default:
			earlier = append(earlier, run)
		}
	}
	if len(earlier) > 0 {
		if err := s.purgeEarlierRuns(ctx, at, &w, earlier); err != nil {
			return err
		}
	}
	if current == nil {
		return nil
	}
	// A message that came after the run had closed is kept as long as a run would be.
	if w.Pending > 0 {
		newest, err := rows.First((mail.Reader{Store: s.store, Address: at}).Page(ctx, w.Messages-1, 1))
		if err != nil || (newest != nil && newest.SentAtUS >= cutoff) {
			return err
		}
	}
	return s.purgeWorkflow(ctx, at, w, version)
}

// isNeeded reports whether a run has deliveries on their way, or events that a redrive which is kept shares.
func (s *Service) isNeeded(ctx context.Context, at rows.Address, run *machine.Summary, currentRunID string, cutoff int64) (bool, error) {
	tasks, err := s.store.Tasks(ctx, store.TaskQuery{Namespace: at.Namespace, RunID: run.RunID, Limit: 1})
	if err != nil || len(tasks) > 0 || run.Status != machine.Failed || run.RunID == currentRunID {
		return len(tasks) > 0, err
	}
	query := store.RunQuery{Namespace: at.Namespace, WorkflowID: at.WorkflowID, AfterID: run.RunID, OldestFirst: true, Limit: retentionPage}
	for later, err := range s.store.RunPages(ctx, query) {
		if err != nil {
			return false, err
		}
		for _, successor := range later {
			if successor.Origin == "" {
				// A damaged row does not say what its run shares.
				return successor.IsDamaged(), nil
			}
			// It may have opened since the workflow was read, and be the current one now.
			kept := successor.RunID >= currentRunID && currentRunID != "" || successor.Status.Open() || successor.ClosedAt >= cutoff
			if kept && slices.ContainsFunc(successor.Shared, func(s history.Segment) bool { return s.RunID == run.RunID }) {
				return true, nil
			}
		}
	}
	return false, nil
}
