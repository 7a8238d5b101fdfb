package envelope

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// Format says how a store's rows are written, and what older ones may be left. Its JSON is stored.
type Format struct {
	// Round counts the changes of format. It is zero for a store whose rows are still written bare.
	Round int64 `json:"round"`
	// Key is the one that rows are sealed with, or zero.
	Key KeyID `json:"key,omitempty"`
	// Bare means that rows without an envelope may be left.
	Bare bool `json:"bare,omitempty"`
	// Rewrite is set until every row is in this format.
	Rewrite *Rewrite `json:"rewrite,omitempty"`
}

// Rewrite is how the rewriting of older rows stands. Times are in microseconds since the epoch.
type Rewrite struct {
	// NotBefore is when every host has heard of the format.
	NotBefore int64 `json:"not_before,omitempty"`
	// Secrets means that the secret key has changed.
	Secrets bool `json:"secrets,omitempty"`
	// Owner is a number that the process which is at work has drawn. Another takes over at Until.
	Owner int64 `json:"owner,omitempty"`
	Until int64 `json:"until,omitempty"`
	// Runs counts those that the owner has been through, and Rows what it has rewritten.
	Runs int64 `json:"runs,omitempty"`
	Rows int64 `json:"rows,omitempty"`
}

// IsOriginal reports whether hosts without envelopes may still be using the store.
func (f Format) IsOriginal() bool { return f.Round == 0 }

// Fits reports whether a row's stored data is written as new rows are. kind is that of a record, or empty.
func (f Format) Fits(kind string, stored []byte) bool {
	if !looksWrapped(stored) || (f.Bare && isAnyBytes(kind)) {
		return false
	}
	return keyIDIn(stored) == f.Key || isNeverSealed(kind)
}

// Lifetime is the longest that a host writes in a format without reading it again.
const Lifetime = time.Second

// heardWithin is how long a rewrite waits for the commits of hosts that had not heard of its format.
const heardWithin = 3 * Lifetime

// ErrNotUpgraded refuses what needs envelopes.
var ErrNotUpgraded = errors.New("the store has the first format, whose rows cannot be sealed: once its older hosts are gone, run reprise store upgrade")

// The format is stored twice, so that no one damaged row stops every run.
var formatKeys = []store.RecordKey{{Kind: rows.KindFormat, Key: "first"}, {Kind: rows.KindFormat, Key: "second"}}

type knownFormat struct {
	Format
	// versions are those of formatKeys.
	versions [2]int64
	readAt   time.Time
}

// Format returns the store's format, as it was within the last Lifetime.
func (s *Store) Format(ctx context.Context) (Format, error) {
	known, err := s.refresh(ctx, Lifetime)
	return known.Format, err
}

// formatForReads reads the format again only while it allows bare rows, which never come back.
func (s *Store) formatForReads(ctx context.Context) (Format, error) {
	if known := s.known.Load(); known != nil && !known.Bare {
		return known.Format, nil
	}
	return s.Format(ctx)
}

func (s *Store) refresh(ctx context.Context, maxAge time.Duration) (knownFormat, error) {
	if known := s.known.Load(); known != nil && time.Since(known.readAt) < maxAge {
		return *known, nil
	}
	select {
	case s.reading <- struct{}{}:
		defer func() { <-s.reading }()
	case <-ctx.Done():
		return knownFormat{}, context.Cause(ctx)
	}
	last := s.known.Load()
	if last != nil && time.Since(last.readAt) < maxAge {
		return *last, nil
	}
	known, err := s.readFormat(ctx)
	if err == nil && known.IsOriginal() && last != nil && !last.IsOriginal() {
		err = errors.New("the record of the store's format has gone")
	}
	if err == nil && known.IsOriginal() && last == nil && !s.options.ReadOnly {
		known, err = s.adopt(ctx, known)
	}
	if err != nil {
		return knownFormat{}, err
	}
	s.known.Store(&known)
	return known, nil
}

