package envelope_test

import (
	"bytes"
	"context"
	"errors"
	"reflect"
	"testing"
	"testing/synctest"
	"time"

	"github.com/reprise-engine/reprise/host/envelope"
	"github.com/reprise-engine/reprise/host/internal/keys"
	"github.com/reprise-engine/reprise/host/internal/memstore"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/plugins/storetest"
)

var secretKey = bytes.Repeat([]byte{7}, 32)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func withKey(raw store.Store) *envelope.Store {
	return envelope.Wrap(raw, envelope.Options{Keys: keys.NewRing(func() [][]byte { return [][]byte{secretKey} })})
}

func newStore(t *testing.T, encrypted bool) (store.Store, *envelope.Store) {
	raw := memstore.New()
	s := withKey(raw)
	_, err := s.Edit(t.Context(), func(f *envelope.Format) error {
		if encrypted {
			f.Key = envelope.IDOf(secretKey)
		}
		return nil
	})
	check(t, err)
	return raw, s
}

func eitherWay(t *testing.T, test func(t *testing.T, encrypted bool)) {
	t.Run("checked", func(t *testing.T) { test(t, false) })
	t.Run("sealed", func(t *testing.T) { test(t, true) })
}

func TestAWrappedStoreKeepsTheContract(t *testing.T) {
	eitherWay(t, func(t *testing.T, encrypted bool) {
		raw, _ := newStore(t, encrypted)
		connect := storetest.Shared(func() (store.Store, error) { return withKey(raw), nil })
		storetest.Run(t, func(t *testing.T) store.Store {
			s, err := connect()
			check(t, err)
			return s
		})
	})
}

var value = []byte("a value")

func writeEveryRow(t *testing.T, s store.Store) {
	_, err := rows.Store{Store: s}.ApplyOne(t.Context(), store.Change{
		Namespace: "n",
		Workflow:  &store.WorkflowWrite{Workflow: store.Workflow{ID: "w", Version: 1, Data: value}},
		Runs:      []store.Run{{ID: "r", WorkflowID: "w", Type: "t", Status: "s", Module: "m", Attributes: []store.Attribute{{Name: "b", Value: "1"}, {Name: "a", Value: "2"}}, Data: value}},
		Events:    []store.Event{{RunID: "r", Seq: 1, Data: value}},
		Messages:  []store.Message{{WorkflowID: "w", Seq: 1, Stream: "in", State: "p", Key: "k", ExpiresAt: 5, Data: value}},
		Tasks: []store.TaskWrite{{Task: store.Task{
			TaskKey: store.TaskKey{RunID: "r", ID: "i"}, Version: 1, Queue: "q", DueAt: 2, Lane: "l", Position: 3, Worker: "o", Incarnation: 4, PollKey: "p", Data: value,
		}}},
		Records: []store.RecordWrite{{Record: store.Record{RecordKey: store.RecordKey{Kind: "k", Key: "y"}, Version: 1, DueAt: 2, Data: value}}},
		Worker:  &store.WorkerWrite{Worker: store.Worker{ID: "o", Incarnation: 4, Data: value}},
	})
	check(t, err)
}

// flipping changes one bit of the rows that it reads from the namespace "n". reached is set if they have so many.
type flipping struct {
	store.Store
	bit     int
	reached bool
}

// flip walks a row by reflection, so that a new column is tried too. It returns what is left of bit.
func flip(v reflect.Value, bit int) int {
	switch {
	case bit < 0:
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			bit = flip(v.Field(i), bit)
		}
	case v.Kind() == reflect.Int64:
		v.SetInt(v.Int() ^ 1<<bit)
		bit -= 64
	case v.Kind() == reflect.Uint8:
		v.SetUint(v.Uint() ^ 1<<bit&0xff)
		bit -= 8
	case v.Kind() == reflect.String:
		text := []byte(v.String())
		bit = flip(reflect.ValueOf(&text).Elem(), bit)
		v.SetString(string(text))
	default:
		v.Set(reflect.AppendSlice(reflect.Zero(v.Type()), v))
		for i := range v.Len() {
			bit = flip(v.Index(i), bit)
		}
	}
	return bit
}

func flipped[Row any](f *flipping, namespace string, page []Row) []Row {
	if namespace == "n" {
		f.reached = flip(reflect.ValueOf(&page[0]).Elem(), f.bit) < 0
	}
	return page
}

func (f *flipping) Workflows(ctx context.Context, q store.WorkflowQuery) ([]store.Workflow, error) {
	page, err := f.Store.Workflows(ctx, q)
	return flipped(f, q.Namespace, page), err
}

func (f *flipping) Runs(ctx context.Context, q store.RunQuery) ([]store.Run, error) {
	page, err := f.Store.Runs(ctx, q)
	return flipped(f, q.Namespace, page), err
}

