package roster

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/recent"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

const (
	// cacheFor bounds how old the heartbeats in a cached list can be.
	cacheFor = 5 * time.Second
	// forgetAfter is when a silent worker is removed. Many take a new ID at each start.
	forgetAfter = 24 * time.Hour
)

// versionKey names a record that is rewritten whenever a worker comes or goes.
var versionKey = store.RecordKey{Kind: rows.KindRoster, Key: "version"}

// Roster reads and writes the workers of every namespace. Times are in microseconds since the epoch.
type Roster struct {
	store    rows.Store
	rollouts recent.Cache[Rollout]

	mu     sync.Mutex // guards cached
	cached map[string]listing
}

type listing struct {
	workers         []*Worker
	version, readAt int64
}

// New returns the roster in a store.
func New(s rows.Store) *Roster { return &Roster{store: s, cached: map[string]listing{}} }

// Find returns nil if no worker has the ID. A damaged registration counts as none, so that its worker registers again.
func (r *Roster) Find(ctx context.Context, namespace, id string) (*Worker, error) {
	w, err := r.find(ctx, namespace, id)
	if err != nil {
		return nil, rows.UnlessDamaged(err)
	}
	return w, nil
}

func (r *Roster) find(ctx context.Context, namespace, id string) (*Worker, error) {
	row, err := rows.First(r.store.Workers(ctx, store.WorkerQuery{Namespace: namespace, ID: id, Limit: 1}))
	if err != nil || row.Incarnation == store.Absent {
		return nil, err
	}
	return decode(row)
}

func decode(row store.Worker) (*Worker, error) {
	w := &Worker{ID: row.ID, Incarnation: row.Incarnation}
	if err := rows.CheckWorker(row); err != nil {
		return w, err
	}
	if err := json.Unmarshal(row.Data, w); err != nil {
		return nil, fmt.Errorf("read worker %q: %w", row.ID, err)
	}
	return w, nil
}

func (w *Worker) write(expect int64) *store.WorkerWrite {
	data, _ := json.Marshal(w) // It holds only plain values.
	return &store.WorkerWrite{Worker: store.Worker{ID: w.ID, Incarnation: w.Incarnation, Data: data}, Expect: expect}
}

// Register stores w as a new incarnation, in place of any earlier one.
func (r *Roster) Register(ctx context.Context, namespace string, w *Worker, now int64) error {
	records := []store.RecordWrite{rows.Put(versionKey, store.Any, nil)}
	for _, name := range w.Workflows {
		records = append(records, rows.PutJSON(typeKey(name), store.Any, listedType{Type: name, Queue: w.Queue}))
	}
	w.RegisteredAt, w.SeenAt, w.Incarnation = now, now, rows.NewVersion()
	for {
		earlier, err := r.find(ctx, namespace, w.ID)
		if rows.UnlessDamaged(err) != nil {
			return err
		}
		expect := store.Absent
		if earlier != nil {
			if name := earlier.changedDefinition(w); name != "" && earlier.LiveAt(now) {
				return problem.New(problem.DefinitionChanged,
					"worker %q is registered with other code for the workflow type %q: give the new code a new worker ID, or deregister the old", w.ID, name)
			}
			expect = earlier.Incarnation
		}
		outcome, err := r.store.ApplyOne(ctx, store.Change{Namespace: namespace, Worker: w.write(expect), Records: records})
		if err != nil || outcome == store.Applied {
			return err
		}
	}
}

// Touch notes a sign of life, and reports whether w is still the registration.
func (r *Roster) Touch(ctx context.Context, namespace string, w *Worker, now int64) (bool, error) {
	change := store.Change{Namespace: namespace}
	if !w.LiveAt(now) {
		change.Records = []store.RecordWrite{rows.Put(versionKey, store.Any, nil)}
	}
	w.SeenAt = now
	change.Worker = w.write(w.Incarnation)
	outcome, err := r.store.ApplyOne(ctx, change)
	return outcome == store.Applied, err
}

// Remove deletes a registration, and reports whether w was still the one.
func (r *Roster) Remove(ctx context.Context, namespace string, w *Worker) (bool, error) {
	outcome, err := r.store.ApplyOne(ctx, store.Change{
		Namespace: namespace,
		Worker:    &store.WorkerWrite{Worker: store.Worker{ID: w.ID}, Expect: w.Incarnation, Delete: true},
		Records:   []store.RecordWrite{rows.Put(versionKey, store.Any, nil)},
	})
	return outcome == store.Applied, err
}

// List reads all workers, in order of ID.
func (r *Roster) List(ctx context.Context, namespace string, now int64) (workers []*Worker, err error) {
	err = store.Each(ctx, r.store.Workers, store.WorkerQuery{Namespace: namespace}, func(row store.Worker) error {
		w, err := decode(row)
		if rows.DamageIn(err) != nil {
			return nil
		}
		if err == nil && now-w.SeenAt > forgetAfter.Microseconds() {
			_, err = r.Remove(ctx, namespace, w)
		} else {
			workers = append(workers, w)
		}
		return err
	})
	return workers, err
}

// Live returns the workers that are not stale, the last registered first. The caller must not change them.
func (r *Roster) Live(ctx context.Context, namespace string, now int64) ([]*Worker, error) {
	version, err := r.store.Record(ctx, namespace, versionKey)
	if err = rows.UnlessDamaged(err); err != nil || version.Version == store.Absent {
		return nil, err
	}
	r.mu.Lock()
	cached := r.cached[namespace]
	r.mu.Unlock()
	if cached.version == version.Version && now-cached.readAt < cacheFor.Microseconds() {
		return cached.workers, nil
	}
	workers, err := r.List(ctx, namespace, now)
	if err != nil {
		return nil, err
	}
	workers = slices.DeleteFunc(workers, func(w *Worker) bool { return !w.LiveAt(now) })
	slices.SortStableFunc(workers, func(a, b *Worker) int { return cmp.Compare(b.RegisteredAt, a.RegisteredAt) })
	r.mu.Lock()
	defer r.mu.Unlock()
	r.cached[namespace] = listing{workers, version.Version, now}
	return workers, nil
}

type listedType struct {
	Type  string `json:"type"`
	Queue string `json:"queue"`
}

func typeKey(workflowType string) store.RecordKey {
	return store.RecordKey{Kind: rows.KindWorkerType, Key: rows.Digest(workflowType)}
}

// LastQueues maps each workflow type that a worker has ever listed to the queue of the last that did.
func (r *Roster) LastQueues(ctx context.Context, namespace string) (map[string]string, error) {
	queues := map[string]string{}
	return queues, r.store.EachWholeRecord(ctx, store.RecordQuery{Namespace: namespace, Kind: rows.KindWorkerType}, func(record store.Record) error {
		listed, err := rows.Decode[listedType](record)
		queues[listed.Type] = listed.Queue
		return err
	})
}
