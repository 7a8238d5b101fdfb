package storetest

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/reprise-engine/reprise/plugins/store"
)

var filterCases = []Case{
	{"FiltersAreExactBytes", filtersAreExactBytes},
	{"EmptyOwnersStillFilter", emptyOwnersStillFilter},
	{"PagesResumeAfterExactBytes", pagesResumeAfterExactBytes},
	{"EveryReadHasTheDefaultLimit", everyReadHasTheDefaultLimit},
	{"EveryRowHoldsALargePayload", everyRowHoldsALargePayload},
	{"FirstWayToReadTasksSetsTheOrder", firstWayToReadTasksSetsTheOrder},
}

// filtersAreExactBytes tries the fields that are not a row's key.
func filtersAreExactBytes(f *fixture) {
	var c store.Change
	for i, key := range awkwardKeys {
		id := fmt.Sprint(i)
		c.Runs = append(c.Runs, store.Run{ID: id, WorkflowID: key, Type: key, Status: key, Module: key, Attributes: attributes("n", key)})
		c.Messages = append(c.Messages,
			store.Message{WorkflowID: "w", Seq: int64(2*i + 1), Stream: key, State: "s", Key: key},
			store.Message{WorkflowID: "w", Seq: int64(2*i + 2), Stream: "s", State: key})
		c.Tasks = append(c.Tasks, putTasks(store.Task{TaskKey: taskKey("run", id), Queue: f.global(key), Worker: "w", PollKey: key}).Tasks...)
	}
	f.apply(c)
	for i, key := range awkwardKeys {
		id := fmt.Sprint(i)
		for _, q := range []store.RunQuery{{WorkflowID: key}, {Type: key}, {Statuses: []string{key}}, {Module: key}, {Attributes: ranges("n", key, key)}} {
			same(f, fmt.Sprintf("%#v", q), f.runIDs(q), id)
		}
		for q, want := range map[store.MessageQuery]store.Message{
			{Stream: key, State: "s"}: c.Messages[2*i], {Key: key}: c.Messages[2*i], {Stream: "s", State: key}: c.Messages[2*i+1],
		} {
			q.Namespace, q.WorkflowID = f.ns, "w"
			same(f, fmt.Sprintf("%#v", q), read(f, f.Messages, q), want)
		}
		same(f, fmt.Sprintf("the queue %q", key), f.taskIDs(store.TaskQuery{Queues: []string{f.global(key)}}), id)
		same(f, fmt.Sprintf("the poll %q", key), f.taskIDs(store.TaskQuery{Worker: "w", PollKey: key}), id)
	}
}

func emptyOwnersStillFilter(f *fixture) {
	c := everyRow("a", "b", 1, nil)
	f.apply(c)
	f.in("").holds(c, false)
	same(f, "events of no run", f.eventData(""))
	same(f, "messages of no workflow", read(f, f.Messages, store.MessageQuery{Namespace: f.ns}))
}

func pagesResumeAfterExactBytes(f *fixture) {
	sorted := slices.Sorted(slices.Values(awkwardKeys))
	f.applyAll(pluck(awkwardKeys, func(key string) store.Change { return everyRow(key, key, 1, nil) }))
	for i, next := range sorted[1:] {
		key := sorted[i]
		after := fmt.Sprintf(" after %q", key)
		same(f, "workflows"+after, read(f, f.Workflows, store.WorkflowQuery{Namespace: f.ns, AfterID: key, Limit: 1}), store.Workflow{ID: next, Version: 1})
		same(f, "workers"+after, read(f, f.Workers, store.WorkerQuery{Namespace: f.ns, AfterID: key, Limit: 1}), store.Worker{ID: next, Incarnation: 1})
		same(f, "runs"+after, f.runIDs(store.RunQuery{AfterID: key, OldestFirst: true, Limit: 1}), next)
		same(f, fmt.Sprintf("runs before %q", next), f.runIDs(store.RunQuery{BeforeID: next, Limit: 1}), key)
		same(f, "tasks"+after, f.taskIDs(store.TaskQuery{After: taskKey(key, key), Limit: 1}), next)
		same(f, "records"+after, f.recordKeys(store.RecordQuery{After: store.RecordKey{Kind: key, Key: key}, Limit: 1}), next)
	}
}

