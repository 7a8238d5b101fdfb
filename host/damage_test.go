package host_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/sdk/client"
)

// savedScripts wait in each way that a run can, and their results show all that they have been given.
var savedScripts = map[string]struct{ script, result string }{
	"pay":      {"work 1000; wait go; work paid", "1000 on paid"},
	"mail":     {"wait go; receive in; receive in", "on first second"},
	"tagged":   {"tag tier=gold; wait go", "on"},
	"napping":  {"nap 1h; note woke", "woke"},
	"retrying": {"work a fails=1 pause=1h", "a"},
	"long":     {"repeat 6 { work x }; wait go", "x x x x x x on"},
	"done":     {"work b", "b"},
}

func oftenSnapshot(c *host.Config) { c.Limits.SnapshotEvents = 8 }

// savedRow is a change that writes one row as it was stored, with the workflow that it belongs to, if any.
type savedRow struct {
	store.Change
	owner string
}

func saveRuns(t *testing.T) []savedRow {
	s := newStage(t, oftenSnapshot)
	for _, id := range slices.Sorted(maps.Keys(savedScripts)) {
		s.run(id, savedScripts[id].script)
	}
	s.post(s.Workflow("mail"), "in", "first", "second")
	s.result(s.Workflow("done"))
	s.untilTrace(s.Workflow("pay"), "1000")
	s.untilTrace(s.Workflow("long"), "x x x x x x")
	s.until("there is a snapshot", func() bool { return len(s.records(rows.KindSnapshot)) > 0 })
	s.until("the attempt has failed", func() bool { return strings.Contains(s.eventTypes(s.Workflow("retrying")), "Retry") })
	s.check(s.SetSecret(s.ctx, "token", []byte("sesame")))
	_, err := s.CreateSchedule(s.ctx, "s", client.ScheduleSettings{
		Spec: &client.ScheduleSpec{Intervals: []client.Interval{{Every: "8760h"}}}, Action: &client.ScheduleAction{Type: "script"},
	})
	s.check(err)
	s.stop()
	return s.savedRows()
}

func (c *cluster) savedRows() (saved []savedRow) {
	const ns = "default"
	add := func(owner string, change store.Change) error { //nolint:unparam // It is what each visit returns.
		change.Namespace = ns
		saved = append(saved, savedRow{change, owner})
		return nil
	}
	owners := map[string]string{}
	c.check(errors.Join(
		store.Each(c.ctx, c.store.Workflows, store.WorkflowQuery{Namespace: ns}, func(w store.Workflow) error {
			owners[rows.Address{Namespace: ns, WorkflowID: w.ID}.Key()] = w.ID
			return errors.Join(add(w.ID, store.Change{Workflow: &store.WorkflowWrite{Workflow: w}}),
				store.Each(c.ctx, c.store.Messages, store.MessageQuery{Namespace: ns, WorkflowID: w.ID}, func(m store.Message) error {
					return add(w.ID, store.Change{Messages: []store.Message{m}})
				}))
		}),
		store.Each(c.ctx, c.store.Runs, store.RunQuery{Namespace: ns}, func(r store.Run) error {
			owners[r.ID] = r.WorkflowID
			return errors.Join(add(r.WorkflowID, store.Change{Runs: []store.Run{r}}),
				store.Each(c.ctx, c.store.Events, store.EventQuery{Namespace: ns, RunID: r.ID}, func(e store.Event) error {
					return add(r.WorkflowID, store.Change{Events: []store.Event{e}})
				}))
		}),
		store.Each(c.ctx, c.store.Tasks, store.TaskQuery{Namespace: ns}, func(t store.Task) error {
			t.Namespace = ""
			return add(owners[t.RunID], store.Change{Tasks: []store.TaskWrite{{Task: t}}})
		}),
		store.Each(c.ctx, c.store.Records, store.RecordQuery{Namespace: ns}, func(r store.Record) error {
			r.Namespace = ""
			keyBytes := len(rows.Address{}.Key())
			return add(owners[r.Key[:min(keyBytes, len(r.Key))]], store.Change{Records: []store.RecordWrite{{Record: r}}})
		})))
	return saved
}

