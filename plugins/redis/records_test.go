package redis

import (
	"testing"

	goredis "github.com/redis/go-redis/v9"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/plugins/broker"
)

func TestEvictionOfEitherKeyLeaksNothing(t *testing.T) {
	options, err := parseURL(testdb.Start(t, testdb.Redis).NewDatabase(t))
	must(t, err)
	l, ctx := &link{client: goredis.NewClient(options)}, t.Context()
	defer func() { _ = l.Close() }()
	for _, evicted := range []string{recordsKey, expiriesKey} {
		_, _, err := l.Remember(ctx, broker.Record{Key: "old", Version: 1, ExpiresAt: 2}, broker.Absent, 1)
		must(t, err)
		must(t, l.client.Del(ctx, evicted).Err())
		_, _, err = l.Remember(ctx, broker.Record{Key: "new", Version: 1, ExpiresAt: 3}, broker.Absent, 2)
		must(t, err)
		if records, expiries := l.client.HLen(ctx, recordsKey).Val(), l.client.ZCard(ctx, expiriesKey).Val(); records != 1 || expiries != 1 {
			t.Errorf("without %s, %d records and %d expiries are left", evicted, records, expiries)
		}
		must(t, l.client.FlushDB(ctx).Err())
	}
}
