// Package envelope wraps the data of every row that a host stores: in a checksum, and
// in an encrypted store also in a seal. Both cover the row's key and its other columns.
//
// The package is exported for reprise's own tools. Its API is not promised to stay as it is.
package envelope

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reprise-engine/reprise/host/internal/keys"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// Options adjust a Store. The zero value suits a store that is not encrypted.
type Options struct {
	Keys *keys.Ring
	// ReadOnly leaves a store without a format as it is.
	ReadOnly bool
	// MustSeal refuses to write users' values until the store is encrypted.
	MustSeal bool
}

// Store reads and writes values, and keeps them in envelopes in the store that it embeds.
//
// A damaged row is read with its data marked, which the Check functions of package rows
// find. If it is written back so, it keeps its stored bytes and stays damaged.
type Store struct {
	store.Store
	options Options
	rowKeys sync.Map // KeyID → *rowKey

	known atomic.Pointer[knownFormat]
	// reading has an item while the format is being read.
	reading chan struct{}
}

// Wrap does no I/O: the store's format is read when it is first needed.
func Wrap(raw store.Store, o Options) *Store {
	return &Store{Store: raw, options: o, reading: make(chan struct{}, 1)}
}

// ErrNoKey is the error for a row that is sealed with a key which the host lacks.
var ErrNoKey = fmt.Errorf("%w: it is encrypted with a key that this host does not have", store.ErrUnavailable)

func (s *Store) rowKey(id KeyID) (*rowKey, error) {
	if key, found := s.rowKeys.Load(id); found {
		return key.(*rowKey), nil
	}
	secretKey := s.options.Keys.Find(func(key []byte) bool { return IDOf(key) == id })
	if secretKey == nil {
		return nil, ErrNoKey
	}
	key := newRowKey(secretKey)
	s.rowKeys.Store(id, key)
	return key, nil
}

// CheckKey returns ErrNoKey if new rows are to be sealed with a key that the host lacks.
func (s *Store) CheckKey(ctx context.Context) error {
	format, err := s.Format(ctx)
	if err == nil && format.Key != 0 {
		_, err = s.rowKey(format.Key)
	}
	return err
}

// open replaces the data of a page's rows by their values. namespace is empty if each row names its own.
func open[Row any](ctx context.Context, s *Store, split table[Row], namespace string, read func() ([]Row, error)) ([]Row, error) {
	// A bare row counts if the store could have any when the read began, since the last may go during it.
	format, err := s.formatForReads(ctx)
	if err != nil {
		return nil, err
	}
	page, err := read()
	if err != nil {
		return nil, err
	}
	var scratch columns
	for i := range page {
		p := split(scratch[:0], namespace, &page[i])
		scratch = p.columns
		value, good := *p.data, false
		if !isWhole(p.columns, value) {
			good = format.Bare && mayBeBare(p)
		} else if value, good, err = unwrap(s.rowKey, p.columns, value); err != nil {
			return nil, err
		}
		if !good {
			value = rows.MarkDamaged(*p.data)
		}
		*p.data = value
	}
	return page, nil
}

// Workflows implements store.Store.
func (s *Store) Workflows(ctx context.Context, q store.WorkflowQuery) ([]store.Workflow, error) {
	return open(ctx, s, workflowParts, q.Namespace, func() ([]store.Workflow, error) { return s.Store.Workflows(ctx, q) })
}

// Runs implements store.Store.
func (s *Store) Runs(ctx context.Context, q store.RunQuery) ([]store.Run, error) {
	return open(ctx, s, runParts, q.Namespace, func() ([]store.Run, error) { return s.Store.Runs(ctx, q) })
}

// Events implements store.Store.
func (s *Store) Events(ctx context.Context, q store.EventQuery) ([]store.Event, error) {
	return open(ctx, s, eventParts, q.Namespace, func() ([]store.Event, error) { return s.Store.Events(ctx, q) })
}

// Tasks implements store.Store.
func (s *Store) Tasks(ctx context.Context, q store.TaskQuery) ([]store.Task, error) {
	return open(ctx, s, taskParts, "", func() ([]store.Task, error) { return s.Store.Tasks(ctx, q) })
}

// Messages implements store.Store.
func (s *Store) Messages(ctx context.Context, q store.MessageQuery) ([]store.Message, error) {
	return open(ctx, s, messageParts, q.Namespace, func() ([]store.Message, error) { return s.Store.Messages(ctx, q) })
}

// Workers implements store.Store.
func (s *Store) Workers(ctx context.Context, q store.WorkerQuery) ([]store.Worker, error) {
	return open(ctx, s, workerParts, q.Namespace, func() ([]store.Worker, error) { return s.Store.Workers(ctx, q) })
}