// withBitFlipped returns a copy of the row with one bit changed, half of the time in its data, and names that place.
func (r savedRow) withBitFlipped(random *rand.Rand) (_ savedRow, place string, inData bool) {
	var row any
	switch {
	case r.Workflow != nil:
		r.Workflow = new(*r.Workflow)
		row = &r.Workflow.Workflow
	case r.Runs != nil:
		r.Runs = slices.Clone(r.Runs)
		row = &r.Runs[0]
	case r.Events != nil:
		r.Events = slices.Clone(r.Events)
		row = &r.Events[0]
	case r.Messages != nil:
		r.Messages = slices.Clone(r.Messages)
		row = &r.Messages[0]
	case r.Tasks != nil:
		r.Tasks = slices.Clone(r.Tasks)
		row = &r.Tasks[0].Task
	default:
		r.Records = slices.Clone(r.Records)
		row = &r.Records[0].Record
	}
	value := reflect.ValueOf(row).Elem()
	columns := slices.DeleteFunc(reflect.VisibleFields(value.Type()), func(f reflect.StructField) bool {
		return f.Type.Kind() != reflect.Int64 && (f.Type.Kind() != reflect.String || value.FieldByIndex(f.Index).Len() == 0)
	})
	name := "Data"
	if inData = random.IntN(2) == 0; !inData {
		name = columns[random.IntN(len(columns))].Name
	}
	place = fmt.Sprintf("%s of %.120v", name, fmt.Sprintf("%#v", row))
	if column := value.FieldByName(name); column.CanInt() {
		// No store takes a negative version.
		column.SetInt(column.Int() ^ 1<<random.IntN(63))
	} else {
		bytes := slices.Clone(column.Convert(reflect.TypeFor[[]byte]()).Bytes())
		bytes[random.IntN(len(bytes))] ^= 1 << random.IntN(8)
		column.Set(reflect.ValueOf(bytes).Convert(column.Type()))
	}
	return r, place, inData
}

// restore reports false if two rows have one key.
func (c *cluster) restore(saved []savedRow) bool {
	changes := make([]store.Change, len(saved))
	for i, row := range saved {
		changes[i] = row.Change
	}
	results, err := rows.Store{Store: c.store}.Apply(c.ctx, changes...)
	c.check(err)
	return !slices.ContainsFunc(results, func(r store.Result) bool { return !r.OK() }) && len(c.savedRows()) >= len(saved)-1
}

func TestOneChangedBitHarmsOnlyItsOwnRun(t *testing.T) {
	saved := saveRuns(t)
	for seed := range uint64(sized(40, 600)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random, damaged := rand.New(rand.NewPCG(seed, 0)), slices.Clone(saved)
			i := random.IntN(len(saved))
			victim, place, inData := saved[i].withBitFlipped(random)
			t.Log("the bit is in", place)
			damaged[i] = victim
			c := newCluster(t)
			if !c.restore(damaged) || c.overwrote(damaged, i) {
				return
			}
			_, flaws, err := verify(c.ctx, c.store, host.VerifyOptions{NoReplay: true})
			c.check(err)
			if !strings.Contains(flaws, "is damaged") && !strings.Contains(flaws, "is missing") && !strings.Contains(flaws, "as pending") {
				t.Fatalf("verify names no row:\n%s", flaws)
			}
			n := c.startHost(oftenSnapshot)
			if victim.owner == "" {
				// Runs wait for a row that they share until it is written again.
				n.deploy(guestModule, client.DeployOptions{AllowHTTP: []string{"127.0.0.1"}})
			}
			n.finishSavedRuns(victim.owner)
			if victim.owner != "" {
				n.checkAndDelete(victim.owner, inData)
			}
		})
	}
}

// overwrote reports whether a changed key has made a message take another's place, which no database would allow.
func (c *cluster) overwrote(saved []savedRow, i int) bool {
	return saved[i].Messages != nil && slices.ContainsFunc(slices.Delete(slices.Clone(saved), i, i+1), func(other savedRow) bool {
		return other.Messages != nil && other.Messages[0].Seq == saved[i].Messages[0].Seq
	})
}

func (n *node) finishSavedRuns(damagedID string) {
	for id, saved := range savedScripts {
		if strings.Contains(saved.script, "wait go") {
			if err := n.Workflow(id).Signal(n.ctx, "go", "on"); id != damagedID {
				n.check(err)
			}
		}
	}
	n.clock.skip(2 * time.Hour)
	for id, saved := range savedScripts {
		if id != damagedID {
			n.equal("the result of "+id, resultOf[string](n, n.Workflow(id)), saved.result)
		}
	}
	for _, err := range n.List(n.ctx, client.Filter{}) {
		n.check(err)
	}
}

// checkAndDelete wants the right result or none. A row whose key has changed may only leave its run waiting.
func (n *node) checkAndDelete(id string, mustNotice bool) {
	w := n.Workflow(id)
	n.until("the run has ended or is found damaged", func() bool {
		d, err := w.Describe(n.ctx)
		if mustNotice {
			n.check(err)
		}
		if err == nil && d.Status == client.StatusCompleted && d.Damage == "" {
			n.equal("the result", string(d.Output), fmt.Sprintf("%q", savedScripts[id].result))
			return true
		}
		return !mustNotice || d.Damage != ""
	})
	if err := w.Terminate(n.ctx, "damaged"); err != nil {
		if refusal, _ := errors.AsType[*client.Error](err); refusal == nil || refusal.Status >= 500 {
			n.t.Fatalf("terminate: %v", err)
		}
	}
	_, err := w.Delete(n.ctx)
	n.check(err)
	_, err = w.Describe(n.ctx)
	n.refused(err, "instance_not_found")
}