func (f *flipping) Events(ctx context.Context, q store.EventQuery) ([]store.Event, error) {
	page, err := f.Store.Events(ctx, q)
	return flipped(f, q.Namespace, page), err
}

func (f *flipping) Tasks(ctx context.Context, q store.TaskQuery) ([]store.Task, error) {
	page, err := f.Store.Tasks(ctx, q)
	return flipped(f, q.Namespace, page), err
}

func (f *flipping) Messages(ctx context.Context, q store.MessageQuery) ([]store.Message, error) {
	page, err := f.Store.Messages(ctx, q)
	return flipped(f, q.Namespace, page), err
}

func (f *flipping) Workers(ctx context.Context, q store.WorkerQuery) ([]store.Worker, error) {
	page, err := f.Store.Workers(ctx, q)
	return flipped(f, q.Namespace, page), err
}

func (f *flipping) Records(ctx context.Context, q store.RecordQuery) ([]store.Record, error) {
	page, err := f.Store.Records(ctx, q)
	return flipped(f, q.Namespace, page), err
}

func dataOf[Row any](page []Row, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	return reflect.ValueOf(page[0]).FieldByName("Data").Bytes(), nil
}

func reads(ctx context.Context, s store.Store) map[string]func() ([]byte, error) {
	return map[string]func() ([]byte, error){
		"workflow": func() ([]byte, error) { return dataOf(s.Workflows(ctx, store.WorkflowQuery{Namespace: "n"})) },
		"run":      func() ([]byte, error) { return dataOf(s.Runs(ctx, store.RunQuery{Namespace: "n"})) },
		"event":    func() ([]byte, error) { return dataOf(s.Events(ctx, store.EventQuery{Namespace: "n", RunID: "r"})) },
		"task":     func() ([]byte, error) { return dataOf(s.Tasks(ctx, store.TaskQuery{Namespace: "n"})) },
		"message": func() ([]byte, error) {
			return dataOf(s.Messages(ctx, store.MessageQuery{Namespace: "n", WorkflowID: "w"}))
		},
		"worker": func() ([]byte, error) { return dataOf(s.Workers(ctx, store.WorkerQuery{Namespace: "n"})) },
		"record": func() ([]byte, error) { return dataOf(s.Records(ctx, store.RecordQuery{Namespace: "n"})) },
	}
}

func TestEveryBitOfEveryRowIsChecked(t *testing.T) {
	eitherWay(t, func(t *testing.T, encrypted bool) {
		raw, s := newStore(t, encrypted)
		writeEveryRow(t, s)
		// Even while bare rows are allowed, a damaged one does not pass for such a row.
		_, err := s.Edit(t.Context(), func(f *envelope.Format) error {
			f.Bare = true
			return nil
		})
		check(t, err)
		f := &flipping{Store: raw}
		for table, read := range reads(t.Context(), withKey(f)) {
			for f.bit = 0; ; f.bit++ {
				data, err := read()
				check(t, err)
				if _, damaged := rows.CutDamageMark(data); damaged != f.reached || (!damaged && !bytes.Equal(data, value)) {
					t.Fatalf("bit %d of a %s: got %q", f.bit, table, data)
				}
				if !f.reached {
					break
				}
			}
		}
	})
}

func TestASealedRowShowsNothingAndIsUnavailableWithoutItsKey(t *testing.T) {
	raw, s := newStore(t, true)
	writeEveryRow(t, s)
	for table, read := range reads(t.Context(), raw) {
		if data, _ := read(); bytes.Contains(data, value) {
			t.Errorf("a %s is stored as %q", table, data)
		}
	}
	keyless := envelope.Wrap(raw, envelope.Options{})
	for table, read := range reads(t.Context(), keyless) {
		if _, err := read(); !errors.Is(err, store.ErrUnavailable) {
			t.Errorf("a %s: got %v", table, err)
		}
	}
	_, err := keyless.Commit(t.Context(), []store.Change{{ID: rows.NewID(), Namespace: "n", Events: []store.Event{{RunID: "r", Seq: 2, Data: value}}}})
	if !errors.Is(err, envelope.ErrNoKey) {
		t.Errorf("a write: got %v", err)
	}
}

