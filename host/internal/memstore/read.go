// Package memstore is a store in memory, for tests.
package memstore

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/reprise-engine/reprise/plugins/store"
)

// Store never fails, and takes no time.
type Store struct {
	mu        sync.Mutex
	applied   map[[16]byte]bool
	workflows map[key]store.Workflow
	runs      map[key]store.Run
	events    map[key][]store.Event
	tasks     map[key]store.Task
	messages  map[key][]store.Message
	workers   map[key]store.Worker
	records   map[key]store.Record
}

type key struct{ namespace, a, b string }

func (k key) compare(other key) int {
	return cmp.Or(cmp.Compare(k.a, other.a), cmp.Compare(k.b, other.b))
}

// New returns an empty store.
func New() *Store {
	return &Store{
		applied: map[[16]byte]bool{}, workflows: map[key]store.Workflow{}, runs: map[key]store.Run{}, events: map[key][]store.Event{},
		tasks: map[key]store.Task{}, messages: map[key][]store.Message{}, workers: map[key]store.Worker{}, records: map[key]store.Record{},
	}
}

// WithSameRecords returns a store that has a copy of the records, and nothing else.
func (s *Store) WithSameRecords() *Store {
	other := New()
	maps.Copy(other.records, s.records)
	return other
}

func (s *Store) lock() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

// Ping implements store.Store.
func (*Store) Ping(context.Context) error { return nil }

// Close does nothing: the rows stay.
func (*Store) Close() error { return nil }

// Count returns how many rows a namespace has in each table. Events count by run, and messages by workflow.
func (s *Store) Count(namespace string) (c struct{ Workflows, Runs, Events, Tasks, Messages, Workers, Records int }) {
	defer s.lock()()
	c.Workflows, c.Runs, c.Events = count(s.workflows, namespace), count(s.runs, namespace), count(s.events, namespace)
	c.Tasks, c.Messages = count(s.tasks, namespace), count(s.messages, namespace)
	c.Workers, c.Records = count(s.workers, namespace), count(s.records, namespace)
	return c
}

func count[Row any](table map[key]Row, namespace string) int {
	return len(matching(table, func(k key, _ *Row) bool { return k.namespace == namespace }))
}

// Unfinished returns the tasks of all namespaces, and the runs that have one of the statuses.
func (s *Store) Unfinished(statuses []string) ([]store.Run, []store.Task) {
	defer s.lock()()
	return matching(s.runs, func(_ key, run *store.Run) bool { return slices.Contains(statuses, run.Status) }),
		matching(s.tasks, func(key, *store.Task) bool { return true })
}

// matching returns rows in order of key.
func matching[Row any](table map[key]Row, match func(key, *Row) bool) []Row {
	var keys []key
	var row Row
	for k := range table {
		if row = table[k]; match(k, &row) {
			keys = append(keys, k)
		}
	}
	slices.SortFunc(keys, func(x, y key) int { return cmp.Or(x.compare(y), cmp.Compare(x.namespace, y.namespace)) })
	found := make([]Row, len(keys))
	for i, k := range keys {
		found[i] = table[k]
	}
	return found
}

func page[Row any](found []Row, limit int) []Row {
	return found[:min(len(found), cmp.Or(limit, store.DefaultLimit))]
}

// is reports whether a value passes a filter, which may be unset.
func is(filter, value string) bool { return filter == "" || filter == value }

// Workflows implements store.Store.
func (s *Store) Workflows(_ context.Context, q store.WorkflowQuery) ([]store.Workflow, error) {
	defer s.lock()()
	return page(matching(s.workflows, func(k key, _ *store.Workflow) bool {
		return k.namespace == q.Namespace && is(q.ID, k.a) && (q.AfterID == "" || k.a > q.AfterID)
	}), q.Limit), nil
}

// Workers implements store.Store.
func (s *Store) Workers(_ context.Context, q store.WorkerQuery) ([]store.Worker, error) {
	defer s.lock()()
	return page(matching(s.workers, func(k key, _ *store.Worker) bool {
		return k.namespace == q.Namespace && is(q.ID, k.a) && (q.AfterID == "" || k.a > q.AfterID)
	}), q.Limit), nil
}

