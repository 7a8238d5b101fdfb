// Package store is the contract between a host and a storage backend: a few
// reads and one write.
//
// A store keeps rows and checks guards. It gives no meaning to what it holds.
// Every string in this package is a run of arbitrary bytes, which a store
// keeps, compares and orders exactly, byte by byte. Every time is in
// microseconds since the Unix epoch and comes from the caller: a store
// compares times with each other, and uses its own clock only to expire receipts.
//
// A read sees every change whose Commit returned before the read began, on any
// host, and none that is not yet synced. Reading what does not exist gives no rows and no error.
//
// In every query, fields that are zero do not filter, the others must all
// match, and Limit is the most rows to return. A Limit of zero is DefaultLimit.
// Namespace, EventQuery.RunID and MessageQuery.WorkflowID filter even when they
// are empty. Rows that tie in a query's order may come in any order. A host
// repeats no value in a list, and sets TaskQuery.ID only with RunID.
package store

import (
	"context"
	"errors"
)

// Store is a storage backend. Its methods are safe for concurrent use, and
// several hosts may use the same database at once.
type Store interface {
	// Commit applies each change, all of it or none of it, and returns one
	// result for each, in order. An applied change is synced to disk before
	// Commit returns. Changes act as if they ran one after another, so of two
	// that expect the same version one is applied and one conflicts. A change
	// that fails does not affect the others.
	//
	// After an error, each change may or may not have been applied. The caller
	// finds out by sending it again with the same ID. It never alters a change,
	// so a store may go on reading one after ctx has ended.
	Commit(ctx context.Context, changes []Change) ([]Result, error)

	Workflows(ctx context.Context, q WorkflowQuery) ([]Workflow, error)
	Runs(ctx context.Context, q RunQuery) ([]Run, error)
	Events(ctx context.Context, q EventQuery) ([]Event, error)
	Tasks(ctx context.Context, q TaskQuery) ([]Task, error)
	Messages(ctx context.Context, q MessageQuery) ([]Message, error)
	Workers(ctx context.Context, q WorkerQuery) ([]Worker, error)
	Records(ctx context.Context, q RecordQuery) ([]Record, error)

	// CountTasks and CountMessages count the rows that match, ignoring Limit.
	CountTasks(ctx context.Context, q TaskQuery) (int64, error)
	CountMessages(ctx context.Context, q MessageQuery) (int64, error)

	// Ping returns nil if the store can serve, and otherwise says why not.
	Ping(ctx context.Context) error
	// Close waits for commits in flight and releases the database. Every call
	// after it fails.
	Close() error
}

// ErrUnavailable is wrapped by errors that may pass: the database is down,
// busy or out of space, or the plugin is restarting.
var ErrUnavailable = errors.New("the store is unavailable")

// The longest keys that a host writes, in bytes. A store accepts these, and
// rejects a change with a longer key rather than cut it short.
const (
	// MaxShortKeyBytes bounds namespaces, run and task IDs, statuses, states,
	// module hashes, record kinds, queues, lanes and poll keys.
	MaxShortKeyBytes = 128
	// MaxKeyBytes bounds all other keys.
	MaxKeyBytes = 1024
)

// PageBytes bounds a read: a store may end a page early, after at least one
// row, once the page holds this much Data. Only a page with fewer rows than
// the query's Limit and less Data than this is sure to be the last.
const PageBytes = 8 << 20

// SchemaNamespace is written by no host. A store may put one record there, whose Version is that of its own
// schema. From 2 on it promises that hosts which write rows without checksums can no longer open the store.
// A host then adds checksums to older rows by itself, and otherwise waits for an operator's word.
const SchemaNamespace = "\x00schema"
