package simulation

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/plugins/storetest"
)

func TestTheSimulatedStoreKeepsTheContract(t *testing.T) {
	r := newRows()
	connect := storetest.Shared(func() (store.Store, error) { return r, nil })
	storetest.Run(t, func(t *testing.T) store.Store {
		s, err := connect()
		must(t, err)
		return s
	})
}

// rows is a store in memory that never fails, and takes no time. A link adds both.
type rows struct {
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

func newRows() *rows {
	return &rows{
		applied: map[[16]byte]bool{}, workflows: map[key]store.Workflow{}, runs: map[key]store.Run{}, events: map[key][]store.Event{},
		tasks: map[key]store.Task{}, messages: map[key][]store.Message{}, workers: map[key]store.Worker{}, records: map[key]store.Record{},
	}
}

func (r *rows) withSameRecords() *rows {
	other := newRows()
	maps.Copy(other.records, r.records)
	return other
}

func (r *rows) lock() (unlock func()) {
	r.mu.Lock()
	return r.mu.Unlock
}

func (*rows) Ping(context.Context) error { return nil }
func (*rows) Close() error               { return nil }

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

func (r *rows) Workflows(_ context.Context, q store.WorkflowQuery) ([]store.Workflow, error) {
	defer r.lock()()
	return page(matching(r.workflows, func(k key, _ *store.Workflow) bool {
		return k.namespace == q.Namespace && is(q.ID, k.a) && (q.AfterID == "" || k.a > q.AfterID)
	}), q.Limit), nil
}

func (r *rows) Workers(_ context.Context, q store.WorkerQuery) ([]store.Worker, error) {
	defer r.lock()()
	return page(matching(r.workers, func(k key, _ *store.Worker) bool {
		return k.namespace == q.Namespace && is(q.ID, k.a) && (q.AfterID == "" || k.a > q.AfterID)
	}), q.Limit), nil
}

func (r *rows) Runs(_ context.Context, q store.RunQuery) ([]store.Run, error) {
	defer r.lock()()
	found := matching(r.runs, func(k key, run *store.Run) bool {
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

func (r *rows) Events(_ context.Context, q store.EventQuery) ([]store.Event, error) {
	defer r.lock()()
	events := r.events[key{q.Namespace, q.RunID, ""}]
	first, found := slices.BinarySearchFunc(events, q.AfterSeq, eventAt)
	if found {
		first++
	}
	return page(slices.Clone(events[first:]), q.Limit), nil
}

func eventAt(e store.Event, seq int64) int     { return cmp.Compare(e.Seq, seq) }
func messageAt(m store.Message, seq int64) int { return cmp.Compare(m.Seq, seq) }

func (r *rows) Tasks(_ context.Context, q store.TaskQuery) ([]store.Task, error) {
	defer r.lock()()
	return page(r.matchingTasks(q), q.Limit), nil
}

func (r *rows) CountTasks(_ context.Context, q store.TaskQuery) (int64, error) {
	defer r.lock()()
	return int64(len(r.matchingTasks(q))), nil
}

func (r *rows) matchingTasks(q store.TaskQuery) []store.Task {
	found := matching(r.tasks, func(k key, t *store.Task) bool {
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

func (r *rows) Messages(_ context.Context, q store.MessageQuery) ([]store.Message, error) {
	defer r.lock()()
	return page(r.matchingMessages(q), q.Limit), nil
}

func (r *rows) CountMessages(_ context.Context, q store.MessageQuery) (int64, error) {
	defer r.lock()()
	return int64(len(r.matchingMessages(q))), nil
}

func (r *rows) matchingMessages(q store.MessageQuery) (found []store.Message) {
	for _, m := range r.messages[key{q.Namespace, q.WorkflowID, ""}] {
		if m.Seq > q.AfterSeq && is(q.Stream, m.Stream) && is(q.State, m.State) && is(q.Key, m.Key) && (q.LiveAt == 0 || m.ExpiresAt == 0 || m.ExpiresAt > q.LiveAt) {
			found = append(found, m)
		}
	}
	return found
}

func (r *rows) Records(_ context.Context, q store.RecordQuery) ([]store.Record, error) {
	defer r.lock()()
	found := matching(r.records, func(k key, record *store.Record) bool {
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
