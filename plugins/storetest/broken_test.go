package storetest_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/reprise-engine/reprise/plugins/sqlite"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/plugins/storetest"
)

// A fault turns a change into those that are committed in its place. The last gives the result.
type fault func(c store.Change) []store.Change

// broken is the real store behind a fault.
type broken struct {
	store.Store
	fault fault
}

func (b broken) Commit(ctx context.Context, changes []store.Change) (results []store.Result, _ error) {
	for _, c := range changes {
		parts, err := b.Store.Commit(ctx, b.fault(mapStrings(c, func(s string) string { return s })))
		if err != nil {
			return nil, err
		}
		results = append(results, parts[len(parts)-1])
	}
	return results, nil
}

// mapStrings returns a deep copy of c, with f applied to each string.
func mapStrings(c store.Change, f func(string) string) store.Change {
	var visit func(v reflect.Value)
	visit = func(v reflect.Value) {
		switch kind := v.Kind(); {
		case kind == reflect.String:
			v.SetString(f(v.String()))
		case kind == reflect.Struct:
			for i := range v.NumField() {
				visit(v.Field(i))
			}
		case kind == reflect.Pointer && !v.IsNil():
			own := reflect.New(v.Type().Elem())
			own.Elem().Set(v.Elem())
			v.Set(own)
			visit(own.Elem())
		case kind == reflect.Slice && v.Type().Elem().Kind() != reflect.Uint8:
			v.Set(reflect.AppendSlice(reflect.Zero(v.Type()), v))
			for i := range v.Len() {
				visit(v.Index(i))
			}
		}
	}
	namespace := c.Namespace
	visit(reflect.ValueOf(&c).Elem())
	c.Namespace = namespace // or every case would fail, for the wrong reason
	return c
}

func editing(edit func(*store.Change)) fault {
	return func(c store.Change) []store.Change {
		edit(&c)
		return []store.Change{c}
	}
}

func respelling(f func(string) string) fault {
	return editing(func(c *store.Change) { *c = mapStrings(*c, f) })
}

// committingFirst commits the part that move takes out of a change by itself, with no guard.
func committingFirst(move func(from, to *store.Change)) fault {
	return func(c store.Change) []store.Change {
		half := store.Change{Namespace: c.Namespace}
		_, _ = rand.Read(half.ID[:])
		move(&c, &half)
		return []store.Change{half, c}
	}
}

var faults = []struct {
	name, caughtBy string
	fault          fault
}{
	{"ignores a workflow's guard", "WritesNeedTheExpectedVersion", editing(func(c *store.Change) {
		if c.Workflow != nil {
			c.Workflow.Expect = store.Any
		}
	})},
	{"guards only the first task", "FailedChangeWritesNothing", editing(func(c *store.Change) {
		for i := 1; i < len(c.Tasks); i++ {
			c.Tasks[i].Expect = store.Any
		}
	})},
	{"ignores checks", "ChecksNeedTheExpectedVersion", editing(func(c *store.Change) { c.Checks = nil })},
	{"ignores the fence", "FenceNeedsTheIncarnation", editing(func(c *store.Change) { c.Fence = nil })},
	{"ignores the poll key", "PollHoldsOneLiveLease", editing(func(c *store.Change) {
		if c.Fence != nil {
			c.Fence.PollKey = ""
		}
	})},
	{"folds the fence's case", "GuardsNameRowsExactly", editing(func(c *store.Change) {
		if c.Fence != nil {
			c.Fence.Worker = strings.ToLower(c.Fence.Worker)
		}
	})},
	{"folds case", "KeysAreExactBytes", respelling(func(s string) string { return strings.ReplaceAll(s, "A", "a") })},
	{"trims trailing spaces", "FiltersAreExactBytes", respelling(func(s string) string { return strings.TrimRight(s, " ") })},
	{"trims trailing NULs", "PagesResumeAfterExactBytes", respelling(func(s string) string { return strings.TrimRight(s, "\x00") })},
	{"mends UTF-8", "KeysAreExactBytes", respelling(func(s string) string { return strings.ToValidUTF8(s, "?") })},
	{"cuts long keys short", "LongerKeysAreRejected", respelling(func(s string) string { return s[:min(len(s), store.MaxShortKeyBytes)] })},
	{"cuts messages at 64 KiB", "EveryRowHoldsALargePayload", editing(func(c *store.Change) {
		for i, m := range c.Messages {
			c.Messages[i].Data = m.Data[:min(len(m.Data), 1<<16)]
		}
	})},
	{"has unsigned positions", "FirstWayToReadTasksSetsTheOrder", editing(func(c *store.Change) {
		for i, t := range c.Tasks {
			c.Tasks[i].Position = int64(uint32(t.Position))
		}
	})},
	{"commits half a change", "FailedChangeWritesNothing", committingFirst(func(from, to *store.Change) { to.Runs, from.Runs = from.Runs, nil })},
	{"deletes before its guards", "FailedChangeDeletesNothing", committingFirst(func(from, to *store.Change) { to.DeleteRuns = from.DeleteRuns })},
	{"hides events that exist", "RacingEventsAreInsertedOnce", committingFirst(func(from, to *store.Change) { to.Events, from.Events = from.Events, nil })},
	{"drops a change's later tasks", "CrossedWritesAllApplyWhole", editing(func(c *store.Change) { c.Tasks = c.Tasks[:min(len(c.Tasks), 1)] })},
	{"drops a late message", "EveryReadHasTheDefaultLimit", editing(func(c *store.Change) {
		c.Messages = slices.DeleteFunc(c.Messages, func(m store.Message) bool { return m.Seq > store.DefaultLimit })
	})},
	{"forgets receipts", "RepeatIsAlreadyApplied", editing(func(c *store.Change) { _, _ = rand.Read(c.ID[8:]) })},
	{"cuts IDs short", "EveryByteOfAnIDCounts", editing(func(c *store.Change) { c.ID[15] = 0 })},
}

// A judge is a storetest.T that only notes a failure.
type judge struct {
	*testing.T
	failure atomic.Pointer[string]
}

func (j *judge) Errorf(format string, args ...any) {
	j.failure.CompareAndSwap(nil, new(fmt.Sprintf(format, args...)))
}

func (j *judge) Fatalf(format string, args ...any) {
	j.Errorf(format, args...)
	runtime.Goexit()
}

// failureOf runs a case on a store with a fault, and returns nil if it passes.
func failureOf(t *testing.T, name string, f fault) *string {
	cases, j := storetest.Cases(), &judge{T: t}
	c := cases[slices.IndexFunc(cases, func(c storetest.Case) bool { return c.Name == name })]
	url, done := "sqlite:"+filepath.Join(t.TempDir(), "store.db"), make(chan struct{})
	go func() {
		defer close(done)
		c.Run(j, func() store.Store {
			s, err := sqlite.Open(t.Context(), url)
			if err != nil {
				t.Error(err)
				runtime.Goexit()
			}
			return broken{s, f}
		})
	}()
	<-done
	return j.failure.Load()
}

func TestBrokenStoresAreCaught(t *testing.T) {
	for _, c := range faults {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			if failure := failureOf(t, c.caughtBy, editing(func(*store.Change) {})); failure != nil {
				t.Fatalf("%s fails even without the fault: %s", c.caughtBy, *failure)
			}
			if failureOf(t, c.caughtBy, c.fault) == nil {
				t.Errorf("%s passed", c.caughtBy)
			}
		})
	}
}
