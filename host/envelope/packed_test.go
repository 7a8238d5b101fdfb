package envelope_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/reprise-engine/reprise/host/internal/memstore"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// numbered returns events of the run "r", each of which is its Seq and then the padding.
func numbered(first, last int64, padding []byte) (events []store.Event) {
	for seq := first; seq <= last; seq++ {
		events = append(events, store.Event{RunID: "r", Seq: seq, Data: append(fmt.Append(nil, seq), padding...)})
	}
	return events
}

func writeEvents(t *testing.T, s store.Store, events ...store.Event) []store.Event {
	t.Helper()
	_, err := rows.Store{Store: s}.ApplyOne(t.Context(), store.Change{Namespace: "n", Events: events})
	check(t, err)
	return events
}

func readEvents(t *testing.T, s store.Store, afterSeq int64, limit int) []store.Event {
	t.Helper()
	events, err := s.Events(t.Context(), store.EventQuery{Namespace: "n", RunID: "r", AfterSeq: afterSeq, Limit: limit})
	check(t, err)
	return events
}

func seqsOf(events []store.Event) (seqs []int64) {
	for _, e := range events {
		seqs = append(seqs, e.Seq)
	}
	return seqs
}

func TestEveryPageOfPackedEventsIsAsIfEachHadARow(t *testing.T) {
	eitherWay(t, func(t *testing.T, encrypted bool) {
		_, s := newStore(t, encrypted)
		padding := bytes.Repeat([]byte("x"), 50)
		// The first have a row each, as those of an earlier release do.
		all := writeEvents(t, s, numbered(1, 40, padding)...)
		for _, count := range []int64{1, 2, 70, 1, 3} {
			last := all[len(all)-1].Seq
			all = append(all, writeEvents(t, s.Packed(), numbered(last+1, last+count, padding)...)...)
		}
		for after := range all {
			for _, limit := range []int{1, 2, 33, 60, 1000} {
				if got, want := readEvents(t, s.Packed(), int64(after), limit), all[after:min(after+limit, len(all))]; !reflect.DeepEqual(got, want) {
					t.Fatalf("%d after %d: got %v, want %v", limit, after, seqsOf(got), seqsOf(want))
				}
			}
		}
	})
}

func TestAPackIsBoundedAndHoldsOneStretchOfOneRun(t *testing.T) {
	for name, c := range map[string]struct {
		events []store.Event
		rows   []int64
	}{
		"many":        {numbered(1, 70, nil), []int64{32, 64, 70}},
		"large":       {numbered(1, 3, make([]byte, 100<<10)), []int64{2, 3}},
		"too large":   {numbered(1, 2, make([]byte, 300<<10)), []int64{1, 2}},
		"a gap":       {slices.Concat(numbered(1, 2, nil), numbered(4, 5, nil)), []int64{2, 5}},
		"another run": {append(numbered(1, 2, nil), store.Event{RunID: "next", Seq: 3}), []int64{2}},
	} {
		raw, s := newStore(t, false)
		writeEvents(t, s.Packed(), c.events...)
		if got := seqsOf(readEvents(t, raw, 0, 0)); !slices.Equal(got, c.rows) {
			t.Errorf("%s: the rows are %v, want %v", name, got, c.rows)
		}
	}
}

func TestAPayloadThatIsHandedOnIsStoredOnceUnlessItIsSealed(t *testing.T) {
	eitherWay(t, func(t *testing.T, encrypted bool) {
		raw, s := newStore(t, encrypted)
		payload := make([]byte, 1000)
		_, _ = rand.Read(payload)
		writeEvents(t, s.Packed(), numbered(1, 4, payload)...)
		if copies := len(readEvents(t, raw, 0, 0)[0].Data) / len(payload); copies != map[bool]int{false: 1, true: 4}[encrypted] {
			t.Errorf("it is stored %d times", copies)
		}
	})
}

