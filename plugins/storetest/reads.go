package storetest

import (
	"fmt"
	"strings"

	"github.com/reprise-engine/reprise/plugins/store"
)

var readCases = []Case{
	{"WorkflowsAndWorkersArePaged", workflowsAndWorkersArePaged},
	{"EventsArePaged", eventsArePaged},
	{"MessagesAreFiltered", messagesAreFiltered},
	{"RecordsAreFiltered", recordsAreFiltered},
	{"RecordsAreReadByDueTime", recordsAreReadByDueTime},
}

func workflowsAndWorkersArePaged(f *fixture) {
	for _, id := range []string{"c", "a", "d", "b"} {
		f.commit([]store.Change{workflows.write(id, store.Absent, 1), workers.write(id, store.Absent, 1)}, store.Applied, store.Applied)
	}
	same(f, "workflows", read(f, f.Workflows, store.WorkflowQuery{Namespace: f.ns, AfterID: "a", Limit: 2}),
		store.Workflow{ID: "b", Version: 1}, store.Workflow{ID: "c", Version: 1})
	same(f, "workers", read(f, f.Workers, store.WorkerQuery{Namespace: f.ns, AfterID: "a", Limit: 2}),
		store.Worker{ID: "b", Incarnation: 1}, store.Worker{ID: "c", Incarnation: 1})
}

func eventsArePaged(f *fixture) {
	all := make([]store.Event, store.DefaultLimit+5)
	var c store.Change
	for i := range all {
		all[i] = store.Event{RunID: "run", Seq: int64(i + 1)}
		c.Events = append(c.Events, store.Event{RunID: "run", Seq: int64(len(all) - i)})
	}
	f.apply(c)
	same(f, "with no limit", read(f, f.Events, store.EventQuery{Namespace: f.ns, RunID: "run"}), all[:store.DefaultLimit]...)
	same(f, "with a high limit", read(f, f.Events, store.EventQuery{Namespace: f.ns, RunID: "run", Limit: 2 * len(all)}), all...)
	same(f, "from the middle", read(f, f.Events, store.EventQuery{Namespace: f.ns, RunID: "run", AfterSeq: 8, Limit: 3}), all[8:11]...)

	spaced := []store.Event{{RunID: "spaced", Seq: 3}, {RunID: "spaced", Seq: 9}, {RunID: "spaced", Seq: 41}}
	f.apply(store.Change{Events: spaced})
	same(f, "from within a gap", read(f, f.Events, store.EventQuery{Namespace: f.ns, RunID: "spaced", AfterSeq: 4, Limit: 1}), spaced[1])
}

func messagesAreFiltered(f *fixture) {
	f.apply(store.Change{Messages: []store.Message{
		{WorkflowID: "w", Seq: 10, Stream: "in", State: "pending", Key: "k"},
		{WorkflowID: "w", Seq: 1, Stream: "in", State: "taken"},
		{WorkflowID: "w", Seq: 2, Stream: "in", State: "pending", ExpiresAt: 50},
		{WorkflowID: "w", Seq: 3, Stream: "out", State: "pending", Key: "other", ExpiresAt: 60},
		{WorkflowID: "x", Seq: 4, Stream: "in", State: "pending", Key: "k"},
	}})
	for _, c := range []struct {
		q    store.MessageQuery
		want []int64
	}{
		{store.MessageQuery{}, []int64{1, 2, 3, 10}},
		{store.MessageQuery{AfterSeq: 2}, []int64{3, 10}},
		{store.MessageQuery{Stream: "in", State: "pending"}, []int64{2, 10}},
		{store.MessageQuery{Stream: "in", State: "pending", LiveAt: 49}, []int64{2, 10}},
		{store.MessageQuery{Stream: "in", State: "pending", LiveAt: 50}, []int64{10}},
		{store.MessageQuery{LiveAt: 50}, []int64{1, 3, 10}},
		{store.MessageQuery{Key: "k"}, []int64{10}},
	} {
		what, seq := fmt.Sprintf("%+v", c.q), func(m store.Message) int64 { return m.Seq }
		c.q.Namespace, c.q.WorkflowID = f.ns, "w"
		same(f, what, pluck(read(f, f.Messages, c.q), seq), c.want...)
		c.q.Limit = 1
		same(f, what+", with a limit", pluck(read(f, f.Messages, c.q), seq), c.want[0])
		same(f, what+", counted", []int64{read(f, f.CountMessages, c.q)}, int64(len(c.want)))
	}
}