func everyReadHasTheDefaultLimit(f *fixture) {
	const rows = store.DefaultLimit + 1
	changes := make([]store.Change, rows)
	for i := range changes {
		c := everyRow(fmt.Sprint(i), fmt.Sprint(i), int64(i+1), nil)
		c.Messages[0].WorkflowID, c.Tasks[0].Queue = "w", f.global("queue")
		changes[i] = c
	}
	f.applyAll(changes)
	queue := []string{f.global("queue")}
	for limit, want := range map[int]int{0: store.DefaultLimit, 2 * rows: rows} {
		for what, got := range map[string]int{
			"workflows":    len(read(f, f.Workflows, store.WorkflowQuery{Namespace: f.ns, Limit: limit})),
			"runs":         len(f.runIDs(store.RunQuery{Limit: limit})),
			"tasks":        len(f.taskIDs(store.TaskQuery{Limit: limit})),
			"queued tasks": len(f.taskIDs(store.TaskQuery{Queues: queue, Limit: limit})),
			"messages":     len(read(f, f.Messages, store.MessageQuery{Namespace: f.ns, WorkflowID: "w", Limit: limit})),
			"workers":      len(read(f, f.Workers, store.WorkerQuery{Namespace: f.ns, Limit: limit})),
			"records":      len(f.recordKeys(store.RecordQuery{Limit: limit})),
		} {
			same(f, fmt.Sprintf("%s with a limit of %d", what, limit), []int{got}, want)
		}
	}
	same(f, "counts of tasks and messages", []int64{
		read(f, f.CountTasks, store.TaskQuery{Queues: queue}), read(f, f.CountMessages, store.MessageQuery{Namespace: f.ns, WorkflowID: "w"}),
	}, rows, rows)
}

func everyRowHoldsALargePayload(f *fixture) {
	data := []byte(randomKey(1<<20) + " \x00")
	f.apply(everyRow("a", "b", 1, data))
	for what, got := range map[string][][]byte{
		"workflow": pluck(read(f, f.Workflows, store.WorkflowQuery{Namespace: f.ns}), func(r store.Workflow) []byte { return r.Data }),
		"run":      pluck(read(f, f.Runs, store.RunQuery{Namespace: f.ns}), func(r store.Run) []byte { return r.Data }),
		"task":     pluck(read(f, f.Tasks, store.TaskQuery{Namespace: f.ns}), func(r store.Task) []byte { return r.Data }),
		"message":  pluck(read(f, f.Messages, store.MessageQuery{Namespace: f.ns, WorkflowID: "b"}), func(r store.Message) []byte { return r.Data }),
		"worker":   pluck(read(f, f.Workers, store.WorkerQuery{Namespace: f.ns}), func(r store.Worker) []byte { return r.Data }),
	} {
		if len(got) != 1 || !bytes.Equal(got[0], data) {
			f.Errorf("a %s of %d bytes did not come back as it was written", what, len(data))
		}
	}
}

func firstWayToReadTasksSetsTheOrder(f *fixture) {
	queue := f.global("queue")
	task := func(id string, dueAt, position int64) store.Task {
		return store.Task{TaskKey: taskKey("run", id), Queue: queue, DueAt: dueAt, Lane: "lane", Position: position, Worker: "w"}
	}
	f.apply(putTasks(task("a", 3, 1), task("b", 1, 256), task("c", 2, -1)))
	same(f, "by queue", f.taskIDs(store.TaskQuery{Queues: []string{queue}, Lane: "lane", Worker: "w", RunID: "run"}), "b", "c", "a")
	same(f, "by lane", f.taskIDs(store.TaskQuery{Lane: "lane", Worker: "w", RunID: "run"}), "c", "a", "b")
}