// Records implements store.Store. With OmitData, nothing is checked.
func (s *Store) Records(ctx context.Context, q store.RecordQuery) ([]store.Record, error) {
	if q.OmitData {
		return s.Store.Records(ctx, q)
	}
	return open(ctx, s, recordParts, "", func() ([]store.Record, error) { return s.Store.Records(ctx, q) })
}

// Commit implements store.Store.
func (s *Store) Commit(ctx context.Context, changes []store.Change) ([]store.Result, error) {
	format, err := s.refresh(ctx, Lifetime)
	if err != nil {
		return nil, err
	}
	if format.IsOriginal() {
		return s.commitBare(ctx, changes)
	}
	w := wrapper{mustSeal: s.options.MustSeal}
	if format.Key != 0 {
		w.key, w.noKey = s.rowKey(format.Key)
	}
	wrapped := make([]store.Change, len(changes))
	for i, change := range changes {
		wrapped[i] = w.change(change)
	}
	if w.err != nil {
		return nil, w.err
	}
	results, err := s.Store.Commit(ctx, wrapped)
	if time.Since(format.readAt) >= heardWithin {
		err = cmp.Or(err, s.rewriteAgainUnless(ctx, format.Key))
	}
	return results, err
}

// rewriteAgainUnless follows a commit so slow that a rewrite may have begun, and passed its rows by, before they were stored.
func (s *Store) rewriteAgainUnless(ctx context.Context, key KeyID) error {
	now, err := s.refresh(ctx, 0)
	if err != nil || now.Key == key {
		return err
	}
	_, err = s.Edit(ctx, func(f *Format) error {
		f.NextRound()
		return nil
	})
	return err
}

// commitBare writes as hosts without envelopes do. Each change requires that its namespace has
// no format yet, so that not even a host which was paused adds a bare row once that is recorded.
func (s *Store) commitBare(ctx context.Context, changes []store.Change) ([]store.Result, error) {
	if s.options.MustSeal {
		return nil, ErrNotUpgraded
	}
	guarded := slices.Clone(changes)
	for i := range guarded {
		guarded[i].Checks = append(slices.Clip(guarded[i].Checks), store.RecordCheck{RecordKey: formatKeys[0], Expect: store.Absent})
	}
	results, err := s.Store.Commit(ctx, guarded)
	if err != nil || !slices.ContainsFunc(results, func(r store.Result) bool { return r.Outcome == store.RecordConflict }) {
		return results, err
	}
	if format, err := s.refresh(ctx, 0); err != nil || format.IsOriginal() {
		return results, err
	}
	// Those that were applied have their receipts, and so act once.
	return s.Commit(ctx, changes)
}

// wrapper puts the rows of changes in envelopes. It keeps its first error.
type wrapper struct {
	// key is nil if the store is not encrypted, or if noKey says why.
	key      *rowKey
	noKey    error
	mustSeal bool
	scratch  columns
	err      error
}

// change returns a copy, since the caller may send c again.
func (w *wrapper) change(c store.Change) store.Change {
	if c.Workflow != nil && !c.Workflow.Delete {
		c.Workflow = new(*c.Workflow)
		w.row(workflowParts(w.scratch, c.Namespace, &c.Workflow.Workflow))
	}
	if c.Worker != nil && !c.Worker.Delete {
		c.Worker = new(*c.Worker)
		w.row(workerParts(w.scratch, c.Namespace, &c.Worker.Worker))
	}
	c.Runs, c.Events, c.Messages = slices.Clone(c.Runs), slices.Clone(c.Events), slices.Clone(c.Messages)
	c.Tasks, c.Records = slices.Clone(c.Tasks), slices.Clone(c.Records)
	for i := range c.Runs {
		w.row(runParts(w.scratch, c.Namespace, &c.Runs[i]))
	}
	for i := range c.Events {
		w.row(eventParts(w.scratch, c.Namespace, &c.Events[i]))
	}
	for i := range c.Messages {
		w.row(messageParts(w.scratch, c.Namespace, &c.Messages[i]))
	}
	for i := range c.Tasks {
		if !c.Tasks[i].Delete {
			w.row(taskParts(w.scratch, c.Namespace, &c.Tasks[i].Task))
		}
	}
	for i := range c.Records {
		if !c.Records[i].Delete {
			w.row(recordParts(w.scratch, c.Namespace, &c.Records[i].Record))
		}
	}
	return c
}

var errNotSealed = fmt.Errorf("%w: its encryption has not been turned on yet", store.ErrUnavailable)

func (w *wrapper) row(p parts) {
	w.scratch = p.columns[:0]
	switch stored, damaged := rows.CutDamageMark(*p.data); {
	case damaged:
		*p.data = stored
	case isNeverSealed(p.kind):
		*p.data = wrap(nil, p.columns, *p.data)
	case w.noKey != nil:
		w.err = w.noKey
	case w.key == nil && w.mustSeal:
		w.err = errNotSealed
	default:
		*p.data = wrap(w.key, p.columns, *p.data)
	}
}
