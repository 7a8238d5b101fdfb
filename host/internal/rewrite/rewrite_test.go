package rewrite_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/reprise-engine/reprise/host/envelope"
	"github.com/reprise-engine/reprise/host/internal/keys"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/memstore"
	"github.com/reprise-engine/reprise/host/internal/rewrite"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
)

var (
	secretKey = bytes.Repeat([]byte{7}, 32)
	// The lengths are of one page, just two, and several.
	eventsOfRun = map[string]int64{"short": 3, "even": 500, "long": 1200}
)

const namespace = "other"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wrap(raw store.Store) *envelope.Store {
	return envelope.Wrap(raw, envelope.Options{Keys: keys.NewRing(func() [][]byte { return [][]byte{secretKey} })})
}

func event(runID string, seq int64) store.Event {
	data, _ := (&history.Event{Type: history.SignalReceived, Name: "marker"}).Encode()
	return store.Event{RunID: runID, Seq: seq, Data: data}
}

func run(id string, events int64) store.Run {
	return store.Run{ID: id, WorkflowID: id, Attributes: []store.Attribute{{Name: "n", Value: "\xff"}}, Data: fmt.Append(nil, "marker ", events)}
}

// usedStore has bare rows of every table, and a format that says to seal them.
func usedStore(t *testing.T) store.Store {
	raw, marker := rows.Store{Store: memstore.New()}, []byte("marker")
	named := store.Record{RecordKey: store.RecordKey{Kind: rows.KindNamespace, Key: namespace}, Version: 4, Data: marker}
	_, err := raw.Write(t.Context(), rows.DefaultNamespace, store.RecordWrite{Record: named})
	check(t, err)
	for id, events := range eventsOfRun {
		c := store.Change{
			Namespace: namespace, Runs: []store.Run{run(id, events)},
			Workflow: &store.WorkflowWrite{Workflow: store.Workflow{ID: id, Version: 5, Data: marker}},
			Tasks:    []store.TaskWrite{{Task: store.Task{TaskKey: store.TaskKey{RunID: id, ID: "t"}, Version: 6, Data: marker}}},
			Records:  []store.RecordWrite{{Record: store.Record{RecordKey: store.RecordKey{Kind: rows.KindSnapshot, Key: id}, Version: 7, Data: []byte("\xe1marker")}}},
			Worker:   &store.WorkerWrite{Worker: store.Worker{ID: id, Incarnation: 8, Data: marker}},
		}
		for seq := range events {
			c.Events = append(c.Events, event(id, seq+1))
			c.Messages = append(c.Messages, store.Message{WorkflowID: id, Seq: seq + 1, Data: marker})
		}
		_, err := raw.ApplyOne(t.Context(), c)
		check(t, err)
	}
	_, err = wrap(raw).Edit(t.Context(), func(f *envelope.Format) error {
		f.Key = envelope.IDOf(secretKey)
		f.NextRound()
		return nil
	})
	check(t, err)
	return raw.Store
}

func all[Q store.Pageable[Q, Row], Row any](t *testing.T, read func(context.Context, Q) ([]Row, error), q Q) (found []any) {
	check(t, store.Each(t.Context(), read, q, func(row Row) error {
		if record, is := any(row).(store.Record); !is || record.Kind != rows.KindFormat {
			found = append(found, row)
		}
		return nil
	}))
	return found
}

func dump(t *testing.T, s store.Store) map[string][]any {
	tables := map[string][]any{
		"workflows": all(t, s.Workflows, store.WorkflowQuery{Namespace: namespace}), "runs": all(t, s.Runs, store.RunQuery{Namespace: namespace}),
		"tasks": all(t, s.Tasks, store.TaskQuery{Namespace: namespace}), "workers": all(t, s.Workers, store.WorkerQuery{Namespace: namespace}),
		"records":    all(t, s.Records, store.RecordQuery{Namespace: namespace}),
		"namespaces": all(t, s.Records, store.RecordQuery{Namespace: rows.DefaultNamespace}),
	}
	for id := range eventsOfRun {
		tables["events of "+id] = all(t, s.Events, store.EventQuery{Namespace: namespace, RunID: id})
		tables["copies of "+id] = all(t, s.Events, store.EventQuery{Namespace: namespace, RunID: id + "~"})
		tables["messages of "+id] = all(t, s.Messages, store.MessageQuery{Namespace: namespace, WorkflowID: id})
	}
	return tables
}

func finish(ctx context.Context, raw store.Store) error {
	return rewrite.Rewriter{Store: wrap(raw), Progress: func(envelope.Rewrite) {}}.Finish(ctx)
}