func (s *Store) readFormat(ctx context.Context) (knownFormat, error) {
	known := knownFormat{Format: Format{Bare: true}, readAt: time.Now()}
	records, err := s.Store.Records(ctx, store.RecordQuery{Namespace: rows.DefaultNamespace, Kind: rows.KindFormat})
	if err != nil {
		return known, err
	}
	for _, record := range records {
		for i, key := range formatKeys {
			if record.RecordKey == key {
				known.versions[i] = record.Version
			}
		}
		if known.IsOriginal() && isWhole(recordParts(nil, "", &record).columns, record.Data) {
			known.Format = Format{}
			if err := json.Unmarshal(record.Data[headBytes:], &known.Format); err != nil {
				return known, fmt.Errorf("read the store's format: %w", err)
			}
		}
	}
	if len(records) > 0 && known.IsOriginal() {
		return known, &rows.Damage{Row: "each record of the store's format", Shared: true}
	}
	return known, nil
}

// adopt gives a format to a store that has none, if no host without envelopes can be using it.
func (s *Store) adopt(ctx context.Context, original knownFormat) (knownFormat, error) {
	schema, err := s.SchemaVersion(ctx)
	if err != nil || schema == 1 {
		return original, err
	}
	empty, err := s.isEmpty(ctx)
	if err != nil {
		return original, err
	}
	switch {
	case empty:
		_, err = s.writeFormat(ctx, original, Format{Round: 1})
	case schema > 1:
		_, err = s.writeFormat(ctx, original, Format{Round: 1, Bare: true, Rewrite: &Rewrite{}})
	}
	if err != nil {
		return original, err
	}
	// Another host may have been first.
	return s.readFormat(ctx)
}

// SchemaVersion is that of a store which says so, or else zero. From 2 on, such a store shuts out hosts without envelopes.
func (s *Store) SchemaVersion(ctx context.Context) (int64, error) {
	record, err := rows.First(s.Store.Records(ctx, store.RecordQuery{Namespace: store.SchemaNamespace, OmitData: true, Limit: 1}))
	return record.Version, err
}

// isEmpty looks only at the default namespace, where any other has a record.
func (s *Store) isEmpty(ctx context.Context) (bool, error) {
	records, recordsErr := s.Store.Records(ctx, store.RecordQuery{Namespace: rows.DefaultNamespace, OmitData: true, Limit: 1})
	workflows, workflowsErr := s.Store.Workflows(ctx, store.WorkflowQuery{Namespace: rows.DefaultNamespace, Limit: 1})
	return len(records)+len(workflows) == 0, errors.Join(recordsErr, workflowsErr)
}

func (s *Store) writeFormat(ctx context.Context, before knownFormat, format Format, also ...store.RecordWrite) (bool, error) {
	for i, key := range formatKeys {
		also = append(also, rows.PutJSON(key, before.versions[i], format))
	}
	change := new(wrapper).change(store.Change{Namespace: rows.DefaultNamespace, Records: also})
	outcome, err := rows.Store{Store: s.Store}.ApplyOne(ctx, change)
	return outcome == store.Applied, err
}

// Edit changes the format, and starts again if another process has changed it meanwhile.
// also is written with it. Those records must be of kinds that are never sealed, and have no guards.
func (s *Store) Edit(ctx context.Context, edit func(*Format) error, also ...store.RecordWrite) (Format, error) {
	for written := false; ; {
		known, err := s.refresh(ctx, 0)
		if err != nil || written {
			return known.Format, err
		}
		format := known.Format
		if format.Rewrite != nil {
			format.Rewrite = new(*format.Rewrite)
		}
		if err := edit(&format); err != nil {
			return known.Format, err
		}
		if written, err = s.writeFormat(ctx, known, format, also...); err != nil {
			return known.Format, err
		}
	}
}

// NextRound has all rows rewritten in the format, once every host writes it.
func (f *Format) NextRound() {
	f.Round++
	f.Rewrite = &Rewrite{NotBefore: time.Now().Add(heardWithin).UnixMicro(), Secrets: f.Rewrite != nil && f.Rewrite.Secrets}
}

// StopBareWrites makes the commits of hosts that have not heard of the format fail in a namespace.
func (s *Store) StopBareWrites(ctx context.Context, namespace string) error {
	_, err := rows.Store{Store: s}.Write(ctx, namespace, rows.Put(formatKeys[0], store.Absent, nil))
	return err
}
