package storetest

import "github.com/reprise-engine/reprise/plugins/store"

var guardCases = []Case{
	{"WritesNeedTheExpectedVersion", writesNeedTheExpectedVersion},
	{"ChecksNeedTheExpectedVersion", checksNeedTheExpectedVersion},
	{"GuardsSeeRowsAsTheyWere", guardsSeeRowsAsTheyWere},
	{"FenceNeedsTheIncarnation", fenceNeedsTheIncarnation},
	{"PollHoldsOneLiveLease", pollHoldsOneLiveLease},
	{"GuardsNameRowsExactly", guardsNameRowsExactly},
	{"FirstFailedGuardIsReported", firstFailedGuardIsReported},
}

func writesNeedTheExpectedVersion(f *fixture) {
	for _, t := range versionedTables {
		for _, step := range []struct {
			expect, version int64
			want            store.Outcome
			then            []int64
		}{
			{1, 2, t.conflict, nil},
			{1, store.Absent, t.conflict, nil},
			{store.Any, store.Absent, store.Applied, nil},
			{store.Absent, store.Absent, store.Applied, nil},
			{store.Absent, 5, store.Applied, []int64{5}},
			{store.Absent, 6, t.conflict, []int64{5}},
			{4, 6, t.conflict, []int64{5}},
			{6, 7, t.conflict, []int64{5}},
			{5, 3, store.Applied, []int64{3}},
			{store.Any, 8, store.Applied, []int64{8}},
			{3, store.Absent, t.conflict, []int64{8}},
			{store.Absent, store.Absent, t.conflict, []int64{8}},
			{8, store.Absent, store.Applied, nil},
			{store.Any, 9, store.Applied, []int64{9}},
			{store.Any, store.Absent, store.Applied, nil},
		} {
			f.expect(step.want, t.write("k", step.expect, step.version))
			same(f, t.name+"'s version", t.versions(f, "k"), step.then...)
		}
	}
}

func check(expect int64) store.Change {
	return store.Change{Checks: []store.RecordCheck{{RecordKey: store.RecordKey{Kind: "kind", Key: "k"}, Expect: expect}}}
}

func checksNeedTheExpectedVersion(f *fixture) {
	f.apply(check(store.Absent))
	f.expect(store.RecordConflict, check(1))
	other := f.otherHost()
	defer func() { f.ok(other.Close()) }()
	other.apply(records.write("k", store.Absent, 1))
	f.expect(store.RecordConflict, check(store.Absent))
	f.expect(store.RecordConflict, check(2))
	f.apply(check(1))
	same(f, "a checked record's version", records.versions(f, "k"), 1)
	f.commit([]store.Change{records.write("k", 1, 2), check(1), check(2)}, store.Applied, store.RecordConflict, store.Applied)
}

func guardsSeeRowsAsTheyWere(f *fixture) {
	f.apply(workers.write("w", store.Absent, 1))
	c := workers.write("w", 1, 2)
	c.Fence = &store.Fence{Worker: "w", Incarnation: 2}
	f.expect(store.WorkerConflict, c)
	c.Fence = &store.Fence{Worker: "w", Incarnation: 1}
	f.apply(c)

	poll := store.Fence{Worker: "w", Incarnation: 2, PollKey: "p"}
	f.apply(claim("held", poll))
	swap := claim("next", poll)
	swap.Tasks = append(swap.Tasks, tasks.write("held", 1, store.Absent).Tasks...)
	f.expect(store.PollConflict, swap)
}

func guardsNameRowsExactly(f *fixture) {
	poll := store.Fence{Worker: "w", Incarnation: 1, PollKey: "p"}
	f.applyAll([]store.Change{workers.write("w", store.Absent, 1), records.write("k", store.Absent, 1), claim("held", poll)})
	for _, like := range []string{"W", "w ", "w\x00"} {
		f.expect(store.WorkerConflict, store.Change{Fence: &store.Fence{Worker: like, Incarnation: 1}})
	}
	for _, like := range []string{"P", "p ", "p\x00"} {
		f.apply(store.Change{Fence: &store.Fence{Worker: "w", Incarnation: 1, PollKey: like}})
	}
	for _, like := range []string{"K", "k ", "k\x00"} {
		f.apply(store.Change{Checks: []store.RecordCheck{{RecordKey: store.RecordKey{Kind: "kind", Key: like}, Expect: store.Absent}}})
	}
	other := f.in(f.ns + " ")
	other.expect(store.WorkerConflict, claim("held", poll))
	other.applyAll([]store.Change{check(store.Absent), workers.write("w", store.Absent, 1), claim("held", poll)})
}

func fenceNeedsTheIncarnation(f *fixture) {
	fenced := func(incarnation int64) store.Change {
		return store.Change{Fence: &store.Fence{Worker: "w", Incarnation: incarnation}}
	}
	f.expect(store.WorkerConflict, fenced(1))
	f.expect(store.WorkerConflict, fenced(store.Absent))
	f.commit([]store.Change{
		workers.write("w", store.Absent, 1), fenced(1), fenced(2),
		workers.write("w", 1, 1), fenced(1), // a heartbeat
		workers.write("w", 1, 2), fenced(1), fenced(2),
	}, store.Applied, store.Applied, store.WorkerConflict, store.Applied, store.Applied, store.Applied, store.WorkerConflict, store.Applied)
	f.apply(workers.write("w", 2, store.Absent))
	f.expect(store.WorkerConflict, fenced(2))
}

func pollHoldsOneLiveLease(f *fixture) {
	poll := func(worker string, incarnation int64, key string, now int64) store.Fence {
		return store.Fence{Worker: worker, Incarnation: incarnation, PollKey: key, Now: now}
	}
	f.apply(workers.write("w", store.Absent, 1))
	f.apply(workers.write("other", store.Absent, 1))
	f.apply(claim("a", poll("w", 1, "p", 0)))
	f.expect(store.PollConflict, claim("b", poll("w", 1, "p", 99)))

	f.apply(claim("another poll", poll("w", 1, "q", 99)))
	f.apply(claim("another worker", poll("other", 1, "p", 99)))
	f.apply(claim("no poll", poll("w", 1, "", 99)))
	f.apply(claim("no poll again", poll("w", 1, "", 99)))
	f.apply(claim("after the lease", poll("w", 1, "p", 100)))
	f.apply(workers.write("w", 1, 2))

	again := poll("w", 2, "p", 99)
	f.commit([]store.Change{claim("c", again), claim("d", again), tasks.write("c", 1, store.Absent), claim("d", again)},
		store.Applied, store.PollConflict, store.Applied, store.Applied)
}

func firstFailedGuardIsReported(f *fixture) {
	fence := store.Fence{Worker: "w", Incarnation: 1, PollKey: "p"}
	f.apply(workers.write("w", store.Absent, 1))
	f.apply(claim("held", fence))
	f.apply(event("a", 1, "first"))

	c := everyRow("a", "b", 1, nil)
	c.Fence = &fence
	c.Worker.Expect, c.Workflow.Expect, c.Tasks[0].Expect, c.Records[0].Expect = 9, 9, 9, 9
	f.expect(store.WorkerConflict, c)
	c.Runs[0].Type = randomKey(store.MaxKeyBytes + 1)
	f.expect(store.Rejected, c)
	c.Runs = nil
	c.Worker = nil
	f.expect(store.PollConflict, c)
	c.Fence = nil
	f.expect(store.WorkflowConflict, c)
	c.Workflow = nil
	f.expect(store.TaskConflict, c)
	c.Tasks = nil
	f.expect(store.RecordConflict, c)
	c.Records = nil
	f.expect(store.Rejected, c)
}
