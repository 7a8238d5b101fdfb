package storetest

import (
	"github.com/reprise-engine/reprise/plugins/store"
)

var commitCases = []Case{
	{"EveryFieldIsReadBack", everyFieldIsReadBack},
	{"MissingRowsAreNoError", missingRowsAreNoError},
	{"NamespacesAreApart", namespacesAreApart},
	{"PutsReplaceWholeRows", putsReplaceWholeRows},
	{"FailedChangeWritesNothing", failedChangeWritesNothing},
	{"FailedChangeDeletesNothing", failedChangeDeletesNothing},
	{"FailedChangeSparesItsNeighbours", failedChangeSparesItsNeighbours},
	{"RepeatIsAlreadyApplied", repeatIsAlreadyApplied},
	{"EveryByteOfAnIDCounts", everyByteOfAnIDCounts},
	{"FailedChangeCanBeSentAgain", failedChangeCanBeSentAgain},
	{"EventsNeverChange", eventsNeverChange},
	{"ChangesInOneCallRunInOrder", changesInOneCallRunInOrder},
	{"DeletesRemoveOnlyWhatTheyName", deletesRemoveOnlyWhatTheyName},
	{"ClosedStoreFailsEveryCall", closedStoreFailsEveryCall},
	{"ChangesOutliveTheConnection", changesOutliveTheConnection},
}

func everyFieldIsReadBack(f *fixture) {
	// No two fields of a row are alike, so that none can stand in for another.
	c := everyRow("short", "long", 1, []byte("data"))
	run, task, message := &c.Runs[0], &c.Tasks[0], &c.Messages[0]
	run.WorkflowID, run.Type, run.Status, run.Module = "workflow", "type", "status", "module"
	task.Version, task.DueAt, task.Position, task.Incarnation = 2, 3, 4, 5
	task.Queue, task.PollKey, task.Namespace = f.global("queue"), "poll", "ignored"
	message.Seq, message.ExpiresAt, message.Stream, message.State = 6, 7, "stream", "state"
	c.Records[0].DueAt, c.Records[0].Namespace = 8, "ignored"
	f.apply(c)
	f.holds(c, true)
}

func missingRowsAreNoError(f *fixture) {
	f.ok(f.Ping(f.ctx))
	f.commit(nil)
	f.holds(everyRow("a", "b", 1, nil), false)
	f.apply(store.Change{DeleteRuns: []string{"a"}, DeleteMessages: []store.MessageKey{{WorkflowID: "b", Seq: 1}}})
}

func namespacesAreApart(f *fixture) {
	other := f.in(f.ns + " ")
	mine, theirs := everyRow("a", "b", 1, []byte("mine")), everyRow("a", "b", 1, []byte("theirs"))
	f.apply(mine)
	other.holds(mine, false)
	for _, table := range versionedTables {
		f.commit([]store.Change{f.stamp(table.write("k", store.Absent, 1)), other.stamp(table.write("k", store.Absent, 2))}, store.Applied, store.Applied)
	}
	other.apply(theirs)
	other.holds(theirs, true)
	other.apply(store.Change{DeleteRuns: []string{"a"}, DeleteMessages: []store.MessageKey{{WorkflowID: "b", Seq: 1}}})
	f.holds(mine, true)
}

