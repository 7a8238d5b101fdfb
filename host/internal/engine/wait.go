package engine

import (
	"context"
	"time"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/notify"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/wasm/history"
)

// Await calls look now, after each change to the workflow, and at each sweep,
// until it reports true or the wait is over. Its argument is set when it must
// not trust the cache, since a notice may have been lost.
func (e *Engine) Await(ctx context.Context, at rows.Address, wait time.Duration, look func(mustRead bool) (bool, error)) error {
	changed, stop := e.Notices.Watch(at.Key())
	defer stop()
	deadline := time.Now().Add(wait)
	over := wait <= 0
	for mustRead := over; ; {
		if done, err := look(mustRead); done || err != nil || over {
			return err
		}
		select {
		case <-changed:
			mustRead = false
		case <-time.After(min(notify.Recheck, time.Until(deadline))):
			mustRead = true
		case <-e.stopping:
			deadline = time.Time{}
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		over = !time.Now().Before(deadline)
		mustRead = mustRead || over
	}
}

// Result is how a run stands.
type Result struct {
	machine.Summary
	// Last is the event that closed the run, or nil while it is open.
	Last *history.Event
}

// Result waits until the run has closed or is blocked, or else for wait, and
// returns how it stands. It follows a run that continues as new. An empty runID
// means the run that is current now.
func (e *Engine) Result(ctx context.Context, at rows.Address, runID string, wait time.Duration) (result Result, err error) {
	key := at.Key()
	err = e.Await(ctx, at, wait, func(mustRead bool) (bool, error) {
		if a := e.actors.find(key); a != nil && !mustRead && !a.stale.Load() {
			// A stale cache does no harm: a closed run never changes, and an open one only prolongs the wait.
			if latest := a.latest.Load(); latest != nil && latest.RunID == runID && latest.ContinuedTo == "" && latest.Status != machine.Blocked {
				result = *latest
				return result.Status != machine.Running, nil
			}
		}
		for result.ContinuedTo = runID; ; {
			if result, err = e.readResult(ctx, at, result.ContinuedTo); err != nil || result.ContinuedTo == "" {
				break
			}
		}
		runID = result.RunID
		return result.Status != machine.Running, err
	})
	return result, err
}

func (e *Engine) readResult(ctx context.Context, at rows.Address, runID string) (result Result, err error) {
	if result.Summary, err = e.Store.Run(ctx, at, runID); err == nil && !result.Status.Open() {
		result.Last = new(history.Event)
		*result.Last, err = e.Store.History(at.Namespace, &result.Summary).Event(ctx, result.CloseSeq)
	}
	return result, err
}

// HistoryPage is a part of a run's history.
type HistoryPage struct {
	RunID  string
	Events []history.Event
	// More means that other events follow these.
	More bool
}

// History reads up to limit events after a Seq. If there are none yet and the
// run is open, it waits for one. An empty runID means the current run.
func (e *Engine) History(ctx context.Context, at rows.Address, runID string, afterSeq int64, limit int, wait time.Duration) (page HistoryPage, err error) {
	run := machine.Summary{RunID: runID}
	err = e.Await(ctx, at, wait, func(bool) (_ bool, err error) {
		if run, err = e.Store.Run(ctx, at, run.RunID); err != nil {
			return false, err
		}
		page.RunID = run.RunID
		page.Events, err = e.Store.History(at.Namespace, &run).Page(ctx, afterSeq, limit)
		return len(page.Events) > 0 || !run.Status.Open(), err
	})
	if err != nil || len(page.Events) == 0 {
		return page, err
	}
	next, err := e.Store.History(at.Namespace, &run).Page(ctx, afterSeq+int64(len(page.Events)), 1)
	// The caller is told of a damaged event when it asks for that one.
	page.More = len(next) > 0 || rows.DamageIn(err) != nil
	return page, rows.UnlessDamaged(err)
}
