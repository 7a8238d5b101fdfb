package servertest

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/reprise-engine/reprise/plugins/store"
)

// A ledger makes random changes, and knows what a store must hold once they are acknowledged.
// Each workflow has a row in most tables. The rows grow and shrink, and the task comes and goes.
type ledger struct {
	random *rand.Rand
	noise  *rand.ChaCha8
	// turns has the data of each workflow's changes, in order.
	turns [][][]byte
}

func newLedger(seed uint64) *ledger {
	return &ledger{random: rand.New(rand.NewPCG(seed, 0)), noise: rand.NewChaCha8([32]byte{})}
}

func ledgerID(workflow int) string { return fmt.Sprintf("w%06d", workflow) }

// start adds n workflows with small rows.
func (l *ledger) start(n int) (changes []store.Change) {
	for range n {
		l.turns = append(l.turns, nil)
		changes = append(changes, l.turn(len(l.turns)-1, 200))
	}
	return changes
}

// step rewrites a few workflows and starts one.
func (l *ledger) step() (changes []store.Change) {
	for range 1 + l.random.IntN(4) {
		sizes := []int{10, 1000, 3000, 3000, 6000, 20000}
		changes = append(changes, l.turn(l.random.IntN(len(l.turns)), sizes[l.random.IntN(len(sizes))]))
	}
	return append(changes, l.start(1)...)
}

func (l *ledger) turn(workflow, size int) store.Change {
	data := make([]byte, size)
	_, _ = l.noise.Read(data) // It never fails.
	l.turns[workflow] = append(l.turns[workflow], data)
	id, version := ledgerID(workflow), int64(len(l.turns[workflow]))
	c := turn(id, version-1)
	c.Workflow.Data, c.Events[0].Data = data, data[:10]
	c.Runs = []store.Run{{ID: id, WorkflowID: id, Status: fmt.Sprint(version), Data: data}}
	c.Records = []store.RecordWrite{{
		Record: store.Record{RecordKey: store.RecordKey{Kind: "k", Key: id}, Version: version, Data: data}, Expect: version - 1,
	}}
	task := store.Task{TaskKey: store.TaskKey{RunID: id, ID: "t"}, Version: version, Queue: "q", DueAt: version, Data: data}
	c.Tasks = []store.TaskWrite{{Task: task, Expect: store.Any, Delete: !hasTask(version)}}
	c.Messages = []store.Message{{WorkflowID: "inbox", Seq: int64(workflow) + 1, Stream: "s", State: "new", Data: data}}
	return c
}

func hasTask(version int64) bool { return version%3 != 0 }

// check reads every row back. Each table fits in one page.
func (l *ledger) check(t *testing.T, s store.Store) {
	t.Helper()
	expect := func(what string, got, want [][]byte) {
		t.Helper()
		if !slices.EqualFunc(got, want, bytes.Equal) {
			t.Fatalf("the %s are not what was acknowledged: got %d rows, want %d", what, len(got), len(want))
		}
	}
	var latest, tasks [][]byte
	for workflow, turns := range l.turns {
		id, last := ledgerID(workflow), turns[len(turns)-1]
		latest = append(latest, last)
		if hasTask(int64(len(turns))) {
			tasks = append(tasks, last)
		}
		var events [][]byte
		for _, data := range turns {
			events = append(events, data[:10])
		}
		expect("events of "+id, readData(t, s.Events, store.EventQuery{RunID: id}), events)
	}
	expect("workflows", readData(t, s.Workflows, store.WorkflowQuery{}), latest)
	expect("runs", readData(t, s.Runs, store.RunQuery{OldestFirst: true}), latest)
	expect("records", readData(t, s.Records, store.RecordQuery{}), latest)
	expect("messages", readData(t, s.Messages, store.MessageQuery{WorkflowID: "inbox"}), latest)
	expect("tasks", readData(t, s.Tasks, store.TaskQuery{}), tasks)
}