func checkSealed(t *testing.T, raw store.Store, want map[string][]any) {
	t.Helper()
	if format, err := wrap(raw).Format(t.Context()); err != nil || format.Bare || format.Rewrite != nil {
		t.Fatalf("the format is %+v, %v", format, err)
	}
	for table, got := range dump(t, wrap(raw)) {
		if !reflect.DeepEqual(got, want[table]) {
			t.Fatalf("the %s have changed: %d rows, and not %d", table, len(got), len(want[table]))
		}
	}
	for table, stored := range dump(t, raw) {
		for _, row := range stored {
			if bytes.Contains(reflect.ValueOf(row).FieldByName("Data").Bytes(), []byte("marker")) {
				t.Fatalf("one of the %s is not sealed", table)
			}
		}
	}
}

// stepping applies each change by itself, and calls before first, whose error is the commit's.
type stepping struct {
	store.Store
	// busy is a lock that lets a bubble's time pass.
	busy   chan struct{}
	before func(store.Change) error
}

func (s *stepping) Commit(ctx context.Context, changes []store.Change) (results []store.Result, _ error) {
	s.busy <- struct{}{}
	defer func() { <-s.busy }()
	for _, c := range changes {
		if err := s.before(c); err != nil {
			return nil, err
		}
		result, _ := s.Store.Commit(ctx, []store.Change{c}) // It never fails.
		results = append(results, result...)
	}
	return results, nil
}

func TestACrashAtAnyChangeLosesNothing(t *testing.T) {
	crash := errors.New("the host has crashed")
	for crashAt, crashed := 0, true; crashed; crashAt++ {
		synctest.Test(t, func(t *testing.T) {
			raw, changes := usedStore(t), 0
			want := dump(t, wrap(raw))
			err := finish(t.Context(), &stepping{Store: raw, busy: make(chan struct{}, 1), before: func(store.Change) error {
				if changes++; changes > crashAt {
					return crash
				}
				return nil
			}})
			if crashed = errors.Is(err, crash); !crashed {
				check(t, err)
			}
			check(t, finish(t.Context(), raw))
			checkSealed(t, raw, want)
		})
	}
}

func TestATurnBeforeAnyChangeIsKept(t *testing.T) {
	for _, id := range []string{"short", "long"} {
		for turnAt, turned := 0, true; turned; turnAt++ {
			synctest.Test(t, func(t *testing.T) {
				raw, expected, changes := usedStore(t), usedStore(t), 0
				turn := func(raw store.Store) error {
					last := eventsOfRun[id] + 1
					_, err := rows.Store{Store: wrap(raw)}.ApplyOne(t.Context(), store.Change{
						Namespace: namespace, Runs: []store.Run{run(id, last)}, Events: []store.Event{event(id, last)},
						Messages: []store.Message{{WorkflowID: id, Seq: 1, State: "consumed", Data: []byte("marker")}},
						Workflow: &store.WorkflowWrite{Workflow: store.Workflow{ID: id, Version: 9, Data: []byte("marker")}, Expect: 5},
					})
					return err
				}
				turned = false
				check(t, finish(t.Context(), &stepping{Store: raw, busy: make(chan struct{}, 1), before: func(c store.Change) error {
					concerns := (c.Workflow != nil && c.Workflow.ID == id) || (len(c.Records) > 0 && c.Records[0].Key == id)
					if changes++; !concerns {
						changes--
					} else if changes == turnAt+1 {
						turned = true
						return turn(raw)
					}
					return nil
				}}))
				if turned {
					check(t, turn(expected))
				}
				checkSealed(t, raw, dump(t, wrap(expected)))
			})
		}
	}
}

func TestAReaderIsNeverShownHalfOfARun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		raw, waits := usedStore(t), 0
		long := rows.Store{Store: wrap(raw)}.History(namespace, &machine.Summary{RunID: "long", StartSeq: 1})
		err := finish(t.Context(), &stepping{Store: raw, busy: make(chan struct{}, 1), before: func(store.Change) error {
			for after := int64(0); after < eventsOfRun["long"]; {
				// The reader waits for the move, which waits for this function, so the reader gives up.
				page, err := long.Page(t.Context(), after, 1000)
				if after += int64(len(page)); errors.Is(err, store.ErrUnavailable) {
					waits++
					return nil
				} else if err != nil || len(page) == 0 {
					return fmt.Errorf("after event %d the reader gets nothing, and the error %w", after, err)
				}
			}
			return nil
		}})
		if err != nil || waits == 0 {
			t.Errorf("after %d waits: %v", waits, err)
		}
	})
}

func TestProcessesThatRewriteAtOnceDoNoHarm(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		raw := usedStore(t)
		want := dump(t, wrap(raw))
		var rewriters sync.WaitGroup
		for range 3 {
			rewriters.Go(func() {
				if err := finish(t.Context(), raw); err != nil {
					t.Error(err)
				}
			})
		}
		rewriters.Wait()
		checkSealed(t, raw, want)
	})
}
