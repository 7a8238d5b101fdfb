package host_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/sdk/client"
)

// damagedStore shows a sound store's rows after an edit, which may drop one by returning false.
type damagedStore struct {
	store.Store
	workflow func(*store.Workflow) bool
	run      func(*store.Run) bool
	event    func(*store.Event) bool
	task     func(*store.Task) bool
	message  func(*store.Message) bool
	record   func(*store.Record) bool
}

func edited[Row any](rows []Row, edit func(*Row) bool) (kept []Row) {
	for _, row := range rows {
		if edit == nil || edit(&row) {
			kept = append(kept, row)
		}
	}
	return kept
}

func (s damagedStore) Workflows(ctx context.Context, q store.WorkflowQuery) ([]store.Workflow, error) {
	rows, err := s.Store.Workflows(ctx, q)
	return edited(rows, s.workflow), err
}

func (s damagedStore) Runs(ctx context.Context, q store.RunQuery) ([]store.Run, error) {
	rows, err := s.Store.Runs(ctx, q)
	return edited(rows, s.run), err
}

func (s damagedStore) Events(ctx context.Context, q store.EventQuery) ([]store.Event, error) {
	rows, err := s.Store.Events(ctx, q)
	return edited(rows, s.event), err
}

func (s damagedStore) Tasks(ctx context.Context, q store.TaskQuery) ([]store.Task, error) {
	rows, err := s.Store.Tasks(ctx, q)
	return edited(rows, s.task), err
}

func (s damagedStore) Messages(ctx context.Context, q store.MessageQuery) ([]store.Message, error) {
	rows, err := s.Store.Messages(ctx, q)
	return edited(rows, s.message), err
}

func (s damagedStore) Records(ctx context.Context, q store.RecordQuery) ([]store.Record, error) {
	rows, err := s.Store.Records(ctx, q)
	return edited(rows, s.record), err
}

func replaceIn(data *[]byte, old, replacement string) bool {
	*data = bytes.Replace(*data, []byte(old), []byte(replacement), 1)
	return true
}

func verify(ctx context.Context, s store.Store, o host.VerifyOptions) (total host.Verified, flaws string, err error) {
	config := host.Config{Store: s}
	config.SetRuntime(sharedRuntime)
	total, err = host.Verify(ctx, config, o, func(f host.Flaw) { flaws += fmt.Sprintf("%s: %s\n", f.WorkflowID, f.Message) })
	return total, flaws, err
}

// The store has no checksums, which would find each of these before the check that is meant to.
func TestVerifyFindsEachKindOfDamage(t *testing.T) {
	s := newStage(t, withoutChecksums)
	s.result(s.run("done", "work a; send mailbox in hello"))
	s.equal("a child that refuses its input", s.result(s.run("picky", "try { child type=typed { x } }")), "!invalid_input")
	s.run("retrying", "work a fails=1 pause=1h")
	s.run("sleeping", "nap 1h")
	s.untilTrace(s.run("parent", "start kid { wait go }; result kid"), "started:kid")
	s.equal("status", s.failureOf(s.run("blocked", "misbehave panic")).Status, client.StatusBlocked)
	s.until("the attempt has failed", func() bool { return strings.Contains(s.eventTypes(s.Workflow("retrying")), "Retry") })
	s.settle()
	s.stop()

	total, flaws, err := verify(s.ctx, s.store, host.VerifyOptions{})
	s.check(err)
	s.equal("the flaws of a sound store", flaws, "")
	s.equal("the counts", []int64{total.Workflows, total.Runs, total.Replayed}, []int64{9, 8, 8})

	for want, damaged := range map[string]damagedStore{
		"done: event 3 of run":                                          {event: func(e *store.Event) bool { return e.Seq != 3 }},
		"done: event 4 (ActivityCompleted) ends":                        {event: func(e *store.Event) bool { return e.Seq != 4 || replaceIn(&e.Data, `"step":1`, `"step":7`) }},
		"done: the run's code cannot be replayed":                       {event: func(e *store.Event) bool { return replaceIn(&e.Data, "work a;", "work b;") }},
		"done: the run's row is not what events":                        {run: func(r *store.Run) bool { r.Status = strings.Replace(r.Status, "completed", "failed", 1); return true }},
		"sleeping: the workflow's current run is":                       {run: func(r *store.Run) bool { return r.WorkflowID != "sleeping" }},
		"sleeping: the run is running, and its workflo":                 {workflow: func(w *store.Workflow) bool { return w.ID != "sleeping" }},
		"sleeping: the history should end at event":                     {workflow: func(w *store.Workflow) bool { return replaceIn(&w.Data, `"last_seq":2`, `"last_seq":1`) }},
		"parent: after event 4 step 1 waits for":                        {run: func(r *store.Run) bool { return r.WorkflowID != "kid" }},
		"waits for the task activity/1":                                 {task: func(t *store.Task) bool { return t.ID != "activity/1" }},
		"waits for the task wake/0":                                     {task: func(t *store.Task) bool { return t.ID != "wake/0" }},
		"step 9 is no open activity":                                    {task: func(t *store.Task) bool { return replaceIn(&t.Data, `"step":1`, `"step":9`) }},
		"read task wake/0":                                              {task: func(t *store.Task) bool { return replaceIn(&t.Data, "{", "") }},
		"counts 1 as pending, its streams count 1, and the store has 0": {message: func(*store.Message) bool { return false }},
		"done: the run is completed, and its workflo":                   {workflow: func(w *store.Workflow) bool { return w.ID != "done" }},
		"sleeping: the run has the task wake/0":                         {run: func(r *store.Run) bool { return r.WorkflowID != "sleeping" }},
		"retrying: deployment":                                          {record: func(r *store.Record) bool { return r.Kind != "deployment" }},
		"where nobody looks for it":                                     {task: func(t *store.Task) bool { t.Queue = "nowhere"; return true }},
		"wake/0 is due at another time":                                 {task: func(t *store.Task) bool { t.DueAt++; return true }},
		"mailbox: the payload of message 1":                             {message: func(m *store.Message) bool { return replaceIn(&m.Data, `hello"`, "hello") }},
		"its streams count 0":                                           {record: func(r *store.Record) bool { return r.Kind != "stream" }},
		"copy is missing or damaged":                                    {record: func(r *store.Record) bool { return !strings.HasSuffix(r.Key, "/000001") }},
		`the workflow type "script": deployment`:                        {record: func(r *store.Record) bool { return r.Kind != "deployment" }},
	} {
		damaged.Store = s.store
		// Code that cannot be loaded would be read again for every run.
		_, flaws, err := verify(s.ctx, damaged, host.VerifyOptions{NoReplay: !strings.Contains(want, "replayed")})
		s.check(err)
		s.contains(flaws, want)
	}

	_, _, err = verify(s.ctx, s.store, host.VerifyOptions{Namespace: "elsewhere"})
	s.contains(fmt.Sprint(err), `no namespace "elsewhere"`)
	_, flaws, err = verify(s.ctx, storeWithoutEvents{s.store}, host.VerifyOptions{})
	s.equal("an outage is an error and no flaw", errors.Is(err, store.ErrUnavailable) && flaws == "", true)
}

type storeWithoutEvents struct{ store.Store }

func (storeWithoutEvents) Events(context.Context, store.EventQuery) ([]store.Event, error) {
	return nil, store.ErrUnavailable
}