// The bytes are those of the first release that had envelopes.
func TestStoredEnvelopesStayReadable(t *testing.T) {
	for _, stored := range []string{
		"\xe1)\x12\xab\x1ca value",
		"\xe2|\x16\xc0kW\x9cz\u046c\xf8Tfk\xc0U\xe0\xfbi0\xfa\xcd\t\xdf\xef\u044f\x8ah\x1b\xcar\xf9\xb2]z6/\b\x1e.O\xdc0T\xc1\xce\x01O\x17c=y\x1e\a\xf6",
	} {
		raw, s := newStore(t, false)
		_, err := rows.Store{Store: raw}.ApplyOne(t.Context(), store.Change{Namespace: "n", Events: []store.Event{{RunID: "r", Seq: 1, Data: []byte(stored)}}})
		check(t, err)
		if got, err := reads(t.Context(), s)["event"](); err != nil || !bytes.Equal(got, value) {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

func TestADamagedRowThatIsWrittenBackStaysDamaged(t *testing.T) {
	raw, s := newStore(t, false)
	key := store.RecordKey{Kind: "k", Key: "y"}
	_, err := rows.Store{Store: raw}.Write(t.Context(), "n", rows.Put(key, store.Any, []byte(`{"bare":true}`)))
	check(t, err)
	for range 2 {
		record, err := rows.Store{Store: s}.Record(t.Context(), "n", key)
		if stored, _ := rows.CutDamageMark(record.Data); rows.DamageIn(err) == nil || string(stored) != `{"bare":true}` {
			t.Fatalf("got %q, %v", record.Data, err)
		}
		_, err = rows.Store{Store: s}.Write(t.Context(), "n", rows.Put(key, record.Version, record.Data))
		check(t, err)
	}
}

func TestOnlyAStoreThatOlderHostsCannotBeUsingGetsAFormatByItself(t *testing.T) {
	for _, c := range []struct {
		schema               int64
		used, original, bare bool
	}{
		{0, false, false, false}, {0, true, true, true},
		{1, false, true, true}, {1, true, true, true},
		{2, false, false, false}, {2, true, false, true},
	} {
		raw := rows.Store{Store: memstore.New()}
		if write := rows.Put(store.RecordKey{Kind: "schema"}, store.Any, nil); c.schema != 0 {
			write.Version = c.schema
			_, err := raw.Write(t.Context(), store.SchemaNamespace, write)
			check(t, err)
		}
		if c.used {
			_, err := raw.Write(t.Context(), rows.DefaultNamespace, rows.Put(store.RecordKey{Kind: "k"}, store.Any, nil))
			check(t, err)
		}
		got, err := withKey(raw).Format(t.Context())
		if err != nil || got.IsOriginal() != c.original || got.Bare != c.bare || (got.Rewrite != nil) != (c.bare && !c.original) {
			t.Errorf("%+v: got %+v, %v", c, got, err)
		}
	}
}

func TestAHostThatHasNotHeardOfTheFormatAddsNoBareRow(t *testing.T) {
	// No time passes in the bubble, so the late host does not read the format again by itself.
	synctest.Test(t, func(t *testing.T) {
		raw := memstore.New()
		_, err := rows.Store{Store: raw}.Write(t.Context(), rows.DefaultNamespace, rows.Put(store.RecordKey{Kind: "k"}, store.Any, nil))
		check(t, err)
		late, first := withKey(raw), withKey(raw)
		_, err = late.Format(t.Context())
		check(t, err)
		_, err = first.Edit(t.Context(), func(f *envelope.Format) error {
			*f = envelope.Format{Round: 1}
			return nil
		})
		check(t, errors.Join(err, first.StopBareWrites(t.Context(), "n")))
		writeEveryRow(t, late)
		if got, err := reads(t.Context(), first)["event"](); err != nil || !bytes.Equal(got, value) {
			t.Errorf("got %q, %v", got, err)
		}
	})
}

func TestEitherRecordOfTheFormatIsEnough(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, key := range []string{"first", "second"} {
			raw, s := newStore(t, true)
			_, err := rows.Store{Store: raw}.Write(t.Context(), rows.DefaultNamespace, rows.Put(store.RecordKey{Kind: rows.KindFormat, Key: key}, store.Any, []byte("{}")))
			check(t, err)
			time.Sleep(envelope.Lifetime)
			if got, err := s.Format(t.Context()); err != nil || got.Key == 0 {
				t.Errorf("without the %s: got %+v, %v", key, got, err)
			}
		}
	})
}

// stalling calls meanwhile before it commits to the namespace "n".
type stalling struct {
	store.Store
	meanwhile func()
}

func (s stalling) Commit(ctx context.Context, changes []store.Change) ([]store.Result, error) {
	if changes[0].Namespace == "n" {
		s.meanwhile()
	}
	return s.Store.Commit(ctx, changes)
}

func TestACommitThatOutlastsARewriteHasItRepeated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		raw, s := newStore(t, false)
		writeEveryRow(t, withKey(stalling{raw, func() {
			_, err := s.Edit(t.Context(), func(f *envelope.Format) error {
				f.Key = envelope.IDOf(secretKey)
				return nil
			})
			check(t, err)
			time.Sleep(time.Minute)
		}}))
		if got, err := s.Format(t.Context()); err != nil || got.Rewrite == nil {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}
