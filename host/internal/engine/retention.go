package engine

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/storage"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
)

const (
	retentionEvery = 10 * time.Second
	retentionPage  = 200
	purgesAtOnce   = 16
)

var closedStatuses = []string{string(machine.Completed), string(machine.Failed), string(machine.Cancelled), string(machine.Terminated)}

// retain deletes what the namespaces' retention no longer keeps. Hosts that do so at once only repeat each other.
func (e *Engine) retain(ctx context.Context) {
	for {
		select {
		case <-e.Clock.At(e.Clock.Now().Add(retentionEvery)):
		case <-ctx.Done():
			return
		}
		namespaces, err := e.Catalog.Namespaces(ctx)
		e.logFailure(ctx, "read the namespaces' retention", err)
		for _, n := range namespaces {
			if n.RetentionMS > 0 && !n.Deleting {
				e.logFailure(ctx, "delete what is past its retention", e.expire(ctx, n), "namespace", n.Name)
			}
		}
	}
}

func (e *Engine) expire(ctx context.Context, n catalog.Namespace) error {
	retention := machine.Duration(n.RetentionMS)
	cutoff := e.now() - retention.Microseconds()
	failures := e.resumePurges(ctx, n.Name)
	query := store.RunQuery{Namespace: n.Name, Statuses: closedStatuses, BeforeID: storage.RunIDBound(cutoff), OldestFirst: true, Limit: retentionPage}
	for more := true; more; {
		runs, moreRuns, err := e.List(ctx, query)
		if err != nil {
			return err
		}
		expired := map[string][]machine.Summary{}
		for _, run := range runs {
			if query.AfterID = run.RunID; run.ClosedAt < cutoff {
				expired[run.WorkflowID] = append(expired[run.WorkflowID], run)
			}
		}
		var purging errgroup.Group
		purging.SetLimit(purgesAtOnce)
		for id, runs := range expired {
			purging.Go(func() error { return e.expireRuns(ctx, Address{n.Name, id}, runs, cutoff) })
		}
		// One workflow that cannot be deleted must not keep the rest.
		if err := purging.Wait(); failures == nil {
			failures = err
		}
		more = moreRuns
	}
	attempted := sync.OnceValues(func() (map[string]bool, error) { return e.attemptedDeployments(ctx, n.Name) })
	return errors.Join(failures, e.Catalog.RemoveUnusedModules(ctx, n.Name, e.now(), retention, attempted))
}

// attemptedDeployments are those that pending attempts name. One whose activity an upgrade has moved to a worker stays in its own.
func (e *Engine) attemptedDeployments(ctx context.Context, namespace string) (map[string]bool, error) {
	named := map[string]bool{}
	err := e.eachTask(ctx, store.TaskQuery{Namespace: namespace, Limit: purgeBatch}, func(row store.Task) error {
		t, err := decodeTask(row)
		if err == nil && t.Attempt != nil {
			named[t.Attempt.Deployment] = true
		}
		return err
	})
	return named, err
}

// expireRuns deletes those of a workflow's expired runs, which are in order, that nothing needs.
func (e *Engine) expireRuns(ctx context.Context, at Address, runs []machine.Summary, cutoff int64) error {
	w, version, err := e.readWorkflow(ctx, at)
	if err != nil {
		return err
	}
	var earlier []machine.Summary
	var current *machine.Summary
	for _, run := range runs {
		needed, err := e.isNeeded(ctx, at, &run, w.RunID, cutoff)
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
		if err := e.purgeEarlierRuns(ctx, at, &w, earlier); err != nil {
			return err
		}
	}
	if current == nil {
		return nil
	}
	// A message that came after the run had closed is kept as long as a run would be.
	if w.Pending > 0 {
		newest, err := storage.First(e.Mail(at).Page(ctx, w.Messages-1, 1))
		if err != nil || (newest != nil && newest.SentAtUS >= cutoff) {
			return err
		}
	}
	return e.purgeWorkflow(ctx, at, w, version)
}

// isNeeded reports whether a run has deliveries on their way, or events that a redrive which is kept shares.
func (e *Engine) isNeeded(ctx context.Context, at Address, run *machine.Summary, currentRunID string, cutoff int64) (bool, error) {
	tasks, err := e.Storage.Tasks(ctx, store.TaskQuery{Namespace: at.Namespace, RunID: run.RunID, Limit: 1})
	if err != nil || len(tasks) > 0 || run.Status != machine.Failed || run.RunID == currentRunID {
		return len(tasks) > 0, err
	}
	query := store.RunQuery{Namespace: at.Namespace, WorkflowID: at.WorkflowID, AfterID: run.RunID, OldestFirst: true, Limit: retentionPage}
	for more := true; more; {
		var later []machine.Summary
		if later, more, err = e.List(ctx, query); err != nil {
			return false, err
		}
		for _, successor := range later {
			if query.AfterID = successor.RunID; successor.Origin == "" {
				return false, nil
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
