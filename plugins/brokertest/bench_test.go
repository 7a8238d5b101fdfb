package brokertest_test

import (
	"strconv"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/memory"
)

// BenchmarkRecords times one caller, without a plugin process, on servers that sync their commits.
func BenchmarkRecords(b *testing.B) {
	for _, kind := range append([]testdb.Kind{"memory"}, programs...) {
		b.Run(string(kind), func(b *testing.B) {
			open, url := memory.Open, ""
			if kind != "memory" {
				open, url = openDirectly, testdb.Start(b, kind).NewDatabase(b)
			}
			br, err := open(b.Context(), url)
			must(b, err)
			defer func() { _ = br.Close() }()
			benchmarkRecords(b, br)
		})
	}
}

func benchmarkRecords(b *testing.B, br broker.Broker) {
	const live = 200
	var now int64
	r := broker.Record{Version: 1, Data: make([]byte, 100)}
	remember := func(b *testing.B, expect int64) {
		if _, stored, err := br.Remember(b.Context(), r, expect, now); !stored {
			b.Fatalf("not stored: %v", err)
		}
	}
	// Once there are enough, each new record retires an old one.
	create := func(b *testing.B) {
		now++
		r.Key, r.ExpiresAt = strconv.FormatInt(now, 10), now+live
		remember(b, broker.Absent)
	}
	for range live {
		create(b)
	}
	b.Run("create", func(b *testing.B) {
		for b.Loop() {
			create(b)
		}
	})
	b.Run("replace", func(b *testing.B) {
		for b.Loop() {
			r.Version++
			remember(b, r.Version-1)
		}
	})
	b.Run("recall", func(b *testing.B) {
		for b.Loop() {
			_, err := br.Recall(b.Context(), r.Key, now)
			must(b, err)
		}
	})
}
