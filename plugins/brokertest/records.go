package brokertest

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/plugins/broker"
)

func swapNeedsTheExpectedVersion(f *fixture) {
	// These two are the same number in floating point.
	first, next := f.record("key", math.MaxInt64), f.record("key", math.MaxInt64-1)
	f.recalls(absent(first), epoch)
	f.keeps(absent(first), first, first.Version, epoch)
	f.stores(first, broker.Absent, epoch)
	f.keeps(first, first, broker.Absent, epoch)
	next.ExpiresAt++
	f.keeps(first, next, broker.Absent, epoch)
	f.keeps(first, next, next.Version, epoch)
	f.stores(next, first.Version, epoch)
	f.keeps(next, first, first.Version, epoch)
	f.stores(f.record("key", 1), broker.Any, epoch)
	f.stores(f.record("other", 1), broker.Any, epoch)
}

func unchangedRecordCountsAsStored(f *fixture) {
	r := f.record("key", 1)
	for _, expect := range []int64{broker.Absent, r.Version, broker.Any} {
		f.stores(r, expect, epoch)
	}
	f.stores(r, broker.Absent, r.ExpiresAt)
}

func recordsExpireByTheCallersClock(f *fixture) {
	r, next := f.record("key", 1), f.record("key", 2)
	next.ExpiresAt += second
	f.stores(r, broker.Absent, epoch)
	f.keeps(r, next, broker.Absent, r.ExpiresAt-1)
	f.recalls(absent(r), r.ExpiresAt)
	f.keeps(absent(r), next, r.Version, r.ExpiresAt)
	f.stores(next, broker.Absent, r.ExpiresAt)
	// A record that has already expired ends the life of the one that it replaces.
	f.stores(r, next.Version, r.ExpiresAt)
}

func recordsAreExactBytes(f *fixture) {
	everyByte := make([]byte, broker.MaxRecordBytes)
	for i := range everyByte {
		everyByte[i] = byte(i)
	}
	longest := strings.Repeat("\xff", broker.MaxKeyBytes-len(f.from)-1)
	var all []broker.Record
	for _, name := range []string{"", "a", "A", "a ", "a\x00", "é", "e", "\xfe", "\xff", `'"\%s?$1;`, "1 2 \r\n", longest + "a", longest + "b"} {
		r := f.record(name, 1)
		r.Data = []byte(name)
		all = append(all, r)
	}
	all[len(all)-1].Data = everyByte
	for _, r := range all {
		f.stores(r, broker.Absent, epoch)
	}
	for _, r := range all {
		f.recalls(r, epoch)
	}
	f.stores(broker.Record{Version: 1, ExpiresAt: epoch + 1}, broker.Any, epoch)
}

func recordsShareNoMemory(f *fixture) {
	given, want := f.record("key", 1), f.record("key", 1)
	stored, _, err := f.Remember(f.ctx, given, broker.Absent, epoch)
	f.ok(err)
	kept, _, err := f.Remember(f.ctx, given, broker.Absent, epoch)
	f.ok(err)
	recalled, err := f.Recall(f.ctx, given.Key, epoch)
	f.ok(err)
	for _, r := range []broker.Record{given, stored, kept, recalled} {
		clear(r.Data)
	}
	f.recalls(want, epoch)
}

func badRecordsAreRefused(f *fixture) {
	refused := func(what string, err error) {
		if err == nil || errors.Is(err, broker.ErrUnavailable) {
			f.Errorf("%s got %v, want an error that does not wrap ErrUnavailable", what, err)
		}
	}
	good := f.record("key", 1)
	f.stores(good, broker.Absent, epoch)
	longKey, longData := good, good
	longKey.Key += strings.Repeat("k", broker.MaxKeyBytes+1-len(good.Key))
	longData.Data = make([]byte, broker.MaxRecordBytes+1)
	for what, r := range map[string]broker.Record{
		"a long key": longKey, "long data": longData, "version 0": f.record("key", 0), "version -1": f.record("key", -1),
	} {
		_, _, err := f.Remember(f.ctx, r, broker.Any, epoch)
		refused(what, err)
	}
	_, _, err := f.Remember(f.ctx, f.record("key", 2), broker.Any-1, epoch)
	refused("expecting -2", err)
	_, err = f.Recall(f.ctx, longKey.Key, epoch)
	refused("Recall of a long key", err)
	f.recalls(good, epoch)
}

func expiredRecordsAreRetiredInBatches(f *fixture) {
	added, lasting := f.retireLeftovers()
	const rest = 5
	var all []broker.Record
	for i := range 2*broker.RetiredAtOnce + rest + 1 {
		all = append(all, f.record(fmt.Sprint(i), 1))
		f.stores(all[i], broker.Absent, epoch)
	}
	now := all[0].ExpiresAt
	renewed := all[0]
	renewed.ExpiresAt++
	f.stores(renewed, renewed.Version, epoch)

	f.stores(lasting, broker.Any, now)
	counts := []int64{added()}
	for range 3 {
		f.keeps(lasting, lasting, broker.Absent, now)
		counts = append(counts, added())
	}
	if want := []int64{int64(len(all)), broker.RetiredAtOnce + rest + 1, rest + 1, 1}; !slices.Equal(counts, want) {
		f.Errorf("the counts of records were %d, want %d", counts, want)
	}
	f.recalls(renewed, now)
}

func recordCountStaysBounded(f *fixture) {
	added, _ := f.retireLeftovers()
	const lifetime = 10
	for i := range int64(10 * lifetime) {
		now, r := epoch+i*second, f.record(fmt.Sprint(i), 1)
		r.ExpiresAt = now + lifetime*second
		f.stores(r, broker.Absent, now)
	}
	if n := added(); n != lifetime {
		f.Errorf("%d records are kept, and %d are live", n, lifetime)
	}
}
