package storecopy

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/host/envelope"
	"github.com/reprise-engine/reprise/plugins/sqlite"
	"github.com/reprise-engine/reprise/plugins/store"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mustFail(t *testing.T, source, target store.Store, progress Progress, want string) {
	t.Helper()
	if _, err := Copy(t.Context(), source, target, progress); err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got %v, want %q", err, want)
	}
}

func quiet(string, int64) {}

func emptyStore(t *testing.T) store.Store {
	s, err := sqlite.Open(t.Context(), "sqlite:"+filepath.Join(t.TempDir(), "store.db"))
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

// filledStore has n rows of each sort. The events and messages are all the first run's and workflow's.
func filledStore(t *testing.T, n int, data string) store.Store {
	s, changes := emptyStore(t), make([]store.Change, n)
	for i := range changes {
		id, v, d := fmt.Sprint(i, "\x00\xff "), int64(i+5), []byte(data)
		const first = "0\x00\xff "
		changes[i] = store.Change{
			Namespace: "default",
			Workflow:  &store.WorkflowWrite{Workflow: store.Workflow{ID: id, Version: v, Data: d}},
			Worker:    &store.WorkerWrite{Worker: store.Worker{ID: id, Incarnation: v, Data: d}},
			Runs:      []store.Run{{ID: id, WorkflowID: id, Status: "s", Attributes: []store.Attribute{{Name: "n", Value: id}}, Data: d}},
			Events:    []store.Event{{RunID: first, Seq: v, Data: d}},
			Messages:  []store.Message{{WorkflowID: first, Seq: v, Key: id, ExpiresAt: v, Data: d}},
			Tasks:     []store.TaskWrite{{Task: store.Task{TaskKey: store.TaskKey{RunID: id, ID: id}, Version: v, Position: -v, Worker: id, Data: d}}},
			Records:   []store.RecordWrite{{Record: store.Record{RecordKey: store.RecordKey{Kind: fmt.Sprint(i % 3), Key: id}, Version: v, DueAt: v, Data: d}}},
		}
	}
	must(t, commit(t.Context(), s, changes...))
	return s
}

// meddling passes a store's commits through a function.
type meddling struct {
	store.Store
	commit func(context.Context, []store.Change) ([]store.Result, error)
}

func (m meddling) Commit(ctx context.Context, changes []store.Change) ([]store.Result, error) {
	return m.commit(ctx, changes)
}

// failingAfter applies so many commits, and of the next only the last change.
func failingAfter(s store.Store, commits int) store.Store {
	return meddling{s, func(ctx context.Context, changes []store.Change) ([]store.Result, error) {
		if commits--; commits >= 0 {
			return s.Commit(ctx, changes)
		}
		_, err := s.Commit(ctx, changes[len(changes)-1:])
		return nil, errors.Join(errors.New("power cut"), err)
	}}
}

func TestCopyCrossesPagesAndSurvivesInterruptions(t *testing.T) {
	const n = store.DefaultLimit + 50
	source, target := filledStore(t, n, "d"), emptyStore(t)
	for range 4 {
		mustFail(t, source, failingAfter(target, 1), quiet, "power cut")
	}
	mustFail(t, target, emptyStore(t), quiet, "unfinished copy")
	if RefuseUnfinished(t.Context(), target) == nil {
		t.Error("a host would serve from the unfinished copy")
	}
	mustFail(t, emptyStore(t), target, quiet, "holds nothing")
	mustFail(t, filledStore(t, n, "other"), target, quiet, "does not match the source")

	got, err := Copy(t.Context(), source, target, quiet)
	if want := (Summary{Counts{n, n, n, n, n, n, n, 7 * n, 7 * n}, true, true}); got != want || err != nil {
		t.Fatalf("got %+v and %v, want %+v", got, err, want)
	}
	if tasks, err := target.CountTasks(t.Context(), store.TaskQuery{Namespace: "default"}); tasks != n || err != nil {
		t.Errorf("the target has %d tasks, error %v", tasks, err)
	}
	must(t, RefuseUnfinished(t.Context(), target))
	mustFail(t, source, target, quiet, "not empty")
}

func TestCopyOfLargeRowsKeepsItsCommitsSmallAndRidesOutOutages(t *testing.T) {
	const n, size = 5, 3 << 20
	target, down := emptyStore(t), false
	got, err := Copy(t.Context(), filledStore(t, n, strings.Repeat("x", size)), meddling{target, func(ctx context.Context, changes []store.Change) ([]store.Result, error) {
		if c := changes[len(changes)-1]; len(changes) > 3 || len(c.Events)+len(c.Records) > 2 {
			t.Errorf("a commit has %d changes, %d events and %d records", len(changes), len(c.Events), len(c.Records))
		}
		results, err := target.Commit(ctx, changes)
		if down = !down; down {
			return nil, store.ErrUnavailable
		}
		return results, err
	}}, quiet)
	if got.Bytes != 7*n*size || err != nil {
		t.Errorf("got %+v and %v", got, err)
	}
}

func TestChangeOfTheSourceFailsTheCopy(t *testing.T) {
	for _, during := range []string{"Copying", "Verifying"} {
		source := filledStore(t, 3, "d")
		mustFail(t, source, emptyStore(t), func(stage string, rows int64) {
			if stage == during && rows == 20 { // the workflows have been read by now
				must(t, commit(t.Context(), source, store.Change{Namespace: "default", Workflow: &store.WorkflowWrite{Workflow: store.Workflow{ID: "new", Version: 1}}}))
			}
		}, "the source changed")
	}
}

func TestVerifyingFindsWhatTheTargetGotWrong(t *testing.T) {
	for want, spoil := range map[string]func(*store.Change){
		"at event 6":   func(c *store.Change) { c.Events[1].Data = nil },
		"at the run":   func(c *store.Change) { c.Runs[2].Attributes = nil },
		"at the task":  func(c *store.Change) { c.Tasks[0].Position = 0 },
		"at message 7": func(c *store.Change) { c.Messages = c.Messages[:2] },
		`has the task "z"`: func(c *store.Change) {
			c.Tasks = append(c.Tasks, store.TaskWrite{Task: store.Task{TaskKey: store.TaskKey{RunID: "z", ID: "z"}, Version: 1}})
		},
	} {
		target := emptyStore(t)
		mustFail(t, filledStore(t, 3, "d"), meddling{target, func(ctx context.Context, changes []store.Change) ([]store.Result, error) {
			if len(changes) > 1 {
				spoil(&changes[len(changes)-1])
			}
			return target.Commit(ctx, changes)
		}}, quiet, want)
	}
}

func TestCopyTakesARunThatIsBeingRewrittenToAStoreThatAHostHasOnlyOpened(t *testing.T) {
	source, target := emptyStore(t), emptyStore(t)
	move := store.Record{RecordKey: store.RecordKey{Kind: "move", Key: "r"}, Version: 1}
	must(t, commit(t.Context(), source, store.Change{
		Namespace: "default", Records: []store.RecordWrite{{Record: move}}, Events: []store.Event{{RunID: "r~", Seq: 1}},
	}))
	_, err := envelope.Wrap(target, envelope.Options{}).Format(t.Context())
	must(t, err)
	if got, err := Copy(t.Context(), source, target, quiet); err != nil || got.Events != 1 {
		t.Errorf("got %+v, %v", got, err)
	}
}
