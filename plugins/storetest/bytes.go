package storetest

import (
	"bytes"
	"crypto/rand"
	"math"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/plugins/store"
)

var byteCases = []Case{
	{"KeysAreExactBytes", keysAreExactBytes},
	{"NumbersKeepAllTheirBits", numbersKeepAllTheirBits},
	{"LongestKeysAreAccepted", longestKeysAreAccepted},
	{"LongerKeysAreRejected", longerKeysAreRejected},
	{"LargePayloadsArePaged", largePayloadsArePaged},
}

// awkwardKeys are ones that some database folds together, cuts short, or takes
// for SQL, a pattern or a number.
var awkwardKeys = []string{
	"a", "A", "a ", "a\x00", "a\x00b", "\x00", "\xff", "\xfe", "\xff\xff", "\xc3\x28", "\u00e9", "e\u0301", "\ufffd",
	"'", `"`, `\`, `\\`, "?", "$1", "%", "_", "1", "01", "1.0", "10", "9",
}

func keysAreExactBytes(f *fixture) {
	for _, key := range awkwardKeys {
		f.apply(everyRow(key, key, 1, []byte(key)))
	}
	for _, key := range awkwardKeys {
		f.holds(everyRow(key, key, 1, []byte(key)), true)
	}
	sorted := slices.Sorted(slices.Values(awkwardKeys))
	same(f, "workflows", pluck(read(f, f.Workflows, store.WorkflowQuery{Namespace: f.ns}), func(w store.Workflow) string { return w.ID }), sorted...)
	same(f, "runs", f.runIDs(store.RunQuery{OldestFirst: true}), sorted...)
	same(f, "tasks", f.taskIDs(store.TaskQuery{}), sorted...)
	same(f, "records", f.recordKeys(store.RecordQuery{}), sorted...)

	odd, c := f.in(f.ns+"\x00\xff"), everyRow("a", "a", 2, nil)
	odd.apply(c)
	odd.holds(c, true)
}

func numbersKeepAllTheirBits(f *fixture) {
	c := everyRow("a", "b", math.MaxInt64, nil)
	c.Tasks[0].Position = math.MinInt64
	f.apply(c)
	f.holds(c, true)
	f.expect(store.WorkflowConflict, workflows.write("b", math.MaxInt64-1, 1))
}

// randomKey returns bytes that an index cannot compress.
func randomKey(n int) string {
	b := make([]byte, n)
	_, _ = rand.Read(b)
	return string(b)
}

func longestKeysAreAccepted(f *fixture) {
	f = f.in(randomKey(store.MaxShortKeyBytes))
	short, long := randomKey(store.MaxShortKeyBytes-1), randomKey(store.MaxKeyBytes-1)
	a, b := everyRow(short+"a", long+"a", 1, nil), everyRow(short+"b", long+"b", 1, nil)
	f.commit([]store.Change{a, b}, store.Applied, store.Applied)
	f.holds(a, true)
	f.holds(b, true)
}

func longerKeysAreRejected(f *fixture) {
	c := everyRow("a", "b", 1, nil)
	run, task, message, record := &c.Runs[0], &c.Tasks[0], &c.Messages[0], &c.Records[0]
	for limit, keys := range map[int][]*string{
		store.MaxShortKeyBytes: {
			&f.ns, &run.ID, &run.Status, &run.Module, &c.Events[0].RunID, &message.State, &record.Kind,
			&task.RunID, &task.ID, &task.Queue, &task.Lane, &task.PollKey,
		},
		store.MaxKeyBytes: {
			&c.Workflow.ID, &run.WorkflowID, &run.Type, &run.Attributes[0].Name, &run.Attributes[0].Value,
			&message.WorkflowID, &message.Stream, &message.Key, &task.Worker, &record.Key, &c.Worker.ID,
		},
	} {
		for _, key := range keys {
			was := *key
			*key = strings.Repeat("k", limit+1)
			f.expect(store.Rejected, c)
			*key = was
		}
	}
	f.holds(c, false)
}

func largePayloadsArePaged(f *fixture) {
	const count = 4
	data := []byte(randomKey(5 << 20))
	var c store.Change
	for seq := range int64(count) {
		c.Events = append(c.Events, store.Event{RunID: "run", Seq: seq + 1, Data: data})
	}
	f.apply(c)

	q := store.EventQuery{Namespace: f.ns, RunID: "run"}
	for size := store.PageBytes; size >= store.PageBytes; {
		size = 0
		for _, e := range read(f, f.Events, q) {
			if e.Seq != q.AfterSeq+1 || !bytes.Equal(e.Data, data) {
				f.Fatalf("after event %d came event %d, with %d bytes, which is not what was written", q.AfterSeq, e.Seq, len(e.Data))
			}
			q.AfterSeq, size = e.Seq, size+len(e.Data)
		}
	}
	if q.AfterSeq != count {
		f.Errorf("a short page ended at event %d of %d", q.AfterSeq, count)
	}

	module := store.Record{RecordKey: store.RecordKey{Kind: "module", Key: "k"}, Version: 1, Data: bytes.Repeat(data, 2)}
	f.apply(store.Change{Records: []store.RecordWrite{{Record: module}}})
	if got := read(f, f.Records, store.RecordQuery{Namespace: f.ns}); len(got) != 1 || !bytes.Equal(got[0].Data, module.Data) {
		f.Errorf("a record larger than a page did not come back whole")
	}
}