func putsReplaceWholeRows(f *fixture) {
	f.apply(everyRow("a", "b", 1, []byte("old")))
	run, message := store.Run{ID: "a"}, store.Message{WorkflowID: "b", Seq: 1}
	task := store.Task{Namespace: f.ns, TaskKey: taskKey("a", "a"), Version: 2}
	record := store.Record{Namespace: f.ns, RecordKey: store.RecordKey{Kind: "a", Key: "b"}, Version: 2}
	workflow, worker := store.Workflow{ID: "b", Version: 2}, store.Worker{ID: "b", Incarnation: 1}
	f.apply(store.Change{
		Runs: []store.Run{run}, Messages: []store.Message{message},
		Tasks: []store.TaskWrite{{Task: task, Expect: 1}}, Records: []store.RecordWrite{{Record: record, Expect: 1}},
		Workflow: &store.WorkflowWrite{Workflow: workflow, Expect: 1}, Worker: &store.WorkerWrite{Worker: worker, Expect: 1},
	})
	same(f, "runs", read(f, f.Runs, store.RunQuery{Namespace: f.ns}), run)
	same(f, "messages", read(f, f.Messages, store.MessageQuery{Namespace: f.ns, WorkflowID: "b"}), message)
	same(f, "tasks", read(f, f.Tasks, store.TaskQuery{Namespace: f.ns}), task)
	same(f, "records", read(f, f.Records, store.RecordQuery{Namespace: f.ns}), record)
	same(f, "workflows", read(f, f.Workflows, store.WorkflowQuery{Namespace: f.ns}), workflow)
	same(f, "workers", read(f, f.Workers, store.WorkerQuery{Namespace: f.ns}), worker)
	same(f, "runs by an old attribute", f.runIDs(store.RunQuery{Attributes: []store.AttributeRange{{Name: "b", Min: "b", Max: "b"}}}))
}

func failedChangeWritesNothing(f *fixture) {
	f.apply(event("other", 1, "first"))
	for _, spoil := range []struct {
		want store.Outcome
		do   func(*store.Change)
	}{
		{store.WorkerConflict, func(c *store.Change) { c.Worker.Expect = 9 }},
		{store.WorkflowConflict, func(c *store.Change) { c.Workflow.Expect = 9 }},
		{store.TaskConflict, func(c *store.Change) { c.Tasks[0].Expect = 9 }},
		{store.RecordConflict, func(c *store.Change) { c.Records[0].Expect = 9 }},
		{store.WorkerConflict, func(c *store.Change) { c.Fence = &store.Fence{Worker: "none", Incarnation: 1} }},
		{store.TaskConflict, func(c *store.Change) { c.Tasks = append(c.Tasks, tasks.write("last", 9, 10).Tasks...) }},
		{store.RecordConflict, func(c *store.Change) { c.Records = append(c.Records, records.write("last", 9, 10).Records...) }},
		{store.RecordConflict, func(c *store.Change) {
			c.Checks = []store.RecordCheck{{RecordKey: store.RecordKey{Kind: "kind", Key: "absent"}}, check(9).Checks[0]}
		}},
		{store.Rejected, func(c *store.Change) { c.Events = append(c.Events, store.Event{RunID: "other", Seq: 1}) }},
	} {
		c := everyRow("a", "b", 1, nil)
		spoil.do(&c)
		f.expect(spoil.want, c)
		f.holds(c, false)
	}
}

func failedChangeDeletesNothing(f *fixture) {
	kept := everyRow("a", "b", 1, nil)
	f.applyAll([]store.Change{kept, event("other", 1, "first")})
	c := everyRow("a", "b", 1, nil)
	c.Workflow.Delete, c.Worker.Delete, c.Tasks[0].Delete, c.Records[0].Delete = true, true, true, true
	c.Runs, c.Messages, c.Events = nil, nil, event("other", 1, "again").Events
	c.DeleteRuns, c.DeleteMessages = []string{"a"}, []store.MessageKey{{WorkflowID: "b", Seq: 1}}
	f.expect(store.Rejected, c)
	c.Events, c.Checks = nil, check(9).Checks
	f.expect(store.RecordConflict, c)
	f.holds(kept, true)
	c.Checks = nil
	f.apply(c)
	f.holds(kept, false)
}

func everyByteOfAnIDCounts(f *fixture) {
	first := f.stamp(store.Change{})
	f.apply(first)
	// The leading bytes are left alone, because IDs must grow with time.
	for i := 7; i < len(first.ID); i++ {
		c := first
		c.ID[i] ^= 'a' ^ 'A'
		f.apply(c)
	}
}

