package brokertest_test

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/reprise-engine/reprise/plugins/broker"
)

// A swap is the arguments of Remember.
type swap struct {
	broker.Record
	expect, now int64
}

type rememberFunc = func(context.Context, swap) (broker.Record, bool, error)

// withRemember is a broker whose Remember is replaced.
type withRemember struct {
	broker.Broker
	remember rememberFunc
}

func (b withRemember) Remember(ctx context.Context, r broker.Record, expect, now int64) (broker.Record, bool, error) {
	return b.remember(ctx, swap{r, expect, now})
}

// remembering makes a flaw of a Remember that is built on the sound broker.
func remembering(build func(sound broker.Broker) rememberFunc) func(*flawed) {
	return func(b *flawed) { b.Broker = withRemember{b.Broker, build(b.Broker)} }
}

// altering makes a flaw that changes the arguments of Remember.
func altering(alter func(s *swap, live broker.Record)) func(*flawed) {
	return remembering(func(sound broker.Broker) rememberFunc {
		return func(ctx context.Context, s swap) (broker.Record, bool, error) {
			live, _ := sound.Recall(ctx, s.Key, s.now)
			alter(&s, live)
			return sound.Remember(ctx, s.Record, s.expect, s.now)
		}
	})
}

func neverRetire(s *swap, live broker.Record) {
	if s.expect == broker.Absent && live.Version == broker.Absent {
		s.expect = broker.Any
	}
}

var recordFlaws = map[string]func(*flawed){
	"SwapNeedsTheExpectedVersion": altering(func(s *swap, live broker.Record) {
		if float64(s.expect) == float64(live.Version) {
			s.expect = live.Version
		}
	}),
	"RecordsExpireByTheCallersClock": altering(func(s *swap, _ broker.Record) { s.now-- }),
	"RecordsAreExactBytes":           altering(func(s *swap, _ broker.Record) { s.Key = strings.TrimRight(s.Key, " ") }),
	"BadRecordsAreRefused": altering(func(s *swap, _ broker.Record) {
		s.Data = s.Data[:min(len(s.Data), broker.MaxRecordBytes)]
	}),
	"RecordCountStaysBounded": altering(neverRetire),
	"RacingSwapsHaveOneWinner": altering(func(s *swap, live broker.Record) { // It compares, and writes later.
		if s.expect == live.Version {
			s.expect = broker.Any
			time.Sleep(time.Millisecond)
		}
	}),
	"UnchangedRecordCountsAsStored": remembering(func(sound broker.Broker) rememberFunc {
		return func(ctx context.Context, s swap) (broker.Record, bool, error) {
			live, _ := sound.Recall(ctx, s.Key, s.now)
			current, stored, err := sound.Remember(ctx, s.Record, s.expect, s.now)
			return current, stored && !slices.Equal(live.Data, s.Data), err
		}
	}),
	"RecordsShareNoMemory": func(b *flawed) { b.Broker = &sharing{Broker: b.Broker} },
	"ExpiredRecordsAreRetiredInBatches": remembering(func(sound broker.Broker) rememberFunc { // It retires two batches.
		return func(ctx context.Context, s swap) (broker.Record, bool, error) {
			current, stored, err := sound.Remember(ctx, s.Record, s.expect, s.now)
			if !stored {
				return sound.Remember(ctx, s.Record, s.expect, s.now)
			}
			return current, stored, err
		}
	}),
	"RetiringSparesRenewedRecords": remembering(func(sound broker.Broker) rememberFunc { // It deletes without looking again.
		var last atomic.Pointer[broker.Record]
		return func(ctx context.Context, s swap) (broker.Record, bool, error) {
			if seen := last.Swap(&s.Record); seen != nil && seen.Version > 1 {
				_, _, _ = sound.Remember(ctx, broker.Record{Key: seen.Key, Version: 1}, broker.Any, s.now)
			}
			return sound.Remember(ctx, s.Record, s.expect, s.now)
		}
	}),
}

// sharing is a broker that recalls the very slice that it was last given.
type sharing struct {
	broker.Broker
	data []byte
}

func (b *sharing) Remember(ctx context.Context, r broker.Record, expect, now int64) (broker.Record, bool, error) {
	b.data = r.Data
	return b.Broker.Remember(ctx, r, expect, now)
}

func (b *sharing) Recall(ctx context.Context, key string, now int64) (broker.Record, error) {
	r, err := b.Broker.Recall(ctx, key, now)
	r.Data = b.data
	return r, err
}
