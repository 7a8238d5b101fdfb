package brokertest_test

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/brokertest"
	"github.com/reprise-engine/reprise/plugins/memory"
)

// verdict is a T that only remembers whether the case failed.
type verdict struct {
	*testing.T
	failed atomic.Bool
}

func (v *verdict) Errorf(string, ...any) { v.failed.Store(true) }

func (v *verdict) Fatalf(string, ...any) {
	v.failed.Store(true)
	runtime.Goexit()
}

type deliverFunc = func(broker.Notice)

// flawed is a memory broker with some of its methods replaced.
type flawed struct {
	broker.Broker
	rewrite func(broker.Notice) broker.Notice
	listen  func(context.Context, deliverFunc) error
	close   func() error
}

func (b *flawed) Announce(ctx context.Context, n broker.Notice) error {
	return b.Broker.Announce(ctx, b.rewrite(n))
}
func (b *flawed) Listen(ctx context.Context, deliver deliverFunc) error {
	return b.listen(ctx, deliver)
}
func (b *flawed) Close() error { return b.close() }

// filter lets each Listen's own keep decide which notices are delivered.
func (b *flawed) filter(newKeep func() func(broker.Notice) bool) {
	b.listen = func(ctx context.Context, deliver deliverFunc) error {
		keep := newKeep()
		return b.Broker.Listen(ctx, func(n broker.Notice) {
			if keep(n) {
				deliver(n)
			}
		})
	}
}

// flaws maps a case to a flaw that it must catch.
var flaws = map[string]func(*flawed){
	"TopicsAreExactBytes": func(b *flawed) {
		b.rewrite = func(n broker.Notice) broker.Notice {
			n.Topics = slices.DeleteFunc(slices.Clone(n.Topics), func(topic string) bool { return strings.Contains(topic, "\r") })
			return n
		}
	},
	"LargeNoticeIsHeard": func(b *flawed) {
		b.rewrite = func(n broker.Notice) broker.Notice { n.Topics = n.Topics[:min(60, len(n.Topics))]; return n }
	},
	"TopicsKeepTheirSender": func(b *flawed) {
		var first atomic.Pointer[string]
		b.rewrite = func(n broker.Notice) broker.Notice {
			first.CompareAndSwap(nil, &n.From)
			return broker.Notice{From: *first.Load(), Topics: n.Topics}
		}
	},
	"TopicIsHeardEachTime": func(b *flawed) {
		b.filter(func() func(broker.Notice) bool {
			last := []string{"none"}
			return func(n broker.Notice) bool {
				defer func() { last = n.Topics }()
				return !slices.Equal(n.Topics, last)
			}
		})
	},
	"FirstNoticeMeansListening": func(b *flawed) {
		b.listen = func(ctx context.Context, deliver deliverFunc) error {
			deliver(broker.Notice{})
			return b.Broker.Listen(ctx, deliver)
		}
	},
	"SlowListenerHoldsUpNoOne": func(b *flawed) { // It does not own up to what it drops.
		b.filter(func() func(broker.Notice) bool {
			seen := 0
			return func(n broker.Notice) bool { seen++; return seen == 1 || n.From != "" }
		})
	},
	"ListenersComeAndGo": func(b *flawed) { // One that leaves takes the others along.
		b.listen = func(ctx context.Context, deliver deliverFunc) error {
			defer func() { _ = b.Broker.Close() }()
			return b.Broker.Listen(ctx, deliver)
		}
	},
	"ListenEndsWithItsContext": func(b *flawed) {
		b.listen = func(ctx context.Context, deliver deliverFunc) error { _ = b.Broker.Listen(ctx, deliver); return nil }
	},
	"EveryListenerHears": func(b *flawed) { // It is a queue, and gives a notice to one listener.
		var taken atomic.Bool
		b.filter(func() func(broker.Notice) bool {
			return func(n broker.Notice) bool { return n.From == "" || !taken.Swap(true) }
		})
	},
	"CloseEndsEveryListen": func(b *flawed) { b.close = func() error { return nil } },
	"CloseRacesWithCalls":  func(b *flawed) { b.close = func() error { return nil } },
}

// fails runs a case on a false clock, where one that waits in vain gives up at once.
func fails(t *testing.T, c brokertest.Case, flaw func(*flawed)) (failed bool) {
	synctest.Test(t, func(t *testing.T) {
		v := &verdict{T: t}
		var wg sync.WaitGroup
		wg.Go(func() {
			c.Run(v, func() broker.Broker {
				inner, _ := memory.Open(t.Context(), "")
				b := &flawed{inner, func(n broker.Notice) broker.Notice { return n }, inner.Listen, inner.Close}
				flaw(b)
				return b
			})
		})
		wg.Wait()
		failed = v.failed.Load()
	})
	return failed
}

func TestCasesCatchFlaws(t *testing.T) {
	cases := brokertest.Cases()
	all := maps.Clone(flaws)
	maps.Copy(all, recordFlaws)
	for name, flaw := range all {
		c := cases[slices.IndexFunc(cases, func(c brokertest.Case) bool { return c.Name == name })]
		if fails(t, c, func(*flawed) {}) {
			t.Errorf("%s fails a sound broker", name)
		}
		if !fails(t, c, flaw) {
			t.Errorf("%s passes a flawed broker", name)
		}
	}
}

func TestSharedCasesCatchABrokerForOneHost(t *testing.T) {
	for _, c := range brokertest.SharedCases() {
		if !fails(t, c, func(*flawed) {}) {
			t.Errorf("%s passes brokers that share nothing", c.Name)
		}
	}
}
