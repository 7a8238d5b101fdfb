package engine

import (
	"cmp"
	"context"
	"errors"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/replay"
)

// readExtent reads a run, and the Seq at which one of its latest turns ended.
func (e *Engine) readExtent(ctx context.Context, to Target) (run machine.Summary, lastSeq int64, err error) {
	// The workflow is read first: if the run is open after that, its last event is known.
	workflow, _, err := e.Store.Workflow(ctx, to.Address)
	if err != nil {
		return run, 0, err
	}
	if run, err = e.Store.Run(ctx, to.Address, cmp.Or(to.RunID, workflow.RunID)); err != nil || !run.Status.Open() {
		return run, run.CloseSeq, err
	}
	if run.RunID != workflow.RunID {
		return run, 0, problem.New(problem.Unavailable, "run %s has just started: ask again", run.RunID)
	}
	return run, workflow.LastSeq, nil
}

// Logs makes a run's log again, by replaying it.
func (e *Engine) Logs(ctx context.Context, to Target) (runID string, log *replay.Log, err error) {
	run, lastSeq, err := e.readExtent(ctx, to)
	if err != nil {
		return "", nil, err
	}
	log = &replay.Log{}
	guest, err := e.replay(ctx, to.Namespace, &run, lastSeq, replay.Options{Log: log.Write})
	if err == nil {
		guest.Close()
	}
	return run.RunID, log, err
}

// inspectAt is inspect for the code as it stood after an event.
func (e *Engine) inspectAt(ctx context.Context, to Target, at int64, event abi.Event) (runID string, answer replay.Answer, err error) {
	run, lastSeq, err := e.readExtent(ctx, to)
	if err != nil {
		return "", answer, err
	}
	if at > lastSeq {
		return "", answer, problem.Field("at_sequence", "(--at) is %d, and the run has events 1 to %d", at, lastSeq)
	}
	guest, err := e.replay(ctx, to.Namespace, &run, lastSeq, replay.Options{Until: at})
	if err != nil {
		return "", answer, err
	}
	defer guest.Close()
	answer, err = guest.Inspect(ctx, event, func(*history.Event) error { return replay.ErrNoInbox })
	if errors.Is(err, replay.ErrNoInbox) {
		err = problem.New(problem.QueryRejected, "the handler looks at the inbox, which is not known as of a past event: ask without --at")
	}
	return run.RunID, answer, err
}

// errReached ends the reading of a history that has been replayed as far as was asked.
var errReached = errors.New("the event has been reached")

// replay returns the code of a run after lastSeq, which the caller closes.
func (e *Engine) replay(ctx context.Context, namespace string, run *machine.Summary, lastSeq int64, options replay.Options) (*replay.Guest, error) {
	if run.OnWorker() {
		return nil, errOnWorker
	}
	guest, err := e.newGuest(ctx, namespace, run.Module, options)
	if err != nil {
		return nil, err
	}
	err = e.Store.History(namespace, run).EachPage(ctx, 0, lastSeq, func(events []history.Event) error {
		if err := guest.Feed(ctx, events); err != nil || !guest.Reached() {
			return err
		}
		return errReached
	})
	if err == nil || errors.Is(err, errReached) {
		err = guest.Settle(ctx)
	}
	if err == nil {
		return guest, nil
	}
	guest.Close()
	if why := blockReason(err); why != nil {
		err = doesNotReplay(why)
	}
	return nil, err
}
