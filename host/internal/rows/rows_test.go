package rows_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/reprise-engine/reprise/host/internal/expect"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/memstore"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
)

var at = rows.Address{Namespace: "default", WorkflowID: "w"}

func TestKeysAreThoseThatStoresAlreadyHold(t *testing.T) {
	expect.Equal(t, "key", at.Key(), "06678605d8e3606c1ab0496706700ef4")
	expect.Equal(t, "whether a moved boundary collides", rows.Digest("ab", "c") == rows.Digest("a", "bc"), false)
}

func TestRunIDsSortByStartAndThenByNumber(t *testing.T) {
	const now = 1_700_000_000_000_999
	ordered := []string{
		rows.RunIDBound(-1), rows.NewRunID(now-1, 9),
		rows.RunIDBound(now), rows.NewRunID(now, 1), rows.NewRunID(now, 2),
		rows.RunIDBound(now + 1), rows.NewRunID(now+1, 1), rows.RunIDBound(1 << 62),
	}
	expect.Equal(t, "sorted", slices.Sorted(slices.Values(ordered)), ordered)
}

// lossyStore applies every commit, and answers the first few with an error.
type lossyStore struct {
	store.Store
	err           error
	losses, tries int
}

func (s *lossyStore) Commit(ctx context.Context, changes []store.Change) ([]store.Result, error) {
	results, err := s.Store.Commit(ctx, changes)
	s.tries++
	if s.tries <= s.losses {
		return nil, s.err
	}
	return results, err
}

func TestCommitIsSentAgainOnlyWhileTheStoreIsBrieflyUnavailable(t *testing.T) {
	for _, c := range []struct {
		lossyStore
		want string
	}{
		{lossyStore{err: store.ErrUnavailable, losses: 2}, "true after 3 tries in 60ms: <nil>"},
		{lossyStore{err: store.ErrUnavailable, losses: 99}, "false after 8 tries in 2.54s: the store is unavailable"},
		{lossyStore{err: errors.New("damaged"), losses: 2}, "false after 1 tries in 0s: damaged"},
	} {
		synctest.Test(t, func(t *testing.T) {
			c.Store = memstore.New()
			began, write := time.Now(), rows.Put(at.UpdateKey("u"), store.Absent, nil)
			written, err := rows.Store{Store: &c.lossyStore}.Write(t.Context(), "default", write)
			got := fmt.Sprintf("%t after %d tries in %s: %v", written, c.tries, time.Since(began), err)
			expect.Equal(t, "written", got, c.want)
		})
	}
}

func TestFailedGuardIsAnOutcomeAndARejectionAnError(t *testing.T) {
	ctx, s := t.Context(), rows.Store{Store: memstore.New()}
	expect.Equal(t, "written", expect.Must(s.Write(ctx, "default", rows.Put(at.UpdateKey("u"), 7, nil)))(t), false)
	tooLong := store.RecordKey{Kind: "k", Key: strings.Repeat("x", store.MaxKeyBytes+1)}
	expect.Equal(t, "whether it fails", expect.ErrOf(s.Write(ctx, "default", rows.Put(tooLong, store.Any, nil))) != nil, true)
}

func TestEditStartsAgainAfterAnotherHostsWrite(t *testing.T) {
	ctx, s, key := t.Context(), rows.Store{Store: memstore.New()}, at.UpdateKey("u")
	got := expect.Must(rows.Edit(ctx, s, "default", key, func(n *int, exists bool) (err error) {
		if !exists {
			_, err = s.Write(ctx, "default", rows.PutJSON(key, store.Any, 10))
		}
		*n++
		return err
	}))(t)
	stored, _, err := rows.Load[int](ctx, s, "default", key)
	expect.NoError(t, err)
	expect.Equal(t, "returned and stored", []int{got, stored}, []int{11, 11})
}

func putEvents(t *testing.T, s rows.Store, runID string, seqs ...int64) {
	change, data := store.Change{Namespace: "default"}, expect.Must((&history.Event{Type: history.TimerFired}).Encode())(t)
	for _, seq := range seqs {
		change.Events = append(change.Events, store.Event{RunID: runID, Seq: seq, Data: data})
	}
	expect.Must(s.ApplyOne(t.Context(), change))(t)
}