func failedChangeSparesItsNeighbours(f *fixture) {
	f.apply(event("run", 1, "1"))
	// This one passes its guard and is then rejected, so the version that it
	// would have written must not count for the changes after it.
	rejected := workflows.write("w", store.Absent, 1)
	rejected.Events = event("run", 1, "again").Events
	f.commit([]store.Change{
		event("run", 2, "2"), rejected, workflows.write("w", 1, 2), event("run", 3, "3"),
		workflows.write("w", store.Absent, 3), event("run", 3, "again"), event("run", 4, "4"),
	}, store.Applied, store.Rejected, store.WorkflowConflict, store.Applied, store.Applied, store.Rejected, store.Applied)
	same(f, "events", f.eventData("run"), "1", "2", "3", "4")
	same(f, "version", workflows.versions(f, "w"), 3)
}

func repeatIsAlreadyApplied(f *fixture) {
	c := f.stamp(workflows.write("w", store.Absent, 1))
	f.commit([]store.Change{c, c}, store.Applied, store.AlreadyApplied)
	f.expect(store.AlreadyApplied, c)

	// Now its guard would hold again, and many changes have come between.
	f.apply(workflows.write("w", 1, store.Absent))
	for range 3 {
		f.applyAll(make([]store.Change, 1000))
	}
	f.expect(store.AlreadyApplied, c)
	same(f, "version", workflows.versions(f, "w"))
}

func failedChangeCanBeSentAgain(f *fixture) {
	c := f.stamp(workflows.write("w", 1, 2))
	f.expect(store.WorkflowConflict, c)
	f.expect(store.WorkflowConflict, c)
	f.apply(workflows.write("w", store.Absent, 1))
	f.apply(c)
}

func eventsNeverChange(f *fixture) {
	f.apply(event("run", 1, "first"))
	f.expect(store.Rejected, event("run", 1, "first"))
	f.expect(store.Rejected, event("run", 1, "second"))
	same(f, "events", f.eventData("run"), "first")
}

func changesInOneCallRunInOrder(f *fixture) {
	const ok = store.Applied
	for _, t := range versionedTables {
		f.commit([]store.Change{
			t.write("k", store.Absent, 1), t.write("k", store.Absent, 2), t.write("k", 1, 3), t.write("k", 1, 4),
			t.write("k", 3, store.Absent), t.write("k", store.Absent, 5), t.write("k", store.Any, 6), t.write("k", 6, 7),
			t.write("gone", store.Any, 1), t.write("gone", store.Any, store.Absent),
		}, ok, t.conflict, ok, t.conflict, ok, ok, ok, ok, ok, ok)
		same(f, t.name, t.versions(f, "k"), 7)
		same(f, "deleted "+t.name, t.versions(f, "gone"))
	}

	run := func(value string) store.Change {
		return store.Change{Runs: []store.Run{{ID: "run", Attributes: []store.Attribute{{Name: "n", Value: value}}}}}
	}
	deleteRun := store.Change{DeleteRuns: []string{"run"}}
	f.commit([]store.Change{event("run", 1, "old"), deleteRun, event("run", 1, "new"), run("a"), run("b")}, ok, ok, ok, ok, ok)
	same(f, "events", f.eventData("run"), "new")
	same(f, "runs by the replaced value", f.runIDs(store.RunQuery{Attributes: []store.AttributeRange{{Name: "n", Min: "a", Max: "a"}}}))
	same(f, "runs by the last value", f.runIDs(store.RunQuery{Attributes: []store.AttributeRange{{Name: "n", Min: "b", Max: "b"}}}), "run")
	f.commit([]store.Change{run("c"), deleteRun}, ok, ok)
	same(f, "runs", f.runIDs(store.RunQuery{}))

	f.commit([]store.Change{
		{Messages: []store.Message{{WorkflowID: "w", Seq: 1}, {WorkflowID: "w", Seq: 2}}},
		{DeleteMessages: []store.MessageKey{{WorkflowID: "w", Seq: 1}}},
	}, ok, ok)
	same(f, "messages", read(f, f.Messages, store.MessageQuery{Namespace: f.ns, WorkflowID: "w"}), store.Message{WorkflowID: "w", Seq: 2})
}

