package servertest

import (
	"bytes"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/plugins/store"
)

func TestLargeChangeIsSplitAndReadInPages(t *testing.T) {
	each(t, func(t *testing.T, url string) {
		data := bytes.Repeat([]byte("\x00'\\?\xff"), 13<<20/5)
		var c store.Change
		for seq := range int64(6) {
			c.Events = append(c.Events, store.Event{RunID: "run", Seq: seq + 1, Data: data})
		}
		commit(t, open(t, url), store.Applied, stamp(c))

		p := newProxy(t, url)
		s := open(t, p.url)
		events, err := s.Events(t.Context(), store.EventQuery{RunID: "run"})
		if err != nil || len(events) != 1 || !bytes.Equal(events[0].Data, data) {
			t.Fatalf("read %d events and error %v, want the first", len(events), err)
		}
		must(t, s.Ping(t.Context()))
		size := int64(len(data))
		if isPostgres(url) {
			size *= 2 // it sends hexadecimal
		}
		if got := p.received.Load(); got > 4*size {
			t.Errorf("the server sent %d of 6 rows for a page of one", got/size)
		}
	})
}

func TestRowBeyondThePacketLimitIsRejected(t *testing.T) {
	url := testdb.NewDatabase(t, testdb.MySQLNoBackslashEscapes)
	s, limit := open(t, url), number(t, raw(t, url), "SELECT @@max_allowed_packet")
	event := func(seq int64, size int) store.Change {
		return stamp(store.Change{Events: []store.Event{{RunID: "run", Seq: seq, Data: make([]byte, size)}}})
	}
	results, err := s.Commit(t.Context(), []store.Change{event(1, limit), event(2, limit-2048)})
	must(t, err)
	if r := results[0]; r.Outcome != store.Rejected || !strings.Contains(r.Reason, "max_allowed_packet") || !results[1].OK() {
		t.Errorf("got %+v", results)
	}
}
