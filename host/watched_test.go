package host_test

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/plugins/store"
)

// watchedStore counts what one host asks of a real store, and can cut that host off.
type watchedStore struct {
	store.Store
	mu    sync.Mutex
	usage usage
	// cut is called after untilCut more points, of which there is one before and one after each commit.
	cut      context.CancelFunc
	untilCut int
}

// usage leaves out sweeps, leases and the reading of settings, which go by the clock.
type usage struct {
	// reads are of workflows, runs, messages and records.
	reads, messageReads, eventRows     int
	changes, largestChange, largestRow int
	// taskReads are of one task, by its key.
	taskReads int
}

func (s *watchedStore) wrap(c *host.Config) { s.Store, c.Store = c.Store, s }

// take returns the usage since it was last called.
func (s *watchedStore) take() (taken usage) {
	s.count(func(u *usage) { taken, *u = *u, usage{} })
	return taken
}

func (s *watchedStore) count(add func(*usage)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	add(&s.usage)
}

// cutAt fails every commit from a point on, counted from 0. The context ends there.
func (s *watchedStore) cutAt(ctx context.Context, point int) context.Context {
	s.mu.Lock()
	defer s.mu.Unlock()
	ctx, s.cut = context.WithCancel(ctx)
	s.untilCut = point
	return ctx
}

func (s *watchedStore) passPoint() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.untilCut--; s.cut == nil || s.untilCut >= 0 {
		return nil
	}
	s.cut()
	return errors.New("the connection is cut")
}

func (s *watchedStore) Commit(ctx context.Context, changes []store.Change) ([]store.Result, error) {
	if err := s.passPoint(); err != nil {
		return nil, err
	}
	for _, change := range changes {
		s.count(func(u *usage) { u.addChange(change) })
	}
	results, err := s.Store.Commit(ctx, changes)
	return results, errors.Join(err, s.passPoint())
}

func (u *usage) addChange(change store.Change) {
	if change.Workflow == nil && len(change.Tasks) > 0 {
		return
	}
	rows, total := []int{0}, 0
	if change.Workflow != nil {
		rows = append(rows, len(change.Workflow.Data))
	}
	rows = appendSizes(rows, change.Runs, func(r store.Run) []byte { return r.Data })
	rows = appendSizes(rows, change.Events, func(e store.Event) []byte { return e.Data })
	rows = appendSizes(rows, change.Messages, func(m store.Message) []byte { return m.Data })
	rows = appendSizes(rows, change.Tasks, func(t store.TaskWrite) []byte { return t.Data })
	rows = appendSizes(rows, change.Records, func(r store.RecordWrite) []byte { return r.Data })
	for _, size := range rows {
		total += size
	}
	u.changes, u.largestChange, u.largestRow = u.changes+1, max(u.largestChange, total), max(u.largestRow, slices.Max(rows))
}

func appendSizes[Row any](sizes []int, rows []Row, data func(Row) []byte) []int {
	for _, row := range rows {
		sizes = append(sizes, len(data(row)))
	}
	return sizes
}

func (s *watchedStore) Workflows(ctx context.Context, q store.WorkflowQuery) ([]store.Workflow, error) {
	s.count(func(u *usage) { u.reads++ })
	return s.Store.Workflows(ctx, q)
}

func (s *watchedStore) Runs(ctx context.Context, q store.RunQuery) ([]store.Run, error) {
	s.count(func(u *usage) { u.reads++ })
	return s.Store.Runs(ctx, q)
}

func (s *watchedStore) Records(ctx context.Context, q store.RecordQuery) ([]store.Record, error) {
	if !slices.Contains([]string{"token", "namespace", "schedule", "activity_limits"}, q.Kind) {
		s.count(func(u *usage) { u.reads++ })
	}
	return s.Store.Records(ctx, q)
}

func (s *watchedStore) Messages(ctx context.Context, q store.MessageQuery) ([]store.Message, error) {
	s.count(func(u *usage) { u.reads, u.messageReads = u.reads+1, u.messageReads+1 })
	return s.Store.Messages(ctx, q)
}

func (s *watchedStore) CountMessages(ctx context.Context, q store.MessageQuery) (int64, error) {
	s.count(func(u *usage) { u.reads, u.messageReads = u.reads+1, u.messageReads+1 })
	return s.Store.CountMessages(ctx, q)
}

func (s *watchedStore) Tasks(ctx context.Context, q store.TaskQuery) ([]store.Task, error) {
	if q.ID != "" {
		s.count(func(u *usage) { u.taskReads++ })
	}
	return s.Store.Tasks(ctx, q)
}

func (s *watchedStore) Events(ctx context.Context, q store.EventQuery) ([]store.Event, error) {
	events, err := s.Store.Events(ctx, q)
	s.count(func(u *usage) { u.eventRows += len(events) })
	return events, err
}

// costsNoMore leaves room for counters that gain digits, and for work that falls into one more turn.
func (c *cluster) costsNoMore(what string, got, first usage) {
	c.t.Helper()
	c.atMost(what+": reads", got.reads, first.reads+8)
	c.atMost(what+": changes", got.changes, first.changes+2)
	c.atMost(what+": the largest change", got.largestChange, first.largestChange*11/10)
	c.atMost(what+": the largest row", got.largestRow, first.largestRow+32)
}

func (c *cluster) atMost(what string, got, limit int) {
	c.t.Helper()
	if got > limit {
		c.t.Fatalf("%s: got %d, want at most %d", what, got, limit)
	}
}