// damage changes the last byte of each row that a workflow has in one table. The host must be stopped.
func (c *cluster) damage(id string, inTable func(store.Change) *[]byte) {
	for _, row := range c.savedRows() {
		if data := inTable(row.Change); row.owner == id && data != nil {
			*data = slices.Clone(*data)
			(*data)[len(*data)-1] ^= 1
			_, err := rows.Store{Store: c.store}.ApplyOne(context.Background(), row.Change)
			c.check(err)
		}
	}
}

func runRow(c store.Change) *[]byte {
	if c.Runs == nil {
		return nil
	}
	return &c.Runs[0].Data
}

func TestADamagedRunIsListedAndStopsNoRetention(t *testing.T) {
	s := newStage(t)
	for _, id := range []string{"a", "b", "c"} {
		s.result(s.run(id, "note x"))
	}
	open := s.run("open", "wait go")
	s.damage("b", runRow)
	s.damage("open", runRow)
	s.restart()
	listed := func() (runs []string) {
		for run, err := range s.List(s.ctx, client.Filter{}) {
			s.check(err)
			runs = append(runs, fmt.Sprint(run.WorkflowID, " ", run.Damage != ""))
		}
		return runs
	}
	s.equal("the list", listed(), []string{"open true", "c false", "b true", "a false"})

	s.signal(s.Workflow("open"), "go", "on")
	failure := s.failureOf(s.Workflow("open"))
	s.contains(failure.Error(), "blocked", open.RunID, "is damaged")
	_, err := s.Workflow("open").Delete(s.ctx)
	s.refused(err, "run_in_use", "terminate")
	// Blocking has written the row again from its history, so the run can go on.
	_, err = s.Workflow("open").Upgrade(s.ctx, s.describe(s.Workflow("a")).Module, client.UpgradeOptions{})
	s.check(err)
	s.equal("the result", s.result(s.Workflow("open")), "on")

	_, err = s.UpdateNamespace(s.ctx, "default", client.NamespaceSettings{Retention: new(time.Hour)})
	s.check(err)
	s.until("the others are gone", func() bool {
		s.clock.skip(time.Hour)
		return len(listed()) == 1
	})
	deleted, err := s.Workflow("b").Delete(s.ctx)
	s.check(err)
	s.equal("what is deleted and left", []int{deleted, len(listed())}, []int{1, 0})
}

func TestDeleteTakesOnlyWhatNothingNeeds(t *testing.T) {
	s := newStage(t)
	failed := s.run("w", "work a; require missing")
	s.untilFailed(failed)
	s.redrive(failed)
	s.untilFailed(s.Workflow("w"))
	current := s.describe(s.Workflow("w")).RunID
	for runID, want := range map[string][2]string{
		failed.RunID: {"run_in_use", "shares its events"}, current: {"run_in_use", "current one"}, "none": {"run_not_found", "none"},
	} {
		_, err := s.Workflow("w").Run(runID).Delete(s.ctx)
		s.refused(err, want[0], want[1])
	}
	_, err := s.Workflow("other").Delete(s.ctx)
	s.refused(err, "instance_not_found")

	first := s.run("again", "publish out x; continue { note second }")
	s.result(first)
	deleted, err := s.Workflow("again").Run(first.RunID).Delete(s.ctx)
	s.check(err)
	s.equal("the runs that are deleted and left", []int{deleted, len(s.runs(first))}, []int{1, 1})
	for _, id := range []string{"w", "again"} {
		_, err = s.Workflow(id).Delete(s.ctx)
		s.check(err)
	}
	for _, row := range s.savedRows() {
		if row.Records == nil || slices.Contains([]string{rows.KindReceipt, rows.KindStream}, row.Records[0].Kind) {
			t.Errorf("%+v is left", row)
		}
	}
}

func TestTerminatingADamagedRunEndsTheStepWhoseEventIsLost(t *testing.T) {
	s := newStage(t)
	w := s.run("w", "work a fails=1 pause=1h")
	s.until("the attempt has failed", func() bool { return strings.Contains(s.eventTypes(w), "Retry") })
	s.stop()
	// The first row has the start, and the event that scheduled the step.
	s.rewriteEvents(s.store, w.RunID, func(rows []store.Event) { rows[0].Data = rows[0].Data[1:] })
	s.restart()
	s.contains(s.describe(s.Workflow("w")).Damage, "event 2")
	s.check(s.Workflow("w").Terminate(s.ctx, ""))
	s.equal("tasks", s.taskCount(), 0)
}

func TestDamagedAttributeTypesCanBeDefinedAgain(t *testing.T) {
	s := newStage(t)
	define := func() {
		status, reply := s.raw("POST", "/search-attributes", `{"name":"tier","type":"keyword"}`)
		s.equal(fmt.Sprint("the status of ", reply), status, 201)
	}
	define()
	s.stop()
	s.damage("", func(c store.Change) *[]byte {
		if c.Records == nil || c.Records[0].Kind != rows.KindAttributes {
			return nil
		}
		c.Records[0].Expect = store.Any
		return &c.Records[0].Data
	})
	s.restart()
	define()
}
