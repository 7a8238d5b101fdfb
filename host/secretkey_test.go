package host_test

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/plugins/store"
)

func withOtherKey(c *host.Config) { c.SecretKey = make([]byte, host.SecretKeyBytes) }

func TestHostIsNotReadyOnceAnotherKeyHasSealedASecret(t *testing.T) {
	c := newCluster(t)
	ours, theirs := c.startHost(), c.startHost(withOtherKey)
	readiness := func(n *node) int {
		status, _ := n.raw(http.MethodGet, "/ready", "")
		return status
	}
	c.equal("before any secret", readiness(theirs), http.StatusOK)
	c.check(ours.SetSecret(c.ctx, "token", []byte("x")))
	c.equal("after it", []int{readiness(ours), readiness(theirs)}, []int{http.StatusOK, http.StatusServiceUnavailable})
}

// lateStore reads no record until it is up.
type lateStore struct {
	store.Store
	up atomic.Bool
}

func (s *lateStore) Records(ctx context.Context, query store.RecordQuery) ([]store.Record, error) {
	if !s.up.Load() {
		return nil, store.ErrUnavailable
	}
	return s.Store.Records(ctx, query)
}

func TestKeyIsCheckedOnceAStoreThatWasDownAnswers(t *testing.T) {
	c := newCluster(t)
	c.check(c.startHost().SetSecret(c.ctx, "token", []byte("x")))
	late := &lateStore{Store: c.store}
	config := host.Config{Store: late, Broker: c.broker}
	config.SetRuntime(sharedRuntime)
	withOtherKey(&config)
	h, err := host.New(c.ctx, config)
	c.check(err)
	late.up.Store(true)
	h.Run(c.ctx)
	c.check(h.Close())
	_, err = host.New(c.ctx, config)
	if !errors.Is(h.Err(), host.ErrWrongKey) || !errors.Is(err, host.ErrWrongKey) {
		t.Fatalf("the host ended with %v, and the next one with %v", h.Err(), err)
	}
}