func deletesRemoveOnlyWhatTheyName(f *fixture) {
	doomed, spared := everyRow("a", "b", 1, nil), everyRow("a2", "b2", 1, nil)
	f.commit([]store.Change{doomed, spared}, store.Applied, store.Applied)
	messages := store.MessageQuery{Namespace: f.ns, WorkflowID: "b"}

	f.apply(workflows.write("b", 1, store.Absent))
	same(f, "runs of a deleted workflow", f.runIDs(store.RunQuery{WorkflowID: "b"}), "a")
	same(f, "messages of a deleted workflow", read(f, f.Messages, messages), doomed.Messages...)

	f.apply(store.Change{DeleteRuns: []string{"a"}, DeleteMessages: []store.MessageKey{{WorkflowID: "b", Seq: 1}}})
	same(f, "runs", f.runIDs(store.RunQuery{}), "a2")
	same(f, "events of a deleted run", f.eventData("a"))
	same(f, "messages", read(f, f.Messages, messages))
	same(f, "tasks of a deleted run", f.taskIDs(store.TaskQuery{RunID: "a"}), "a")

	f.apply(store.Change{Runs: []store.Run{{ID: "a"}}})
	same(f, "runs by a deleted attribute", f.runIDs(store.RunQuery{Attributes: []store.AttributeRange{{Name: "b", Min: "b", Max: "b"}}}))
	f.holds(spared, true)
}

func closedStoreFailsEveryCall(f *fixture) {
	closed := f.otherHost()
	f.ok(closed.Close())
	c := f.stamp(everyRow("a", "b", 1, nil))
	for call, err := range map[string]error{
		"Commit":        errorOf(closed.Commit(f.ctx, []store.Change{c})),
		"Workflows":     errorOf(closed.Workflows(f.ctx, store.WorkflowQuery{Namespace: f.ns})),
		"Runs":          errorOf(closed.Runs(f.ctx, store.RunQuery{Namespace: f.ns})),
		"Events":        errorOf(closed.Events(f.ctx, store.EventQuery{Namespace: f.ns, RunID: "a"})),
		"Tasks":         errorOf(closed.Tasks(f.ctx, store.TaskQuery{Namespace: f.ns})),
		"Messages":      errorOf(closed.Messages(f.ctx, store.MessageQuery{Namespace: f.ns, WorkflowID: "b"})),
		"Workers":       errorOf(closed.Workers(f.ctx, store.WorkerQuery{Namespace: f.ns})),
		"Records":       errorOf(closed.Records(f.ctx, store.RecordQuery{Namespace: f.ns})),
		"CountTasks":    errorOf(closed.CountTasks(f.ctx, store.TaskQuery{Namespace: f.ns})),
		"CountMessages": errorOf(closed.CountMessages(f.ctx, store.MessageQuery{Namespace: f.ns, WorkflowID: "b"})),
	} {
		if err == nil {
			f.Errorf("a closed store answered %s", call)
		}
	}
	f.holds(c, false)
}

func errorOf[Answer any](_ Answer, err error) error { return err }

func changesOutliveTheConnection(f *fixture) {
	c := f.stamp(everyRow("a", "b", 1, []byte("data")))
	first := f.otherHost()
	first.apply(c)
	f.holds(c, true)
	f.ok(first.Close())
	if first.Ping(f.ctx) == nil {
		f.Errorf("a closed store answered Ping")
	}

	second := f.otherHost()
	defer func() { f.ok(second.Close()) }()
	second.holds(c, true)
	second.expect(store.AlreadyApplied, c)
}
