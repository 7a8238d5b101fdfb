package simulation

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/limits"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/host/internal/verify"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
)

// key names a row, or a workflow, in a namespace.
type key struct{ namespace, a, b string }

// watch is what has been committed, for the checks that hold in every workload.
type watch struct {
	// written has all the events and messages of each workflow.
	written map[key][]byte
	// scheduled has the keys of activities, and granted the tasks that each worker has been leased.
	scheduled map[string]bool
	granted   map[key]bool
	// holders has the poll that each task is leased to.
	holders map[key]string
	logged  map[string]bool
	// slots is the limit that a workload has set on an activity, or zero.
	slots int64
}

func newWatch() watch {
	return watch{written: map[key][]byte{}, scheduled: map[string]bool{}, granted: map[key]bool{}, holders: map[key]string{}, logged: map[string]bool{}}
}

func (w *world) hasCommitted(namespace, workflowID, text string) bool {
	return bytes.Contains(w.written[key{namespace, workflowID, ""}], []byte(text))
}

const backlogged = "task goes to a backlog"

func (w *world) checkCommit(c *store.Change, result store.Result) {
	if result.Outcome == store.Rejected {
		w.failf("the store rejected a change, as %s: %s", result.Reason, shownChange{c})
	}
	if result.Outcome != store.Applied {
		return
	}
	w.counts["commits"]++
	if len(c.Events)+len(c.Runs)+len(c.Messages) > 0 {
		w.checkTurn(c)
	}
	for _, t := range c.Tasks {
		w.checkLease(c, t)
		if strings.HasPrefix(t.Queue, rows.BacklogPrefix) {
			w.counts[backlogged]++
		}
		if strings.HasPrefix(t.Lane, "gate/") && w.slots > 0 {
			if held, _ := w.store.CountTasks(w.ctx, store.TaskQuery{Namespace: c.Namespace, Lane: t.Lane}); held > w.slots {
				w.failf("%d attempts have been let in, and the limit is %d", held, w.slots)
			}
		}
	}
}

const ranAhead = "activities that ran ahead"

// checkTurn holds a change to one workflow ID.
func (w *world) checkTurn(c *store.Change) {
	if c.Workflow == nil {
		w.failf("a change writes a workflow's rows without its version: %s", shownChange{c})
		return
	}
	at := key{c.Namespace, c.Workflow.ID, ""}
	add := func(workflowID string, data []byte) {
		if w.written[at] = append(w.written[at], data...); workflowID != at.a {
			w.failf("a change to %q writes a row of %q", at.a, workflowID)
		}
	}
	for _, run := range c.Runs {
		add(run.WorkflowID, nil)
	}
	for _, m := range c.Messages {
		add(m.WorkflowID, m.Data)
	}
	scheduledNow := map[int64]bool{}
	for _, row := range c.Events {
		run, _ := rows.Store{Store: w.store}.RunRow(w.ctx, c.Namespace, row.RunID) // It never fails.
		add(run.WorkflowID, row.Data)
		e, err := history.Decode(row.RunID, row.Seq, row.Data)
		if w.counts[string(e.Type)]++; err != nil {
			w.failf("an event cannot be read: %v", err)
		} else if e.Type == history.ActivityScheduled {
			w.scheduled[fmt.Sprint(e.RunID, "-", e.Step)], scheduledNow[e.Step] = true, true
		} else if e.Type == history.ActivityCompleted && scheduledNow[e.Step] {
			w.counts[ranAhead]++
		}
	}
}