func TestHistoryReadsSharedEventsFromTheRunsThatRecordedThem(t *testing.T) {
	s := rows.Store{Store: memstore.New()}
	putEvents(t, s, "a", 1, 2, 3)
	putEvents(t, s, "b", 3, 4, 5)
	putEvents(t, s, "c", 5, 6)
	run := &machine.Summary{RunID: "c"}
	run.Shared = []history.Segment{{RunID: "a", Through: 2}, {RunID: "b", Through: 4}}
	var got []string
	expect.NoError(t, s.History("default", run).Each(t.Context(), 1, 5, func(e *history.Event) error {
		got = append(got, fmt.Sprint(e.RunID, e.Seq))
		return nil
	}))
	expect.Equal(t, "events", got, []string{"a2", "b3", "b4", "c5"})
}

func TestHistoryThatLacksAnEventIsAnError(t *testing.T) {
	s := rows.Store{Store: memstore.New()}
	putEvents(t, s, "r", 1, 3)
	for _, seq := range []int64{2, 4} {
		_, err := s.Event(t.Context(), "default", machine.EventRef{RunID: "r", Seq: seq})
		expect.Equal(t, "error", fmt.Sprint(err), fmt.Sprintf("event %d of run r is missing from the store", seq))
	}
}

func putRuns(t *testing.T, s rows.Store, ids ...string) {
	for _, id := range ids {
		row := expect.Must(rows.EncodeRun(&machine.Summary{RunID: id, WorkflowID: "w"}, nil))(t)
		expect.Must(s.ApplyOne(t.Context(), store.Change{Namespace: "default", Runs: []store.Run{row}}))(t)
	}
}

func TestRunIsFoundOnlyUnderItsOwnWorkflow(t *testing.T) {
	ctx, s := t.Context(), rows.Store{Store: memstore.New()}
	other := rows.Address{Namespace: "default", WorkflowID: "x"}
	putRuns(t, s, "r")
	expect.Equal(t, "run", expect.Must(s.Run(ctx, at, "r"))(t).RunID, "r")
	expect.Refused(t, expect.ErrOf(s.Run(ctx, other, "r")), problem.RunNotFound)
	expect.Refused(t, expect.ErrOf(s.Run(ctx, other, "")), problem.WorkflowNotFound)
}

func TestListOfRunsSaysWhetherMoreFollow(t *testing.T) {
	s := rows.Store{Store: memstore.New()}
	putRuns(t, s, "a", "b", "c")
	for limit, want := range map[int]string{2: "2 true", 3: "3 false", 4: "3 false"} {
		runs, more, err := s.ListRuns(t.Context(), store.RunQuery{Namespace: "default", Limit: limit})
		expect.NoError(t, err)
		expect.Equal(t, "page", fmt.Sprint(len(runs), more), want)
	}
}

func TestTaskIsEditedOnlyIfNobodyElseHas(t *testing.T) {
	ctx, s := t.Context(), rows.Store{Store: memstore.New()}
	task := rows.Task{Namespace: "default", Queue: rows.InputQueue}
	task.TaskKey, task.DueAt = machine.TaskKey{RunID: "r", Kind: machine.Wake}, 7
	expect.Must(s.ApplyOne(ctx, task.Change()))(t)
	expect.Equal(t, "the task as read", expect.Must(s.Task(ctx, task.Ref()))(t), &task)
	results := expect.Must(s.EditTasks(ctx, []rows.Task{task, task}, func(t *rows.Task) { t.Lease = 1 }))(t)
	expect.Equal(t, "results", results, []store.Result{{Outcome: store.Applied}, {Outcome: store.TaskConflict}})
}

func TestOnlySmallArgumentsAreRepeatedInATasksRow(t *testing.T) {
	ctx, s := t.Context(), rows.Store{Store: memstore.New()}
	for size, kept := range map[int]bool{1024: true, 1025: false} {
		task, arguments := rows.Task{Namespace: "default"}, history.JSONPayload(bytes.Repeat([]byte("1"), size))
		task.RunID, task.Attempt = fmt.Sprint(size), &machine.Attempt{Arguments: arguments}
		task.KeepInput()
		expect.Must(s.ApplyOne(ctx, task.Change()))(t)
		// The store has no event to read them from.
		got, _ := s.Arguments(ctx, expect.Must(s.Task(ctx, task.Ref()))(t))
		expect.Equal(t, "whether the row has them", bytes.Equal(got.Data, arguments.Data), kept)
	}
}
