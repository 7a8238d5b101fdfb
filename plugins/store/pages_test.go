package store_test

import (
	"cmp"
	"context"
	"errors"
	"testing"

	"github.com/reprise-engine/reprise/plugins/store"
)

func TestPagesReadsEveryRowOnceAndNoPageThatCannotExist(t *testing.T) {
	half := make([]byte, store.PageBytes/2)
	for name, c := range map[string]struct {
		rows, limit, reads int
		data               []byte
	}{
		"none":                      {0, 3, 1, nil},
		"a short page":              {2, 3, 1, nil},
		"a full page":               {3, 3, 2, nil},
		"the default limit":         {store.DefaultLimit + 1, 0, 2, nil},
		"pages ended by their size": {5, 10, 3, half},
	} {
		reads := 0
		read := func(_ context.Context, q store.EventQuery) (page []store.Event, _ error) {
			reads++
			for seq := q.AfterSeq + 1; seq <= int64(c.rows); seq++ {
				if len(page) < cmp.Or(q.Limit, store.DefaultLimit) && len(page)*len(c.data) < store.PageBytes {
					page = append(page, store.Event{Seq: seq, Data: c.data})
				}
			}
			return page, nil
		}
		var last int64
		err := store.Each(t.Context(), read, store.EventQuery{Limit: c.limit}, func(e store.Event) error {
			if last++; e.Seq != last {
				t.Fatalf("%s: got event %d in place of %d", name, e.Seq, last)
			}
			return nil
		})
		if err != nil || last != int64(c.rows) || reads != c.reads {
			t.Errorf("%s: %d rows in %d reads, %v; want %d in %d", name, last, reads, err, c.rows, c.reads)
		}
	}
}

func TestEachEndsAtAReadsError(t *testing.T) {
	read := func(context.Context, store.EventQuery) ([]store.Event, error) { return nil, store.ErrUnavailable }
	if err := store.Each(t.Context(), read, store.EventQuery{}, nil); !errors.Is(err, store.ErrUnavailable) {
		t.Errorf("got %v", err)
	}
}
