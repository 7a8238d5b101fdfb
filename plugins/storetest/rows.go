package storetest

import "github.com/reprise-engine/reprise/plugins/store"

// A versioned table lets one case try a guard on every kind of row that has
// one. In write, a version of store.Absent deletes the row.
type versioned struct {
	name     string
	conflict store.Outcome
	write    func(key string, expect, version int64) store.Change
	versions func(f *fixture, key string) []int64
}

var (
	workflows = versioned{
		"workflow", store.WorkflowConflict,
		func(key string, expect, version int64) store.Change {
			return store.Change{Workflow: &store.WorkflowWrite{Workflow: store.Workflow{ID: key, Version: version}, Expect: expect, Delete: version == store.Absent}}
		},
		func(f *fixture, key string) []int64 {
			return pluck(read(f, f.Workflows, store.WorkflowQuery{Namespace: f.ns, ID: key}), func(w store.Workflow) int64 { return w.Version })
		},
	}
	tasks = versioned{
		"task", store.TaskConflict,
		func(key string, expect, version int64) store.Change {
			task := store.Task{TaskKey: store.TaskKey{RunID: "run", ID: key}, Version: version}
			return store.Change{Tasks: []store.TaskWrite{{Task: task, Expect: expect, Delete: version == store.Absent}}}
		},
		func(f *fixture, key string) []int64 {
			return pluck(read(f, f.Tasks, store.TaskQuery{Namespace: f.ns, RunID: "run", ID: key}), func(t store.Task) int64 { return t.Version })
		},
	}
	records = versioned{
		"record", store.RecordConflict,
		func(key string, expect, version int64) store.Change {
			record := store.Record{RecordKey: store.RecordKey{Kind: "kind", Key: key}, Version: version}
			return store.Change{Records: []store.RecordWrite{{Record: record, Expect: expect, Delete: version == store.Absent}}}
		},
		func(f *fixture, key string) []int64 {
			return pluck(read(f, f.Records, store.RecordQuery{Namespace: f.ns, Kind: "kind", Key: key}), func(r store.Record) int64 { return r.Version })
		},
	}
	workers = versioned{
		"worker", store.WorkerConflict,
		func(key string, expect, version int64) store.Change {
			return store.Change{Worker: &store.WorkerWrite{Worker: store.Worker{ID: key, Incarnation: version}, Expect: expect, Delete: version == store.Absent}}
		},
		func(f *fixture, key string) []int64 {
			return pluck(read(f, f.Workers, store.WorkerQuery{Namespace: f.ns, ID: key}), func(w store.Worker) int64 { return w.Incarnation })
		},
	}
	versionedTables = []versioned{workflows, tasks, records, workers}
)

// everyRow returns a change that puts one row in every table, whatever is
// there, with every field set from the arguments.
func everyRow(short, long string, n int64, data []byte) store.Change {
	return store.Change{
		Workflow: &store.WorkflowWrite{Workflow: store.Workflow{ID: long, Version: n, Data: data}, Expect: store.Any},
		Runs: []store.Run{{
			ID: short, WorkflowID: long, Type: long, Status: short, Module: short,
			Attributes: []store.Attribute{{Name: long, Value: long}}, Data: data,
		}},
		Events:   []store.Event{{RunID: short, Seq: n, Data: data}},
		Messages: []store.Message{{WorkflowID: long, Seq: n, Stream: long, State: short, Key: long, ExpiresAt: n, Data: data}},
		Tasks: []store.TaskWrite{{Expect: store.Any, Task: store.Task{
			TaskKey: store.TaskKey{RunID: short, ID: short}, Version: n, Queue: short, DueAt: n,
			Lane: short, Position: n, Worker: long, Incarnation: n, PollKey: short, Data: data,
		}}},
		Records: []store.RecordWrite{{Expect: store.Any, Record: store.Record{
			RecordKey: store.RecordKey{Kind: short, Key: long}, Version: n, DueAt: n, Data: data,
		}}},
		Worker: &store.WorkerWrite{Worker: store.Worker{ID: long, Incarnation: n, Data: data}, Expect: store.Any},
	}
}

// holds requires reads by the keys of c, a change from everyRow, to give
// exactly its rows. With present false, it requires them to give none.
func (f *fixture) holds(c store.Change, present bool) {
	f.Helper()
	short, long, n := c.Runs[0].ID, c.Workflow.ID, 0
	if present {
		n = 1
	}
	task, record := c.Tasks[0].Task, c.Records[0].Record
	task.Namespace, record.Namespace = f.ns, f.ns
	attribute := []store.AttributeRange{{Name: long, Min: long, Max: long}}

	same(f, "workflows", read(f, f.Workflows, store.WorkflowQuery{Namespace: f.ns, ID: long}), []store.Workflow{c.Workflow.Workflow}[:n]...)
	same(f, "runs", read(f, f.Runs, store.RunQuery{Namespace: f.ns, ID: short}), c.Runs[:n]...)
	same(f, "runs by attribute", read(f, f.Runs, store.RunQuery{Namespace: f.ns, Attributes: attribute}), c.Runs[:n]...)
	same(f, "events", read(f, f.Events, store.EventQuery{Namespace: f.ns, RunID: short}), c.Events[:n]...)
	same(f, "messages", read(f, f.Messages, store.MessageQuery{Namespace: f.ns, WorkflowID: long, Key: long}), c.Messages[:n]...)
	same(f, "tasks", read(f, f.Tasks, store.TaskQuery{Namespace: f.ns, RunID: short, ID: short}), []store.Task{task}[:n]...)
	same(f, "tasks by lane", read(f, f.Tasks, store.TaskQuery{Namespace: f.ns, Lane: short}), []store.Task{task}[:n]...)
	same(f, "tasks by worker", read(f, f.Tasks, store.TaskQuery{Namespace: f.ns, Worker: long}), []store.Task{task}[:n]...)
	same(f, "records", read(f, f.Records, store.RecordQuery{Namespace: f.ns, Kind: short, Key: long}), []store.Record{record}[:n]...)
	same(f, "workers", read(f, f.Workers, store.WorkerQuery{Namespace: f.ns, ID: long}), []store.Worker{c.Worker.Worker}[:n]...)
}

// putTasks returns a change that makes the tasks, at version 1.
func putTasks(all ...store.Task) store.Change {
	return store.Change{Tasks: pluck(all, func(t store.Task) store.TaskWrite {
		t.Version = 1
		return store.TaskWrite{Task: t}
	})}
}

func taskKey(runID, id string) store.TaskKey { return store.TaskKey{RunID: runID, ID: id} }

// claim returns a change that leases a new task to a poll until time 100.
func claim(task string, fence store.Fence) store.Change {
	c := putTasks(store.Task{TaskKey: taskKey("run", task), DueAt: 100, Worker: fence.Worker, Incarnation: fence.Incarnation, PollKey: fence.PollKey})
	c.Fence = &fence
	return c
}

func event(runID string, seq int64, data string) store.Change {
	return store.Change{Events: []store.Event{{RunID: runID, Seq: seq, Data: []byte(data)}}}
}

func (f *fixture) eventData(runID string) []string {
	f.Helper()
	return pluck(read(f, f.Events, store.EventQuery{Namespace: f.ns, RunID: runID}), func(e store.Event) string { return string(e.Data) })
}
