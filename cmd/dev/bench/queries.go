package main

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/reprise-engine/reprise/sdk/client"
)

const (
	shortRunEvents  = 10
	queriesPerRound = 200
	// startEvents is how many events a run has before its first signal.
	startEvents = 2
)

// measureQueries compares a query on a cached run that has a long history with one on a run that has a short one.
func measureQueries(ctx context.Context, e *repriseEngine, o options) ([]growth, error) {
	var queries [2]func() error
	for i, events := range []int{shortRunEvents, o.longRunEvents} {
		w, err := runWithEvents(ctx, e.client, events)
		if err != nil {
			return nil, err
		}
		queries[i] = func() error {
			var signals int
			if err := w.Query(ctx, "count", nil, &signals); err != nil || signals == events-startEvents {
				return err
			}
			return fmt.Errorf("the run with %d events gave the wrong result %d", events, signals)
		}
	}
	medians, err := alternate(o.rounds*queriesPerRound, queries)
	return []growth{{
		operation: "query",
		short:     cost{fmt.Sprintf("with %d events", shortRunEvents), medians[0]},
		long:      cost{fmt.Sprintf("with %d events", o.longRunEvents), medians[1]},
	}}, err
}

func runWithEvents(ctx context.Context, c *client.Client, events int) (*client.Workflow, error) {
	w, err := c.Start(ctx, "count", nil)
	if err != nil {
		return nil, err
	}
	if err := tick(ctx, w, events-startEvents); err != nil {
		return nil, err
	}
	recorded := 0
	for _, err := range w.History(ctx) {
		if recorded++; err != nil {
			return nil, err
		}
	}
	if recorded != events {
		return nil, fmt.Errorf("the run has %d events, and not %d", recorded, events)
	}
	return w, nil
}

// tick signals from several senders, since signals that arrive together share a commit.
func tick(ctx context.Context, w *client.Workflow, signals int) error {
	var errs [32]error
	var senders sync.WaitGroup
	for i := range errs {
		senders.Go(func() {
			for n := i; n < signals && errs[i] == nil; n += len(errs) {
				errs[i] = w.Signal(ctx, "tick", nil)
			}
		})
	}
	senders.Wait()
	return errors.Join(errs[:]...)
}
