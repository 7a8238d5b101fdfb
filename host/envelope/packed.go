package envelope

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// Packed returns a view of s that keeps several events of a change in one row, and reads them back one by one.
// An event that exists already is not sure to be rejected, so only the guard of its workflow keeps it from being written twice.
func (s *Store) Packed() store.Store { return packed{s} }

type packed struct{ *Store }

func (p packed) Commit(ctx context.Context, changes []store.Change) ([]store.Result, error) {
	format, err := p.Format(ctx)
	if err != nil {
		return nil, err
	}
	// Hosts without envelopes cannot read packs either.
	if !format.IsOriginal() {
		changes = slices.Clone(changes)
		for i := range changes {
			// The size of a compressed row would tell someone who chose a part of it about the rest.
			changes[i].Events = pack(changes[i].Events, format.Key == 0)
		}
	}
	return p.Store.Commit(ctx, changes)
}

func (p packed) Events(ctx context.Context, q store.EventQuery) (events []store.Event, _ error) {
	const firstRows = 32
	limit, size, rowsRead := cmp.Or(q.Limit, store.DefaultLimit), 0, 0
	// The first rows show how many more it takes to fill the page.
	for q.Limit = min(limit, firstRows); ; q.Limit = 1 + (limit-len(events)-1)*rowsRead/max(len(events), rowsRead) {
		page, err := p.Store.Events(ctx, q)
		if err != nil {
			return nil, err
		}
		storedSize := 0
		for _, row := range page {
			inRow, err := eventsIn(row, q.AfterSeq)
			if err != nil {
				return nil, err
			}
			for _, e := range inRow {
				if events, size = append(events, e), size+len(e.Data); len(events) == limit || size >= store.PageBytes {
					return events, nil
				}
			}
			q.AfterSeq, storedSize = row.Seq, storedSize+len(row.Data)
		}
		if rowsRead += len(page); len(page) < q.Limit && !store.MayEndPage(storedSize) {
			return events, nil
		}
	}
}

// eventsIn returns those of a row that come after a Seq. A damaged row stands for all that it may have held.
func eventsIn(row store.Event, afterSeq int64) (events []store.Event, err error) {
	var values [][]byte
	if rows.CheckEvent(row) != nil {
		values = append(slices.Repeat([][]byte{rows.MarkDamaged(nil)}, maxPackEvents-1), row.Data)
	} else if values, err = unpack(row.Data); err != nil {
		return nil, fmt.Errorf("read event %d of run %s: %w", row.Seq, row.RunID, err)
	}
	for i, data := range values {
		// The row's own Seq always counts, even if damage has made it negative.
		if seq := row.Seq - int64(len(values)-1-i); seq == row.Seq || (seq > afterSeq && seq < row.Seq) {
			events = append(events, store.Event{RunID: row.RunID, Seq: seq, Data: data})
		}
	}
	return events, nil
}
