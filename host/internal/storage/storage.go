// Package storage adds to a store the habits that all of the host shares:
// unique versions, commits that are sent again until their outcome is known,
// and reads of single rows.
package storage

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/google/uuid"

	"github.com/reprise-engine/reprise/plugins/store"
)

// Storage is a store with those habits.
type Storage struct{ store.Store }

// resendFor is how long a commit is tried before its caller hears that the
// store is down. It rides out the restart of a plugin.
const resendFor = 3 * time.Second

// NewVersion returns a version that no row has had. Versions are only ever
// compared for equality, so hosts need not agree on an order.
func NewVersion() int64 { return rand.Int64N(math.MaxInt64) + 1 }

// NewID returns a unique ID. Later ones sort after earlier ones, which keeps
// writes at the end of the store's indexes.
func NewID() uuid.UUID { return uuid.Must(uuid.NewV7()) }

// Apply commits changes, giving each its ID. After an error it is not known
// which of them were applied.
func (s Storage) Apply(ctx context.Context, changes ...store.Change) ([]store.Result, error) {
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
func (s Storage) ApplyOne(ctx context.Context, change store.Change) (store.Outcome, error) {
	results, err := s.Apply(ctx, change)
	switch {
	case err != nil:
		return 0, err
	case results[0].OK():
		return store.Applied, nil
	case results[0].Outcome == store.Rejected:
		return 0, fmt.Errorf("the store rejected a change: %s", results[0].Reason)
	default:
		return results[0].Outcome, nil
	}
}

// Record reads one record. If there is none, its Version is store.Absent.
func (s Storage) Record(ctx context.Context, namespace string, key store.RecordKey) (store.Record, error) {
	return First(s.Records(ctx, store.RecordQuery{Namespace: namespace, Kind: key.Kind, Key: key.Key, Limit: 1}))
}

// PutRecord writes one record if it has the expected version, and reports whether it did.
func (s Storage) PutRecord(ctx context.Context, namespace string, key store.RecordKey, expect int64, data []byte) (bool, error) {
	outcome, err := s.ApplyOne(ctx, store.Change{Namespace: namespace, Records: []store.RecordWrite{Put(key, expect, data)}})
	return outcome == store.Applied, err
}

// Put is the write of a record, under a new version.
func Put(key store.RecordKey, expect int64, data []byte) store.RecordWrite {
	return store.RecordWrite{Record: store.Record{RecordKey: key, Version: NewVersion(), Data: data}, Expect: expect}
}

// Delete is the removal of a record, whatever its version.
func Delete(key store.RecordKey) store.RecordWrite {
	return store.RecordWrite{Record: store.Record{RecordKey: key}, Expect: store.Any, Delete: true}
}

// First returns the first row of a read, or the zero row.
func First[Row any](rows []Row, err error) (Row, error) {
	if err != nil || len(rows) == 0 {
		var none Row
		return none, err
	}
	return rows[0], nil
}

// EachRecord visits every record of a query, page by page.
func (s Storage) EachRecord(ctx context.Context, query store.RecordQuery, visit func(store.Record) error) error {
	for {
		records, err := s.Records(ctx, query)
		if err != nil || len(records) == 0 {
			return err
		}
		for _, record := range records {
			if err := visit(record); err != nil {
				return err
			}
		}
		query.After = records[len(records)-1].RecordKey
	}
}

// Digest makes a short key of parts, so that no two lists of them collide.
func Digest(parts ...string) string {
	joined := make([]byte, 0, 256)
	for _, part := range parts {
		joined = append(binary.AppendUvarint(joined, uint64(len(part))), part...)
	}
	sum := sha256.Sum256(joined)
	return hex.EncodeToString(sum[:16])
}
