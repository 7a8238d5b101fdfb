package rows

import (
	"context"
	"fmt"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
)

// History reads the events of one run, also those that it shares with a run that it was redriven from.
type History struct {
	store     Store
	namespace string
	run       *machine.Summary
}

// History returns the reader of a run's events.
func (s Store) History(namespace string, run *machine.Summary) History {
	return History{s, namespace, run}
}

// Page reads up to limit events after a Seq. A page may be short and not be the last.
func (h History) Page(ctx context.Context, afterSeq int64, limit int) ([]history.Event, error) {
	runID, shared := h.run.RunID, h.run.Shared
	if i := slices.IndexFunc(shared, func(s history.Segment) bool { return s.Through > afterSeq }); i >= 0 {
		runID, limit = shared[i].RunID, int(min(int64(limit), shared[i].Through-afterSeq))
	}
	page, err := h.store.Events(ctx, store.EventQuery{Namespace: h.namespace, RunID: runID, AfterSeq: afterSeq, Limit: limit})
	if err != nil {
		return nil, fmt.Errorf("read the history of run %s: %w", runID, err)
	}
	events := make([]history.Event, len(page))
	for i, row := range page {
		if want := afterSeq + int64(i) + 1; row.Seq != want {
			return nil, missingEvent(runID, want)
		}
		if events[i], err = history.Decode(row.RunID, row.Seq, row.Data); err != nil {
			return nil, err
		}
	}
	return events, nil
}

// EachPage visits the events after one Seq and up to another, which must all exist.
func (h History) EachPage(ctx context.Context, afterSeq, lastSeq int64, visit func([]history.Event) error) error {
	for afterSeq < lastSeq {
		events, err := h.Page(ctx, afterSeq, int(min(lastSeq-afterSeq, store.DefaultLimit)))
		if err != nil {
			return err
		}
		if len(events) == 0 {
			return missingEvent(h.run.RunID, afterSeq+1)
		}
		if err := visit(events); err != nil {
			return err
		}
		afterSeq += int64(len(events))
	}
	return nil
}

// Each is EachPage, an event at a time.
func (h History) Each(ctx context.Context, afterSeq, lastSeq int64, visit func(*history.Event) error) error {
	return h.EachPage(ctx, afterSeq, lastSeq, func(events []history.Event) (err error) {
		for i := 0; i < len(events) && err == nil; i++ {
			err = visit(&events[i])
		}
		return err
	})
}

// Event reads an event that must exist.
func (h History) Event(ctx context.Context, seq int64) (event history.Event, err error) {
	err = h.Each(ctx, seq-1, seq, func(e *history.Event) error {
		event = *e
		return nil
	})
	return event, err
}

// Event reads an event from the run that recorded it.
func (s Store) Event(ctx context.Context, namespace string, ref machine.EventRef) (history.Event, error) {
	return s.History(namespace, &machine.Summary{RunID: ref.RunID}).Event(ctx, ref.Seq)
}

func missingEvent(runID string, seq int64) error {
	return fmt.Errorf("event %d of run %s is missing from the store", seq, runID)
}
