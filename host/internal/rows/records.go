package rows

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/reprise-engine/reprise/plugins/store"
)

// Decode reads a record that holds JSON. One that is absent gives the zero value.
func Decode[T any](record store.Record) (value T, err error) {
	if err = CheckRecord(record); err == nil && record.Version != store.Absent {
		if err = json.Unmarshal(record.Data, &value); err != nil {
			err = fmt.Errorf("read the %s %q: %w", record.Kind, record.Key, err)
		}
	}
	return value, err
}

// Load is Record and Decode.
func Load[T any](ctx context.Context, s Store, namespace string, key store.RecordKey) (value T, version int64, err error) {
	record, err := s.Record(ctx, namespace, key)
	if err == nil {
		value, err = Decode[T](record)
	}
	return value, record.Version, err
}

// PutJSON is Put for a value that always encodes.
func PutJSON(key store.RecordKey, expect int64, value any) store.RecordWrite {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return Put(key, expect, data)
}

// Write commits records together, and reports whether their guards held.
func (s Store) Write(ctx context.Context, namespace string, writes ...store.RecordWrite) (bool, error) {
	outcome, err := s.ApplyOne(ctx, store.Change{Namespace: namespace, Records: writes})
	return outcome == store.Applied, err
}

// Edit changes a record that holds JSON, starting again if another host has meanwhile. A damaged one starts as the zero value.
func Edit[T any](ctx context.Context, s Store, namespace string, key store.RecordKey, edit func(value *T, exists bool) error) (T, error) {
	for {
		value, version, err := Load[T](ctx, s, namespace, key)
		if err = UnlessDamaged(err); err == nil {
			err = edit(&value, version != store.Absent)
		}
		if err != nil {
			return value, err
		}
		if written, err := s.Write(ctx, namespace, PutJSON(key, version, value)); written || err != nil {
			return value, err
		}
	}
}

// Record reads one record. If there is none, its Version is store.Absent. One that is damaged comes with its error.
func (s Store) Record(ctx context.Context, namespace string, key store.RecordKey) (store.Record, error) {
	record, err := First(s.Records(ctx, store.RecordQuery{Namespace: namespace, Kind: key.Kind, Key: key.Key, Limit: 1}))
	return record, cmp.Or(err, CheckRecord(record))
}

// UnlessDamaged is for a caller that is about to replace or delete the row which it has read.
func UnlessDamaged(err error) error {
	if DamageIn(err) != nil {
		return nil
	}
	return err
}

// Put is the write of a record, under a new version.
func Put(key store.RecordKey, expect int64, data []byte) store.RecordWrite {
	return store.RecordWrite{Record: store.Record{RecordKey: key, Version: NewVersion(), Data: data}, Expect: expect}
}

// Delete is the removal of a record, whatever its version.
func Delete(key store.RecordKey) store.RecordWrite {
	return store.RecordWrite{Record: store.Record{RecordKey: key}, Expect: store.Any, Delete: true}
}

// EachRecord visits every record of a query, and stops at one that is damaged.
func (s Store) EachRecord(ctx context.Context, query store.RecordQuery, visit func(store.Record) error) error {
	return store.Each(ctx, s.Records, query, func(record store.Record) error {
		if err := CheckRecord(record); err != nil {
			return err
		}
		return visit(record)
	})
}

// EachWholeRecord passes over damaged records. It is for those that do not depend on each other.
func (s Store) EachWholeRecord(ctx context.Context, query store.RecordQuery, visit func(store.Record) error) error {
	return store.Each(ctx, s.Records, query, func(record store.Record) error {
		if isDamaged(record.Data) {
			return nil
		}
		return visit(record)
	})
}

// Namespaces lists their names, the default one first.
func (s Store) Namespaces(ctx context.Context) ([]string, error) {
	names := []string{DefaultNamespace}
	err := s.EachRecord(ctx, store.RecordQuery{Namespace: DefaultNamespace, Kind: KindNamespace, OmitData: true}, func(record store.Record) error {
		if record.Key != DefaultNamespace {
			names = append(names, record.Key)
		}
		return nil
	})
	return names, err
}