func TestAStoreThatOlderHostsMayBeUsingGetsNoPack(t *testing.T) {
	raw := memstore.New()
	_, err := rows.Store{Store: raw}.Write(t.Context(), rows.DefaultNamespace, rows.Put(store.RecordKey{Kind: "k"}, store.Any, nil))
	check(t, err)
	want := writeEvents(t, withKey(raw).Packed(), numbered(1, 3, nil)...)
	if got := readEvents(t, raw, 0, 0); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestADamagedPackTakesItsOwnEventsAndNoOthers(t *testing.T) {
	raw, s := newStore(t, false)
	writeEvents(t, s.Packed(), numbered(1, 2, nil)...)
	writeEvents(t, raw, store.Event{RunID: "r", Seq: 5, Data: []byte("damage")})
	writeEvents(t, s.Packed(), numbered(6, 7, nil)...)
	for after, want := range map[int64][]int64{0: {3, 4, 5}, 3: {4, 5}, 5: nil} {
		events := readEvents(t, s.Packed(), after, 0)
		if len(events) != int(7-after) {
			t.Errorf("after %d: got %v", after, seqsOf(events))
		}
		if damaged := seqsOf(slices.DeleteFunc(events, func(e store.Event) bool { return rows.CheckEvent(e) == nil })); !slices.Equal(damaged, want) {
			t.Errorf("after %d: %v are damaged, want %v", after, damaged, want)
		}
	}
}

// counting counts the reads of events, and their rows.
type counting struct {
	store.Store
	reads, rows int
}

func (c *counting) Events(ctx context.Context, q store.EventQuery) ([]store.Event, error) {
	page, err := c.Store.Events(ctx, q)
	c.reads, c.rows = c.reads+1, c.rows+len(page)
	return page, err
}

func TestAPageOfPackedEventsReadsLittleThatItDoesNotNeed(t *testing.T) {
	for _, perPack := range []int64{1, 2, 32} {
		raw, s := newStore(t, false)
		for last := int64(0); last < 5000; last += perPack {
			writeEvents(t, s.Packed(), numbered(last+1, last+perPack, nil)...)
		}
		c := &counting{Store: raw}
		if readEvents(t, withKey(c).Packed(), 0, 2000); c.reads > 2 || c.rows > 1+int(2000/perPack) {
			t.Errorf("with packs of %d: %d reads of %d rows", perPack, c.reads, c.rows)
		}
	}
}

func TestAPageOfPackedEventsIsBoundedByWhatTheyUnpackTo(t *testing.T) {
	_, s := newStore(t, false)
	writeEvents(t, s.Packed(), numbered(1, 20, make([]byte, 1<<20))...)
	if got := len(readEvents(t, s.Packed(), 0, 0)); got != store.PageBytes>>20 {
		t.Errorf("got %d events", got)
	}
}

// The bytes are those of the first release that had packs.
var storedPacks = []string{
	"\xb0\x0caaaaaaaaaaaa\x01b",
	"\xb1\x0f\x04\x0ca\x1d\x01\x04\x01b",
}

func TestStoredPacksStayReadable(t *testing.T) {
	for _, stored := range storedPacks {
		_, s := newStore(t, false)
		writeEvents(t, s, store.Event{RunID: "r", Seq: 2, Data: []byte(stored)})
		want := []store.Event{{RunID: "r", Seq: 1, Data: []byte("aaaaaaaaaaaa")}, {RunID: "r", Seq: 2, Data: []byte("b")}}
		if got := readEvents(t, s.Packed(), 0, 0); !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %v", stored, got)
		}
	}
}

func FuzzPacks(f *testing.F) {
	for _, seed := range append(storedPacks, "", "\xb0", "\xb0\x05a", "\xb1\xff\xff\xff\xff\x07") {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_, s := newStore(t, false)
		want := writeEvents(t, s.Packed(), store.Event{RunID: "r", Seq: 1, Data: data}, store.Event{RunID: "r", Seq: 2, Data: data})
		want = append(want, writeEvents(t, s.Packed(), store.Event{RunID: "r", Seq: 3, Data: data})...)
		if !slices.EqualFunc(readEvents(t, s.Packed(), 0, 0), want, func(a, b store.Event) bool { return bytes.Equal(a.Data, b.Data) }) {
			t.Error("the events do not come back")
		}
		// Taken for a pack, it is refused or ends at its own Seq.
		writeEvents(t, s, store.Event{RunID: "r", Seq: 100, Data: data})
		events, err := s.Packed().Events(t.Context(), store.EventQuery{Namespace: "n", RunID: "r", AfterSeq: 3})
		if err == nil && (len(events) == 0 || len(events) > 32 || events[len(events)-1].Seq != 100) {
			t.Errorf("got %v", seqsOf(events))
		}
	})
}
