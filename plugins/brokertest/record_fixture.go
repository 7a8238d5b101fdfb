package brokertest

import (
	"bytes"
	"fmt"

	"github.com/reprise-engine/reprise/plugins/broker"
)

// The cases' clock is in 2001, so a broker that reads its own finds everything expired.
// It has too many digits for a careless conversion through a float.
const (
	second int64 = 1_000_000
	epoch        = 1_000_000_000*second + 123_457
	// lastExpiry is when all of the cases' records have expired.
	lastExpiry = epoch + 3600*second
)

// record returns a record that no other case has, which lives from epoch for a minute.
func (f *fixture) record(name string, version int64) broker.Record {
	return broker.Record{Key: f.from + name, Version: version, ExpiresAt: epoch + 60*second, Data: fmt.Append(nil, name, version)}
}

func absent(r broker.Record) broker.Record { return broker.Record{Key: r.Key} }

func same(a, b broker.Record) bool {
	return a.Key == b.Key && a.Version == b.Version && a.ExpiresAt == b.ExpiresAt && bytes.Equal(a.Data, b.Data)
}

func show(r broker.Record) string {
	return fmt.Sprintf("{key %.64q, version %d, expiry %d, data %.64q}", r.Key, r.Version, r.ExpiresAt, r.Data)
}

// stores expects Remember to store r.
func (f *fixture) stores(r broker.Record, expect, now int64) {
	f.Helper()
	want := r
	if r.ExpiresAt <= now {
		want = absent(r)
	}
	f.remember(r, expect, now, want, true)
}

// keeps expects Remember to leave r out, and standing as it is.
func (f *fixture) keeps(standing, r broker.Record, expect, now int64) {
	f.Helper()
	f.remember(r, expect, now, standing, false)
}

func (f *fixture) remember(r broker.Record, expect, now int64, want broker.Record, wantStored bool) {
	f.Helper()
	got, stored, err := f.sender.Remember(f.ctx, r, expect, now)
	f.ok(err)
	if stored != wantStored || !same(got, want) {
		f.Fatalf("Remember of %s, expecting %d at %d, returned %s and %t, want %s and %t", show(r), expect, now, show(got), stored, show(want), wantStored)
	}
	f.recalls(want, now)
}

func (f *fixture) recalls(want broker.Record, now int64) {
	f.Helper()
	got, err := f.Recall(f.ctx, want.Key, now)
	f.ok(err)
	if !same(got, want) {
		f.Fatalf("Recall at %d returned %s, want %s", now, show(got), show(want))
	}
}

func (f *fixture) count() int64 {
	f.Helper()
	n, err := f.CountRecords(f.ctx)
	f.ok(err)
	return n
}

// retireLeftovers clears away the records of earlier cases. It returns a function that counts
// those added since, and a live record over which Remember can fail without adding any.
func (f *fixture) retireLeftovers() (added func() int64, lasting broker.Record) {
	f.Helper()
	// It outlives the others, but only until the next call of this function.
	lasting = f.record("lasting", 1)
	lasting.ExpiresAt = lastExpiry
	for before := f.count(); ; {
		f.stores(lasting, broker.Absent, lastExpiry)
		after := f.count()
		if after >= before {
			break
		}
		before = after
	}
	f.stores(lasting, broker.Any, epoch)
	others := f.count()
	return func() int64 { return f.count() - others }, lasting
}
