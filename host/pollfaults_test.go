package host_test

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/store"
)

// brokerFaults is shared by the hosts of a cluster.
type brokerFaults struct {
	// mute loses notices, and down fails the calls on records.
	mute, down atomic.Bool
	// losses is part of every key, so to raise it loses all records.
	losses atomic.Int64
	// found counts the writes that met a record, as that of a poll's twin does.
	found     atomic.Int64
	listeners atomic.Int64
}

type faultyBroker struct {
	broker.Broker
	*brokerFaults
}

func (b faultyBroker) key(key string) string { return strconv.FormatInt(b.losses.Load(), 10) + key }

func (b faultyBroker) Announce(ctx context.Context, n broker.Notice) error {
	if b.mute.Load() {
		return nil
	}
	return b.Broker.Announce(ctx, n)
}

func (b faultyBroker) Listen(ctx context.Context, deliver func(broker.Notice)) error {
	listening := sync.OnceFunc(func() { b.listeners.Add(1) })
	return b.Broker.Listen(ctx, func(n broker.Notice) {
		listening()
		deliver(n)
	})
}

func (b faultyBroker) Remember(ctx context.Context, r broker.Record, expect, now int64) (broker.Record, bool, error) {
	if b.down.Load() {
		return broker.Record{}, false, broker.ErrUnavailable
	}
	r.Key = b.key(r.Key)
	current, stored, err := b.Broker.Remember(ctx, r, expect, now)
	if !stored && err == nil {
		b.found.Add(1)
	}
	return current, stored, err
}

func (b faultyBroker) Recall(ctx context.Context, key string, now int64) (broker.Record, error) {
	if b.down.Load() {
		return broker.Record{}, broker.ErrUnavailable
	}
	return b.Broker.Recall(ctx, b.key(key), now)
}

// claimHook stands in for the commit of a claim, and may call it.
type claimHook func(commit func() error) error

// claimStore lets a test act around the commits by which one host leases tasks to workers.
type claimStore struct {
	store.Store
	next, every atomic.Pointer[claimHook]
	// lastAdmitted is the context of the last request that read a registration.
	lastAdmitted atomic.Pointer[context.Context]
}

func (s *claimStore) wrap(c *host.Config) { s.Store, c.Store = c.Store, s }

func (s *claimStore) atNextClaim(hook claimHook) { s.next.Store(&hook) }

func (s *claimStore) Commit(ctx context.Context, changes []store.Change) (results []store.Result, err error) {
	commit := func() (err error) {
		results, err = s.Store.Commit(ctx, changes)
		return err
	}
	var hook *claimHook
	if slices.ContainsFunc(changes, func(c store.Change) bool { return c.Fence != nil }) {
		if hook = s.next.Swap(nil); hook == nil {
			hook = s.every.Load()
		}
	}
	if hook == nil {
		err = commit()
	} else if err = (*hook)(commit); err != nil {
		return nil, err
	}
	return results, err
}

func (s *claimStore) Workers(ctx context.Context, q store.WorkerQuery) ([]store.Worker, error) {
	s.lastAdmitted.Store(&ctx)
	return s.Store.Workers(ctx, q)
}
