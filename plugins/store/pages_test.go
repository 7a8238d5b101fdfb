package store_test

import (
	"cmp"
	"context"
	"errors"
	"reflect"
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

func TestEachEndsAtAVisitsError(t *testing.T) {
	reads, visits := 0, 0
	read := func(context.Context, store.EventQuery) ([]store.Event, error) {
		reads++
		return make([]store.Event, max(3-reads, 0)), nil
	}
	err := store.Each(t.Context(), read, store.EventQuery{Limit: 2}, func(store.Event) error {
		visits++
		return store.ErrUnavailable
	})
	if !errors.Is(err, store.ErrUnavailable) || reads != 1 || visits != 1 {
		t.Errorf("got %v after %d reads and %d visits", err, reads, visits)
	}
}

// goesOn checks the query that follows a full page which ends with the row last.
func goesOn[Query store.Pageable[Query, Row], Row any](t *testing.T, first Query, last Row, want Query) {
	t.Helper()
	var asked []Query
	read := func(_ context.Context, q Query) ([]Row, error) {
		asked = append(asked, q)
		return append(make([]Row, store.DefaultLimit-1), last), nil
	}
	for range store.Pages(t.Context(), read, first) {
		if len(asked) == 2 {
			break
		}
	}
	if !reflect.DeepEqual(asked, []Query{first, want}) {
		t.Errorf("asked %+v, want the second to be %+v", asked, want)
	}
}

func TestEachQueryGoesOnAfterTheLastRowAndKeepsItsFilters(t *testing.T) {
	task, record := store.TaskKey{RunID: "r", ID: "x"}, store.RecordKey{Kind: "k", Key: "x"}
	goesOn(t, store.WorkflowQuery{Limit: 2}, store.Workflow{ID: "x"}, store.WorkflowQuery{Limit: 2, AfterID: "x"})
	goesOn(t, store.WorkerQuery{Limit: 2}, store.Worker{ID: "x"}, store.WorkerQuery{Limit: 2, AfterID: "x"})
	goesOn(t, store.EventQuery{RunID: "r"}, store.Event{Seq: 7}, store.EventQuery{RunID: "r", AfterSeq: 7})
	goesOn(t, store.MessageQuery{Key: "k"}, store.Message{Seq: 7}, store.MessageQuery{Key: "k", AfterSeq: 7})
	goesOn(t, store.TaskQuery{RunID: "r"}, store.Task{TaskKey: task}, store.TaskQuery{RunID: "r", After: task})
	goesOn(t, store.RecordQuery{Kind: "k"}, store.Record{RecordKey: record},
		store.RecordQuery{Kind: "k", After: record})
	goesOn(t, store.RunQuery{AfterID: "a"}, store.Run{ID: "x"}, store.RunQuery{AfterID: "a", BeforeID: "x"})
	goesOn(t, store.RunQuery{OldestFirst: true, BeforeID: "z"}, store.Run{ID: "x"},
		store.RunQuery{OldestFirst: true, BeforeID: "z", AfterID: "x"})
}
