// Package rows reads and writes what a host stores, as typed values. It knows each kind of
// record, draws versions, and sends a commit again until its outcome is known.
package rows

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/reprise-engine/reprise/plugins/store"
)

// Store is a storage backend with those reads and writes.
type Store struct{ store.Store }

// resendFor is how long a commit is tried before its caller hears that the
// store is down. It rides out the restart of a plugin.
const resendFor = 3 * time.Second

// Apply commits changes, giving each its ID. After an error it is not known
// which of them were applied.
func (s Store) Apply(ctx context.Context, changes ...store.Change) ([]store.Result, error) {
	for i := range changes {
		changes[i].ID = NewID()
	}
	for pause, waited := 20*time.Millisecond, time.Duration(0); ; pause *= 2 {
		results, err := s.Commit(ctx, changes)
		if err == nil && len(results) != len(changes) {
			return nil, fmt.Errorf("the store answered %d changes with %d results", len(changes), len(results))
		}
		if !errors.Is(err, store.ErrUnavailable) || waited+pause > resendFor {
			return results, err
		}
		select {
		case <-time.After(pause):
			waited += pause
		case <-ctx.Done():
			return nil, err
		}
	}
}

// ApplyOne commits a change. The outcome is Applied, or the guard that failed.
func (s Store) ApplyOne(ctx context.Context, change store.Change) (store.Outcome, error) {
	results, err := s.Apply(ctx, change)
	if err != nil {
		return 0, err
	}
	return OutcomeOf(results[0])
}

// OutcomeOf is Applied or the guard that failed, or else an error.
func OutcomeOf(r store.Result) (store.Outcome, error) {
	switch {
	case r.OK():
		return store.Applied, nil
	case r.Outcome == store.Rejected:
		return 0, fmt.Errorf("the store rejected a change: %s", r.Reason)
	default:
		return r.Outcome, nil
	}
}

// First returns the first row of a read, or the zero row.
func First[Row any](rows []Row, err error) (Row, error) {
	if err != nil || len(rows) == 0 {
		var none Row
		return none, err
	}
	return rows[0], nil
}
