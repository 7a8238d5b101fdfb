package main

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/plugins/store"
)

func (s *boltStore) Workflows(ctx context.Context, q store.WorkflowQuery) ([]store.Workflow, error) {
	return search[store.Workflow]{table: workflows, paths: byID(q.Namespace, q.ID, q.AfterID)}.page(ctx, s, q.Limit)
}

func (s *boltStore) Workers(ctx context.Context, q store.WorkerQuery) ([]store.Worker, error) {
	return search[store.Worker]{table: workers, paths: byID(q.Namespace, q.ID, q.AfterID)}.page(ctx, s, q.Limit)
}

func byID(ns, id, afterID string) []path {
	keys := under(ns)
	if id != "" {
		keys = under(ns, id)
	}
	if afterID != "" {
		keys = keys.after(ns, afterID)
	}
	return []path{{span: keys}}
}

func (s *boltStore) Events(ctx context.Context, q store.EventQuery) ([]store.Event, error) {
	keys := under(q.Namespace, q.RunID).after(q.Namespace, q.RunID, q.AfterSeq)
	return search[store.Event]{table: events, paths: []path{{span: keys}}}.page(ctx, s, q.Limit)
}

func (s *boltStore) Runs(ctx context.Context, q store.RunQuery) ([]store.Run, error) {
	return search[store.Run]{
		table: runs,
		paths: runPaths(q),
		keep:  func(r store.Run) bool { return runMatches(q, r) },
		order: func(a, b store.Run) int {
			if q.OldestFirst {
				return cmp.Compare(a.ID, b.ID)
			}
			return cmp.Compare(b.ID, a.ID)
		},
	}.page(ctx, s, q.Limit)
}

// runPaths picks the index that is likely to be narrowest. All end in the run's
// ID, so they share their order and their bounds.
func runPaths(q store.RunQuery) []path {
	ns := q.Namespace
	bounded := func(indexed bool, prefix ...any) path {
		keys := under(prefix...)
		if q.AfterID != "" {
			keys = keys.after(append(prefix, q.AfterID)...)
		}
		if q.BeforeID != "" {
			keys = keys.before(append(prefix, q.BeforeID)...)
		}
		return path{span: keys, indexed: indexed, backward: !q.OldestFirst}
	}
	exact := slices.IndexFunc(q.Attributes, func(a store.AttributeRange) bool { return a.Min == a.Max })
	switch {
	case q.ID != "":
		return []path{{span: under(ns, q.ID)}}
	case q.WorkflowID != "":
		return []path{bounded(true, runsByWorkflow, ns, q.WorkflowID)}
	case exact >= 0:
		return []path{bounded(true, runsByAttribute, ns, q.Attributes[exact].Name, q.Attributes[exact].Min)}
	case len(q.Statuses) > 0:
		var paths []path
		for _, status := range distinct(q.Statuses) {
			paths = append(paths, bounded(true, runsByStatus, ns, status))
		}
		return paths
	case q.Module != "":
		return []path{bounded(true, runsByModule, ns, q.Module)}
	case q.Type != "":
		return []path{bounded(true, runsByType, ns, q.Type)}
	}
	return []path{bounded(false, ns)}
}

func runMatches(q store.RunQuery, r store.Run) bool {
	for _, want := range q.Attributes {
		if !slices.ContainsFunc(r.Attributes, func(a store.Attribute) bool {
			return a.Name == want.Name && want.Min <= a.Value && a.Value <= want.Max
		}) {
			return false
		}
	}
	return matches(q.WorkflowID, r.WorkflowID) && matches(q.Type, r.Type) && matches(q.Module, r.Module) &&
		(len(q.Statuses) == 0 || slices.Contains(q.Statuses, r.Status)) &&
		(q.AfterID == "" || r.ID > q.AfterID) && (q.BeforeID == "" || r.ID < q.BeforeID)
}

func (s *boltStore) Tasks(ctx context.Context, q store.TaskQuery) ([]store.Task, error) {
	return taskSearch(q).page(ctx, s, q.Limit)
}

