package relay

import (
	"context"

	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/internal/recordrule"
)

// Records is the part of a Link that keeps records. Its methods are those of broker.Broker, but
// their arguments have been checked, their time is limited and their errors go to Explain.
type Records interface {
	// Remember need not return current if it has stored r.
	Remember(ctx context.Context, r broker.Record, expect, now int64) (current broker.Record, stored bool, err error)
	Recall(ctx context.Context, key string, now int64) (broker.Record, error)
	CountRecords(ctx context.Context) (int64, error)
}

func (r *relay) Remember(ctx context.Context, record broker.Record, expect, now int64) (current broker.Record, stored bool, err error) {
	if err := recordrule.Check(record, expect); err != nil {
		return broker.Record{}, false, err
	}
	err = r.briefly(ctx, func(ctx context.Context) (err error) {
		current, stored, err = r.link.Remember(ctx, record, expect, now)
		return err
	})
	if stored {
		current = recordrule.At(record, now)
	}
	return current, stored, err
}

func (r *relay) Recall(ctx context.Context, key string, now int64) (record broker.Record, err error) {
	if err := recordrule.CheckKey(key); err != nil {
		return broker.Record{}, err
	}
	err = r.briefly(ctx, func(ctx context.Context) (err error) {
		record, err = r.link.Recall(ctx, key, now)
		return err
	})
	return record, err
}

func (r *relay) CountRecords(ctx context.Context) (count int64, err error) {
	err = r.briefly(ctx, func(ctx context.Context) (err error) {
		count, err = r.link.CountRecords(ctx)
		return err
	})
	return count, err
}
