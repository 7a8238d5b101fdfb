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
	return h.pageUpTo(ctx, afterSeq, limit, max(h.run.StartSeq, h.run.CloseSeq))
}

// pageUpTo is Page for a history that is known to reach an event.
func (h History) pageUpTo(ctx context.Context, afterSeq int64, limit int, reaches int64) (events []history.Event, err error) {
	err = h.store.unlessMoving(ctx, h.namespace, func() (err error) {
		events, err = h.read(ctx, afterSeq, limit, reaches)
		return err
	})
	return events, err
}

// read ends its page before an event that is damaged or missing, unless that is the first.
func (h History) read(ctx context.Context, afterSeq int64, limit int, reaches int64) ([]history.Event, error) {
	runID, shared := h.run.RunID, h.run.Shared
	if i := slices.IndexFunc(shared, func(s history.Segment) bool { return s.Through > afterSeq }); i >= 0 {
		runID, limit = shared[i].RunID, int(min(int64(limit), shared[i].Through-afterSeq))
	}
	page, err := h.store.Events(ctx, store.EventQuery{Namespace: h.namespace, RunID: runID, AfterSeq: afterSeq, Limit: limit})
	if err != nil {
		return nil, fmt.Errorf("read the history of run %s: %w", runID, err)
	}
	// An event whose number damage has made negative would come before every first one.
	page = slices.DeleteFunc(page, func(row store.Event) bool { return row.Seq <= afterSeq })
	if len(page) == 0 && afterSeq < reaches {
		return nil, missingEvent(runID, afterSeq+1)
	}
	events := make([]history.Event, len(page))
	for i, row := range page {
		damage := CheckEvent(row)
		if want := afterSeq + int64(i) + 1; row.Seq != want {
			damage = missingEvent(runID, want)
		}
		if damage != nil && i > 0 {
			return events[:i], nil
		} else if damage != nil {
			return nil, damage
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
		events, err := h.pageUpTo(ctx, afterSeq, int(min(lastSeq-afterSeq, store.DefaultLimit)), lastSeq)
		if err != nil {
			return err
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
	return &Damage{Row: fmt.Sprintf("event %d of run %s", seq, runID), RunID: runID, Missing: true}
}