func (s *boltStore) CountTasks(ctx context.Context, q store.TaskQuery) (int64, error) {
	return taskSearch(q).count(ctx, s)
}

func taskSearch(q store.TaskQuery) search[store.Task] {
	ns, found := q.Namespace, search[store.Task]{table: tasks}
	switch {
	case len(q.Queues) > 0:
		found.order = func(a, b store.Task) int { return cmp.Compare(a.DueAt, b.DueAt) }
		for _, queue := range distinct(q.Queues) {
			keys := under(tasksByQueue, queue)
			if q.DueBy != 0 {
				keys.hi = tuple(tasksByQueue, queue, q.DueBy).next()
			}
			found.paths = append(found.paths, path{span: keys, indexed: true})
		}
	case q.Lane != "":
		found.paths = []path{{span: under(tasksByLane, ns, q.Lane), indexed: true}}
	case q.Worker != "" && q.PollKey != "":
		found.paths = []path{{span: under(tasksByWorker, ns, q.Worker, q.PollKey), indexed: true}}
	case q.Worker != "":
		found.paths = []path{{span: under(tasksByWorker, ns, q.Worker), indexed: true}}
	default:
		keys := under(ns)
		if q.RunID != "" && q.ID != "" {
			keys = under(ns, q.RunID, q.ID)
		} else if q.RunID != "" {
			keys = under(ns, q.RunID)
		}
		if q.After != (store.TaskKey{}) {
			keys = keys.after(ns, q.After.RunID, q.After.ID)
		}
		found.paths = []path{{span: keys}}
		found.keep = func(t store.Task) bool { return matches(q.ID, t.ID) }
	}
	return found
}

func (s *boltStore) Messages(ctx context.Context, q store.MessageQuery) ([]store.Message, error) {
	return messageSearch(q).page(ctx, s, q.Limit)
}

func (s *boltStore) CountMessages(ctx context.Context, q store.MessageQuery) (int64, error) {
	return messageSearch(q).count(ctx, s)
}

func messageSearch(q store.MessageQuery) search[store.Message] {
	prefix, indexed := []any{q.Namespace, q.WorkflowID}, false
	if q.Key != "" {
		prefix, indexed = []any{messagesByKey, q.Namespace, q.WorkflowID, q.Key}, true
	} else if q.Stream != "" && q.State != "" {
		prefix, indexed = []any{messagesByStream, q.Namespace, q.WorkflowID, q.Stream, q.State}, true
	}
	return search[store.Message]{
		table: messages,
		paths: []path{{span: under(prefix...).after(append(prefix, q.AfterSeq)...), indexed: indexed}},
		keep: func(m store.Message) bool {
			return matches(q.Stream, m.Stream) && matches(q.State, m.State) &&
				(q.LiveAt == 0 || m.ExpiresAt == 0 || m.ExpiresAt > q.LiveAt)
		},
	}
}

func (s *boltStore) Records(ctx context.Context, q store.RecordQuery) ([]store.Record, error) {
	ns := q.Namespace
	p := path{span: under(ns)}
	switch {
	case q.DueBy != 0:
		p = path{span: span{tuple(recordsByDue, q.Kind), tuple(recordsByDue, q.Kind, q.DueBy).next()}, indexed: true}
	case q.Key != "":
		p.span = under(ns, q.Kind, q.Key)
	case q.Kind != "":
		p.span = underPrefix(ns, q.Kind, q.KeyPrefix)
	}
	if q.DueBy == 0 && q.After != (store.RecordKey{}) {
		p.span = p.after(ns, q.After.Kind, q.After.Key)
	}
	return search[store.Record]{
		table:    records,
		paths:    []path{p},
		keep:     func(r store.Record) bool { return q.DueBy != 0 || strings.HasPrefix(r.Key, q.KeyPrefix) },
		omitData: q.OmitData,
	}.page(ctx, s, q.Limit)
}

// matches applies a filter that is off when it is empty.
func matches(filter, value string) bool {
	return filter == "" || filter == value
}

func distinct(values []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}