// Runs implements store.Store.
func (s *Store) Runs(_ context.Context, q store.RunQuery) ([]store.Run, error) {
	defer s.lock()()
	found := matching(s.runs, func(k key, run *store.Run) bool {
		lacks := func(want store.AttributeRange) bool {
			return !slices.ContainsFunc(run.Attributes, func(a store.Attribute) bool { return a.Name == want.Name && want.Min <= a.Value && a.Value <= want.Max })
		}
		return k.namespace == q.Namespace && is(q.ID, run.ID) && is(q.WorkflowID, run.WorkflowID) && is(q.Type, run.Type) && is(q.Module, run.Module) &&
			(len(q.Statuses) == 0 || slices.Contains(q.Statuses, run.Status)) && !slices.ContainsFunc(q.Attributes, lacks) &&
			(q.AfterID == "" || run.ID > q.AfterID) && (q.BeforeID == "" || run.ID < q.BeforeID)
	})
	if !q.OldestFirst {
		slices.Reverse(found)
	}
	return page(found, q.Limit), nil
}

// Events implements store.Store.
func (s *Store) Events(_ context.Context, q store.EventQuery) ([]store.Event, error) {
	defer s.lock()()
	events := s.events[key{q.Namespace, q.RunID, ""}]
	first, found := slices.BinarySearchFunc(events, q.AfterSeq, eventAt)
	if found {
		first++
	}
	return page(slices.Clone(events[first:]), q.Limit), nil
}

func eventAt(e store.Event, seq int64) int     { return cmp.Compare(e.Seq, seq) }
func messageAt(m store.Message, seq int64) int { return cmp.Compare(m.Seq, seq) }

// Tasks implements store.Store.
func (s *Store) Tasks(_ context.Context, q store.TaskQuery) ([]store.Task, error) {
	defer s.lock()()
	return page(s.matchingTasks(q), q.Limit), nil
}

// CountTasks implements store.Store.
func (s *Store) CountTasks(_ context.Context, q store.TaskQuery) (int64, error) {
	defer s.lock()()
	return int64(len(s.matchingTasks(q))), nil
}

func (s *Store) matchingTasks(q store.TaskQuery) []store.Task {
	found := matching(s.tasks, func(k key, t *store.Task) bool {
		switch {
		case len(q.Queues) > 0:
			return slices.Contains(q.Queues, t.Queue) && (q.DueBy == 0 || t.DueAt <= q.DueBy)
		case k.namespace != q.Namespace:
			return false
		case q.Lane != "":
			return t.Lane == q.Lane
		case q.Worker != "":
			return t.Worker == q.Worker && is(q.PollKey, t.PollKey)
		default:
			return is(q.RunID, t.RunID) && is(q.ID, t.ID) && (q.After == store.TaskKey{} || k.compare(key{a: q.After.RunID, b: q.After.ID}) > 0)
		}
	})
	if len(q.Queues) > 0 {
		slices.SortStableFunc(found, func(x, y store.Task) int { return cmp.Compare(x.DueAt, y.DueAt) })
	} else if q.Lane != "" {
		slices.SortStableFunc(found, func(x, y store.Task) int { return cmp.Compare(x.Position, y.Position) })
	}
	return found
}

// Messages implements store.Store.
func (s *Store) Messages(_ context.Context, q store.MessageQuery) ([]store.Message, error) {
	defer s.lock()()
	return page(s.matchingMessages(q), q.Limit), nil
}

// CountMessages implements store.Store.
func (s *Store) CountMessages(_ context.Context, q store.MessageQuery) (int64, error) {
	defer s.lock()()
	return int64(len(s.matchingMessages(q))), nil
}

func (s *Store) matchingMessages(q store.MessageQuery) (found []store.Message) {
	for _, m := range s.messages[key{q.Namespace, q.WorkflowID, ""}] {
		if m.Seq > q.AfterSeq && is(q.Stream, m.Stream) && is(q.State, m.State) && is(q.Key, m.Key) && (q.LiveAt == 0 || m.ExpiresAt == 0 || m.ExpiresAt > q.LiveAt) {
			found = append(found, m)
		}
	}
	return found
}

// Records implements store.Store.
func (s *Store) Records(_ context.Context, q store.RecordQuery) ([]store.Record, error) {
	defer s.lock()()
	found := matching(s.records, func(k key, record *store.Record) bool {
		if q.DueBy != 0 {
			return record.DueAt != 0 && record.DueAt <= q.DueBy && k.a == q.Kind
		}
		return is(q.Kind, k.a) && is(q.Key, k.b) && k.namespace == q.Namespace && strings.HasPrefix(k.b, q.KeyPrefix) &&
			(q.After == store.RecordKey{} || k.compare(key{a: q.After.Kind, b: q.After.Key}) > 0)
	})
	if q.DueBy != 0 {
		slices.SortStableFunc(found, func(x, y store.Record) int { return cmp.Compare(x.DueAt, y.DueAt) })
	}
	for i := 0; i < len(found) && q.OmitData; i++ {
		found[i].Data = nil
	}
	return page(found, q.Limit), nil
}
