package main

import (
	bolt "go.etcd.io/bbolt"

	"github.com/reprise-engine/reprise/plugins/store"
)

// The first part of an index entry names its index. These names, the buckets'
// and the order of each table's fields are the file format.
const (
	runsByWorkflow   = "rw"
	runsByType       = "rt"
	runsByStatus     = "rs"
	runsByModule     = "rm"
	runsByAttribute  = "ra"
	tasksByQueue     = "tq"
	tasksByLane      = "tl"
	tasksByWorker    = "tw"
	messagesByStream = "ms"
	messagesByKey    = "mk"
	recordsByDue     = "cd"
)

var (
	indexBucket   = []byte("indexes")
	receiptBucket = []byte("receipts")
)

var workflows = table[store.Workflow]{
	bucket: []byte("workflows"),
	key:    func(ns string, w *store.Workflow) key { return tuple(ns, w.ID) },
	fields: func(w *store.Workflow) []any { return []any{&w.ID, &w.Version, &w.Data} },
	data:   func(w *store.Workflow) *[]byte { return &w.Data },
}

var runs = table[store.Run]{
	bucket: []byte("runs"),
	key:    func(ns string, r *store.Run) key { return tuple(ns, r.ID) },
	fields: func(r *store.Run) []any {
		return []any{&r.ID, &r.WorkflowID, &r.Type, &r.Status, &r.Module, &r.Attributes, &r.Data}
	},
	data: func(r *store.Run) *[]byte { return &r.Data },
	entries: func(ns string, r *store.Run) []key {
		entries := []key{
			tuple(runsByWorkflow, ns, r.WorkflowID, r.ID),
			tuple(runsByType, ns, r.Type, r.ID),
			tuple(runsByStatus, ns, r.Status, r.ID),
			tuple(runsByModule, ns, r.Module, r.ID),
		}
		for _, a := range r.Attributes {
			entries = append(entries, tuple(runsByAttribute, ns, a.Name, a.Value, r.ID))
		}
		return entries
	},
}

var events = table[store.Event]{
	bucket: []byte("events"),
	key:    func(ns string, e *store.Event) key { return tuple(ns, e.RunID, e.Seq) },
	fields: func(e *store.Event) []any { return []any{&e.RunID, &e.Seq, &e.Data} },
	data:   func(e *store.Event) *[]byte { return &e.Data },
}

var tasks = table[store.Task]{
	bucket: []byte("tasks"),
	key:    func(ns string, t *store.Task) key { return tuple(ns, t.RunID, t.ID) },
	fields: func(t *store.Task) []any {
		return []any{&t.Namespace, &t.RunID, &t.ID, &t.Version, &t.Queue, &t.DueAt,
			&t.Lane, &t.Position, &t.Worker, &t.Incarnation, &t.PollKey, &t.Data}
	},
	data: func(t *store.Task) *[]byte { return &t.Data },
	entries: func(ns string, t *store.Task) []key {
		entries := []key{tuple(tasksByQueue, t.Queue, t.DueAt, ns, t.RunID, t.ID)}
		if t.Lane != "" {
			entries = append(entries, tuple(tasksByLane, ns, t.Lane, t.Position, t.RunID, t.ID))
		}
		if t.Worker != "" {
			entries = append(entries, tuple(tasksByWorker, ns, t.Worker, t.PollKey, t.RunID, t.ID))
		}
		return entries
	},
}

var messages = table[store.Message]{
	bucket: []byte("messages"),
	key:    func(ns string, m *store.Message) key { return tuple(ns, m.WorkflowID, m.Seq) },
	fields: func(m *store.Message) []any {
		return []any{&m.WorkflowID, &m.Seq, &m.Stream, &m.State, &m.Key, &m.ExpiresAt, &m.Data}
	},
	data: func(m *store.Message) *[]byte { return &m.Data },
	entries: func(ns string, m *store.Message) []key {
		entries := []key{tuple(messagesByStream, ns, m.WorkflowID, m.Stream, m.State, m.Seq)}
		if m.Key != "" {
			entries = append(entries, tuple(messagesByKey, ns, m.WorkflowID, m.Key, m.Seq))
		}
		return entries
	},
}

var workers = table[store.Worker]{
	bucket: []byte("workers"),
	key:    func(ns string, w *store.Worker) key { return tuple(ns, w.ID) },
	fields: func(w *store.Worker) []any { return []any{&w.ID, &w.Incarnation, &w.Data} },
	data:   func(w *store.Worker) *[]byte { return &w.Data },
}

var records = table[store.Record]{
	bucket: []byte("records"),
	key:    func(ns string, r *store.Record) key { return tuple(ns, r.Kind, r.Key) },
	fields: func(r *store.Record) []any {
		return []any{&r.Namespace, &r.Kind, &r.Key, &r.Version, &r.DueAt, &r.Data}
	},
	data: func(r *store.Record) *[]byte { return &r.Data },
	entries: func(ns string, r *store.Record) []key {
		if r.DueAt == 0 {
			return nil
		}
		return []key{tuple(recordsByDue, r.Kind, r.DueAt, ns, r.Key)}
	},
}

func createBuckets(tx *bolt.Tx) error {
	for _, name := range [][]byte{
		indexBucket, receiptBucket, workflows.bucket, runs.bucket, events.bucket,
		tasks.bucket, messages.bucket, workers.bucket, records.bucket,
	} {
		if _, err := tx.CreateBucketIfNotExists(name); err != nil {
			return err
		}
	}
	return nil
}
