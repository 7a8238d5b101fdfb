package notify_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/reprise-engine/reprise/host/internal/expect"
	"github.com/reprise-engine/reprise/host/internal/notify"
	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/memory"
)

// woken reports whether the watcher has a wake-up once all hosts are at rest, and takes it.
func woken(changed <-chan struct{}) bool {
	synctest.Wait()
	select {
	case <-changed:
		return true
	default:
		return false
	}
}

func pass(d time.Duration) {
	<-time.After(d)
	synctest.Wait()
}

// link is one host's connection to a broker.
type link struct {
	broker.Broker
	down              atomic.Bool
	notices, failures atomic.Int64
}

func (l *link) Announce(ctx context.Context, n broker.Notice) error {
	if l.down.Load() {
		return broker.ErrUnavailable
	}
	l.notices.Add(1)
	return l.Broker.Announce(ctx, n)
}

func (l *link) Listen(ctx context.Context, deliver func(broker.Notice)) error {
	if l.down.Load() {
		return broker.ErrUnavailable
	}
	return l.Broker.Listen(ctx, deliver)
}

type host struct {
	*notify.Hub
	link
}

func twoHosts(t *testing.T) (a, b *host) {
	shared, err := memory.Open(t.Context(), "")
	expect.Equal(t, "error", err, nil)
	return &host{notify.NewHub(), link{Broker: shared}}, &host{notify.NewHub(), link{Broker: shared}}
}

// run ends with the test, which waits for it.
func run(t *testing.T, hosts ...*host) {
	for _, h := range hosts {
		go h.Run(t.Context(), &h.link, func(context.Context, string, error, ...any) { h.failures.Add(1) })
	}
	synctest.Wait()
}

func TestWatcherWakesOnceForItsOwnTopicUntilItStops(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := notify.NewHub()
		first, stop := h.Watch("a")
		second, _ := h.Watch("a")
		other, _ := h.Watch("b")
		h.Wake("a")
		h.Wake("a")
		expect.Equal(t, "woken", []bool{woken(first), woken(second), woken(other)}, []bool{true, true, false})
		expect.Equal(t, "woken twice", woken(first), false)
		stop()
		h.Wake("a")
		expect.Equal(t, "woken after a stop", []bool{woken(first), woken(second)}, []bool{false, true})
	})
}

func TestChangeReachesEveryHostButOnlyOtherHostsListeners(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, b := twoHosts(t)
		here, _ := a.Watch("topic")
		there, _ := b.Watch("topic")
		heardHere, heardThere := notify.NewWakeup(), notify.NewWakeup()
		for h, heard := range map[*host]notify.Wakeup{a: heardHere, b: heardThere} {
			h.Hub.Listen(func(topic string) {
				if topic == "topic" {
					expect.Equal(t, "wake-ups before the listener", len(there), 0)
					heard.Send()
				}
			})
		}
		run(t, a, b)
		a.Changed("topic")
		expect.Equal(t, "watchers", []bool{woken(here), woken(there)}, []bool{true, true})
		expect.Equal(t, "listeners", []bool{woken(heardHere), woken(heardThere)}, []bool{false, true})
	})
}

func TestChangesGatherIntoFewNoticesAndFewerOnALoneHost(t *testing.T) {
	for hosts, want := range map[int]int64{1: 2, 2: 20} {
		synctest.Test(t, func(t *testing.T) {
			a, b := twoHosts(t)
			run(t, []*host{a, b}[:hosts]...)
			a.Changed("first")
			pass(time.Second)
			a.notices.Store(0)
			for i := range 95 {
				a.Changed(fmt.Sprint(i))
				pass(time.Millisecond)
			}
			pass(time.Second)
			expect.Equal(t, "notices", a.notices.Load(), want)
		})
	}
}

func TestHostWithNothingToTellAnswersAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		busy, idle := twoHosts(t)
		run(t, busy, idle)
		for range 30 {
			busy.Changed("topic")
			pass(time.Second)
		}
		expect.Equal(t, "answers in half a minute", idle.notices.Load(), 2)
	})
}

func TestHostsHearEachOtherAgainAfterAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, b := twoHosts(t)
		changed, _ := b.Watch("topic")
		a.down.Store(true)
		b.down.Store(true)
		run(t, a, b)
		a.Changed("topic")
		expect.Equal(t, "woken in the outage", woken(changed), false)
		expect.Equal(t, "failures", []int64{a.failures.Load(), b.failures.Load()}, []int64{2, 1})
		a.down.Store(false)
		b.down.Store(false)
		pass(notify.Recheck)
		a.Changed("topic")
		expect.Equal(t, "woken after it", woken(changed), true)
	})
}
