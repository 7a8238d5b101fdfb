package storetest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/plugins/store"
)

var taskCases = []Case{
	{"QueuesAreReadByDueTime", queuesAreReadByDueTime},
	{"LanesAreReadByPosition", lanesAreReadByPosition},
	{"LeasesAreReadByWorker", leasesAreReadByWorker},
	{"TasksAreReadByKey", tasksAreReadByKey},
}

func (f *fixture) taskIDs(q store.TaskQuery) []string {
	f.Helper()
	q.Namespace = f.ns
	return pluck(read(f, f.Tasks, q), func(t store.Task) string { return t.ID })
}

// findsTasks requires a query to give the tasks whose IDs are in want, its
// first alone with a limit of one, and their number as its count.
func (f *fixture) findsTasks(q store.TaskQuery, want string) {
	f.Helper()
	what, ids := fmt.Sprintf("%+v", q), strings.Fields(want)
	got := f.taskIDs(q)
	q.Namespace, q.Limit = f.ns, 1
	first := f.taskIDs(q)
	if q.Worker != "" { // in any order
		slices.Sort(got)
		same(f, what+", rows with a limit", []int{len(first)}, min(1, len(ids)))
	} else {
		same(f, what+", with a limit", first, ids[:min(1, len(ids))]...)
	}
	same(f, what, got, ids...)
	same(f, what+", counted", []int64{read(f, f.CountTasks, q)}, int64(len(ids)))
}

func queuesAreReadByDueTime(f *fixture) {
	q1, q2, other := f.global("1"), f.global("2"), f.in(f.ns+"2")
	f.apply(putTasks(
		store.Task{TaskKey: taskKey("r", "a"), Queue: q1, DueAt: 30},
		store.Task{TaskKey: taskKey("r", "b"), Queue: q2, DueAt: 20},
		store.Task{TaskKey: taskKey("r", "c"), Queue: q1},
		store.Task{TaskKey: taskKey("r", "d"), Queue: f.global("3"), DueAt: 1},
	))
	other.apply(putTasks(store.Task{TaskKey: taskKey("r", "e"), Queue: q2, DueAt: 10}))

	f.findsTasks(store.TaskQuery{Queues: []string{q1}}, "c a")
	f.findsTasks(store.TaskQuery{Queues: []string{q2, q1}}, "c e b a")
	f.findsTasks(store.TaskQuery{Queues: []string{q1, q2}, DueBy: 20}, "c e b")
	f.findsTasks(store.TaskQuery{Queues: []string{q2}, DueBy: 9}, "")
	same(f, "namespaces", pluck(read(f, f.Tasks, store.TaskQuery{Queues: []string{q2}}), func(t store.Task) string { return t.Namespace }), other.ns, f.ns)
}

func lanesAreReadByPosition(f *fixture) {
	c := putTasks(
		store.Task{TaskKey: taskKey("r", "a"), Lane: "lane", Position: 10},
		store.Task{TaskKey: taskKey("s", "b"), Lane: "lane", Position: 9, DueAt: 5},
		store.Task{TaskKey: taskKey("r", "c"), Lane: "other", Position: 1},
		store.Task{TaskKey: taskKey("r", "d")},
	)
	f.apply(c)
	f.in(f.ns + "2").apply(c)
	f.findsTasks(store.TaskQuery{Lane: "lane"}, "b a")
}

func leasesAreReadByWorker(f *fixture) {
	c := putTasks(
		store.Task{TaskKey: taskKey("run", "a"), Worker: "w", PollKey: "q"},
		store.Task{TaskKey: taskKey("run", "b"), Worker: "w", PollKey: "p"},
		store.Task{TaskKey: taskKey("run", "c"), Worker: "w"},
		store.Task{TaskKey: taskKey("run", "d"), Worker: "other", PollKey: "p"},
	)
	f.apply(c)
	f.in(f.ns + "2").apply(c)
	f.findsTasks(store.TaskQuery{Worker: "w"}, "a b c")
	f.findsTasks(store.TaskQuery{Worker: "w", PollKey: "p"}, "b")
	f.apply(tasks.write("a", 1, 2))
	f.findsTasks(store.TaskQuery{Worker: "w"}, "b c")
}

func tasksAreReadByKey(f *fixture) {
	f.apply(putTasks(
		store.Task{TaskKey: taskKey("2", "b")}, store.Task{TaskKey: taskKey("1", "d")},
		store.Task{TaskKey: taskKey("2", "a")}, store.Task{TaskKey: taskKey("1", "c")},
	))
	f.findsTasks(store.TaskQuery{}, "c d a b")
	f.findsTasks(store.TaskQuery{RunID: "2"}, "a b")
	f.findsTasks(store.TaskQuery{RunID: "2", ID: "b"}, "b")
	f.findsTasks(store.TaskQuery{RunID: "1", ID: "b"}, "")
	f.findsTasks(store.TaskQuery{After: taskKey("1", "c")}, "d a b")
	f.findsTasks(store.TaskQuery{RunID: "1", After: taskKey("1", "c")}, "d")
	f.findsTasks(store.TaskQuery{RunID: "2", After: taskKey("1", "c")}, "a b")
	f.findsTasks(store.TaskQuery{RunID: "1", After: taskKey("2", "a")}, "")
}
