package host_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"sync/atomic"

	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/host/envelope"
	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/store"
)

// faultyStore is a real store that one host sees through a failing connection.
type faultyStore struct {
	store.Store
	// down fails commits before they reach the store.
	down atomic.Bool
	// loseReplies applies every other commit and then reports a failure.
	loseReplies  atomic.Bool
	commits      atomic.Int64
	hideDueTasks bool
}

func (s *faultyStore) wrap(c *host.Config) { s.Store, c.Store = c.Store, s }

func (s *faultyStore) Commit(ctx context.Context, changes []store.Change) ([]store.Result, error) {
	if s.down.Load() {
		return nil, store.ErrUnavailable
	}
	results, err := s.Store.Commit(ctx, changes)
	if s.commits.Add(1)%2 == 1 && s.loseReplies.Load() {
		return nil, store.ErrUnavailable
	}
	return results, err
}

func (s *faultyStore) Ping(ctx context.Context) error {
	if s.down.Load() {
		return store.ErrUnavailable
	}
	return s.Store.Ping(ctx)
}

func (s *faultyStore) Tasks(ctx context.Context, q store.TaskQuery) ([]store.Task, error) {
	if s.hideDueTasks && q.Queues != nil {
		return nil, nil
	}
	return s.Store.Tasks(ctx, q)
}

func withoutDueTasks(c *host.Config) { (&faultyStore{hideDueTasks: true}).wrap(c) }

// muteBroker loses every notice.
type muteBroker struct{ broker.Broker }

func (muteBroker) Announce(context.Context, broker.Notice) error { return nil }

func withoutNotices(c *host.Config) { c.Broker = muteBroker{c.Broker} }

func (c *cluster) taskCount() int {
	c.t.Helper()
	count, err := c.store.CountTasks(c.ctx, store.TaskQuery{Namespace: "default"})
	c.check(err)
	return int(count)
}

// rewriteEvent edits the fields of a stored event, as if other code had recorded it.
func (c *cluster) rewriteEvent(runID string, seq int, old, replacement string) {
	c.t.Helper()
	c.rewriteEvents(envelope.Wrap(c.store, envelope.Options{}).Packed(), runID, func(events []store.Event) {
		data := events[seq-1].Data
		length, width := binary.Uvarint(data[2:])
		edited := binary.AppendUvarint(bytes.Clone(data[:2]), length+uint64(len(replacement)-len(old)))
		events[seq-1].Data = append(edited, bytes.Replace(data[2+width:], []byte(old), []byte(replacement), 1)...)
	})
}

func (c *cluster) rewriteEvents(values store.Store, runID string, edit func([]store.Event)) {
	c.t.Helper()
	runs, err := values.Runs(c.ctx, store.RunQuery{Namespace: "default", ID: runID})
	c.check(err)
	events, err := values.Events(c.ctx, store.EventQuery{Namespace: "default", RunID: runID})
	c.check(err)
	edit(events)
	for i, change := range []store.Change{{DeleteRuns: []string{runID}}, {Runs: runs, Events: events}} {
		change.ID, change.Namespace = [16]byte{0xff, byte(i)}, "default"
		results, err := values.Commit(c.ctx, []store.Change{change})
		c.check(err)
		c.equal("outcome", results[0].Outcome, store.Applied)
	}
}

func (c *cluster) storedRecords(kind string) (data []byte) {
	c.t.Helper()
	records, err := c.store.Records(c.ctx, store.RecordQuery{Namespace: "default", Kind: kind})
	c.check(err)
	if len(records) == 0 {
		c.t.Fatalf("there is no record of the kind %s", kind)
	}
	for _, record := range records {
		data = append(data, record.Data...)
	}
	return data
}
