package storetest

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reprise-engine/reprise/plugins/store"
)

// A fixture is a case's store and namespace.
type fixture struct {
	T
	store.Store
	ctx  context.Context
	open func() store.Store
	ns   string
}

// in returns the fixture with another namespace.
func (f *fixture) in(ns string) *fixture {
	other := *f
	other.ns = ns
	return &other
}

// otherHost returns the fixture with a store of its own, to be closed.
func (f *fixture) otherHost() *fixture {
	other := *f
	other.Store = f.open()
	return &other
}

// withOtherHost gives a case a second host, which is open for as long as it runs.
func withOtherHost(check func(f, other *fixture)) func(*fixture) {
	return func(f *fixture) {
		other := f.otherHost()
		defer func() { f.ok(other.Close()) }()
		check(f, other)
	}
}

// global returns a queue or record kind that no other case uses.
func (f *fixture) global(name string) string { return f.ns + "/" + name }

// stamp gives a change a new ID and the fixture's namespace.
func (f *fixture) stamp(c store.Change) store.Change {
	binary.BigEndian.PutUint64(c.ID[:], uint64(time.Now().UnixMicro()))
	_, _ = rand.Read(c.ID[8:])
	c.Namespace = f.ns
	return c
}

// commit sends the changes in one call, stamping those with no ID, and requires
// the outcomes.
func (f *fixture) commit(changes []store.Change, want ...store.Outcome) []store.Result {
	f.Helper()
	for i, c := range changes {
		if c.ID == [16]byte{} {
			changes[i] = f.stamp(c)
		}
	}
	results, err := f.Commit(f.ctx, changes)
	f.ok(err)
	if len(results) != len(want) {
		f.Fatalf("got %d results for %d changes", len(results), len(want))
	}
	for i, r := range results {
		if r.Outcome != want[i] {
			f.Fatalf("change %d: got %s %s, want %s", i, outcomeNames[r.Outcome], r.Reason, outcomeNames[want[i]])
		}
		if r.Outcome == store.Rejected && r.Reason == "" {
			f.Errorf("change %d was rejected without a reason", i)
		}
	}
	return results
}

var outcomeNames = map[store.Outcome]string{
	store.Applied: "Applied", store.AlreadyApplied: "AlreadyApplied",
	store.WorkerConflict: "WorkerConflict", store.PollConflict: "PollConflict",
	store.WorkflowConflict: "WorkflowConflict", store.TaskConflict: "TaskConflict",
	store.RecordConflict: "RecordConflict", store.Rejected: "Rejected",
}

func (f *fixture) expect(want store.Outcome, c store.Change) {
	f.Helper()
	f.commit([]store.Change{c}, want)
}

func (f *fixture) apply(c store.Change) {
	f.Helper()
	f.expect(store.Applied, c)
}

// applyAll sends the changes in one call.
func (f *fixture) applyAll(changes []store.Change) {
	f.Helper()
	f.commit(changes, slices.Repeat([]store.Outcome{store.Applied}, len(changes))...)
}

func (f *fixture) ok(err error) {
	f.Helper()
	if err != nil {
		f.Fatalf("unexpected error: %v", err)
	}
}

// read runs a query that must succeed.
func read[Query, Answer any](f *fixture, method func(context.Context, Query) (Answer, error), q Query) Answer {
	f.Helper()
	answer, err := method(f.ctx, q)
	f.ok(err)
	return answer
}

// same requires rows to be want, in order. A nil slice equals an empty one.
func same[Row any](f *fixture, what string, rows []Row, want ...Row) {
	f.Helper()
	if got, want := describe(rows), describe(want); got != want {
		f.Errorf("%s:\n got %.2000s\nwant %.2000s", what, got, want)
	}
}

var emptySlices = strings.NewReplacer("[]uint8(nil)", "[]uint8{}", "[]store.Attribute(nil)", "[]store.Attribute{}")

func describe[Row any](rows []Row) string {
	var b strings.Builder
	for _, r := range rows {
		fmt.Fprintf(&b, "%#v; ", r)
	}
	return emptySlices.Replace(b.String())
}

// pluck returns one field of each row.
func pluck[Row, Field any](rows []Row, field func(Row) Field) []Field {
	out := make([]Field, len(rows))
	for i, r := range rows {
		out[i] = field(r)
	}
	return out
}