func (f *fixture) recordKeys(q store.RecordQuery) []string {
	f.Helper()
	q.Namespace = f.ns
	return pluck(read(f, f.Records, q), func(r store.Record) string { return r.Key })
}

func (f *fixture) putRecord(kind, key string, dueAt int64) {
	f.Helper()
	record := store.Record{RecordKey: store.RecordKey{Kind: kind, Key: key}, Version: 1, DueAt: dueAt, Data: []byte("data")}
	f.apply(store.Change{Records: []store.RecordWrite{{Record: record}}})
}

func recordsAreFiltered(f *fixture) {
	for _, key := range strings.Fields("b a\xff\xff a% ab a a\xff \xff\xffz") {
		f.putRecord("2", key, 0)
	}
	f.putRecord("1", "z", 0)
	f.putRecord("3", "A", 0)
	after := func(kind, key string) store.RecordKey { return store.RecordKey{Kind: kind, Key: key} }
	for _, c := range []struct {
		q    store.RecordQuery
		want string
	}{
		{store.RecordQuery{Limit: 3}, "z a a%"},
		{store.RecordQuery{After: after("2", "b")}, "\xff\xffz A"},
		{store.RecordQuery{Kind: "1"}, "z"},
		{store.RecordQuery{Kind: "2", Key: "a"}, "a"},
		{store.RecordQuery{Kind: "2", KeyPrefix: "a"}, "a a% ab a\xff a\xff\xff"},
		{store.RecordQuery{Kind: "2", KeyPrefix: "a%"}, "a%"},
		{store.RecordQuery{Kind: "2", KeyPrefix: "a\xff"}, "a\xff a\xff\xff"},
		{store.RecordQuery{Kind: "2", KeyPrefix: "\xff"}, "\xff\xffz"},
		{store.RecordQuery{Kind: "2", KeyPrefix: "a", After: after("2", "a%"), Limit: 2}, "ab a\xff"},
		{store.RecordQuery{Kind: "2", KeyPrefix: "b", After: after("2", "a")}, "b"},
		{store.RecordQuery{Kind: "3", After: after("2", "b")}, "A"},
		{store.RecordQuery{Kind: "1", After: after("2", "a")}, ""},
	} {
		same(f, fmt.Sprintf("%+v", c.q), f.recordKeys(c.q), strings.Fields(c.want)...)
	}
	same(f, "without data", read(f, f.Records, store.RecordQuery{Namespace: f.ns, Kind: "1", OmitData: true}),
		store.Record{Namespace: f.ns, RecordKey: after("1", "z"), Version: 1})
}

func recordsAreReadByDueTime(f *fixture) {
	kind, other := f.global("kind"), f.in(f.ns+"2")
	f.putRecord(kind, "a", 20)
	f.putRecord(kind, "late", 21)
	f.putRecord(kind, "never", 0)
	f.putRecord(f.global("other"), "c", 1)
	other.putRecord(kind, "b", 10)
	same(f, "due records", f.recordKeys(store.RecordQuery{Kind: kind, DueBy: 20}), "b", "a")
	same(f, "the first due record", read(f, f.Records, store.RecordQuery{Kind: kind, DueBy: 20, Limit: 1, OmitData: true}),
		store.Record{Namespace: other.ns, RecordKey: store.RecordKey{Kind: kind, Key: "b"}, Version: 1, DueAt: 10})
}