// checkLease holds a new lease to a worker that has not been replaced, and to a poll that has no other.
func (w *world) checkLease(c *store.Change, t store.TaskWrite) {
	at := key{c.Namespace, t.RunID, t.ID}
	holder := fmt.Sprint(t.Worker, t.Incarnation, t.PollKey)
	isNew := t.Worker != "" && w.holders[at] != holder
	if w.holders[at] = holder; !isNew {
		return
	}
	w.granted[key{t.Worker, t.RunID, t.ID}] = true
	worker, _ := rows.First(w.store.Workers(w.ctx, store.WorkerQuery{Namespace: c.Namespace, ID: t.Worker}))
	if worker.Incarnation != t.Incarnation {
		w.failf("task %s of run %s was leased to %s, which had been replaced", t.ID, t.RunID, t.Worker)
	}
	leases, _ := w.store.Tasks(w.ctx, store.TaskQuery{Namespace: c.Namespace, Worker: t.Worker, PollKey: t.PollKey})
	isEarlier := func(other store.Task) bool {
		inChange := slices.ContainsFunc(c.Tasks, func(write store.TaskWrite) bool { return write.TaskKey == other.TaskKey })
		return !inChange && other.Incarnation == t.Incarnation && other.DueAt > c.Fence.Now
	}
	if c.Fence != nil && slices.ContainsFunc(leases, isEarlier) {
		w.failf("one claim of %s holds the tasks of two changes", t.Worker)
	}
}

// checkLog holds activities, and the lines that workloads log, to what has been committed.
func (w *world) checkLog(line string, attrs map[string]string) {
	if activityKey, began := strings.CutPrefix(line, "began "); began && !w.scheduled[activityKey] {
		w.failf("activity %s began before it was committed", activityKey)
	}
	if !strings.HasPrefix(line, "<") {
		return
	}
	if w.logged[line] || !w.hasCommitted(attrs["namespace"], attrs["workflow_id"], line) {
		w.failf("%s was logged twice, or before it was committed", line)
	}
	w.logged[line] = true
}

const verifiedMeanwhile = "verified while hosts write"

// verifyMeanwhile looks at the store while runs are open: at one instant, or
// slowly while hosts write, which must not look like a flaw.
func (w *world) verifyMeanwhile() {
	n := &node{world: w, name: "verifier", alive: w.ctx}
	for i := 0; i < 4 && w.sleep(randomly(0, 3*time.Second)); i++ {
		if oneIn(2) {
			w.verifyNow(false)
		} else if w.verify(storeLink{n}, false) == nil {
			w.counts[verifiedMeanwhile]++
		}
	}
}

func (w *world) verifyNow(replay bool) {
	if err := w.verify(w.store, replay); err != nil {
		w.failf("verify the store: %v", err)
	}
}

func (w *world) verify(s store.Store, replay bool) error {
	v := verify.Verifier{Store: rows.Store{Store: s}, Catalog: w.newCatalog(s, &limits.Limits{})}
	for _, namespace := range []string{catalog.DefaultNamespace, fleeting} {
		if _, err := v.Check(w.ctx, namespace, replay, func(f verify.Flaw) { w.failf("the store has a flaw: %+v", f) }); err != nil {
			return err
		}
	}
	return nil
}

// checkTheEnd waits for every run to end and every task to go, and then replays all.
func (w *world) checkTheEnd() {
	for w.unfinished() != "" && w.sleep(2*time.Second) {
		w.jumpClocks(time.Minute)
	}
	w.verifyNow(true)
}

func (w *world) unfinished() (list string) {
	runs, tasks := w.store.Unfinished(rows.OpenStatuses)
	for _, run := range runs {
		list += fmt.Sprintf("\n\t%q is %s, as run %s", run.WorkflowID, run.Status, run.ID)
	}
	for _, t := range tasks {
		list += fmt.Sprintf("\n\ttask %s of run %s is in %s: %s", t.ID, t.RunID, t.Queue, t.Data)
	}
	return list
}

type shownChange struct{ *store.Change }

func (c shownChange) String() (text string) {
	if c.Workflow != nil {
		text = fmt.Sprintf("%q", c.Workflow.ID)
	}
	for _, row := range c.Events {
		e, _ := history.Decode(row.RunID, row.Seq, row.Data) // checkTurn reports an error.
		text += fmt.Sprintf(" %d:%s/%d", e.Seq, e.Type, e.Step)
	}
	for _, t := range c.Tasks {
		if text += fmt.Sprintf(" [%s %s", t.RunID[max(0, len(t.RunID)-4):], t.ID); t.Delete {
			text += " removed]"
		} else {
			text += fmt.Sprintf(" in %.12s %s]", t.Queue, t.Worker)
		}
	}
	for _, r := range c.Records {
		text += " " + r.Kind
	}
	if c.Worker != nil {
		text += " " + c.Worker.ID
	}
	return text
}
