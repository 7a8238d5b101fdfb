package brokertest

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/reprise-engine/reprise/plugins/broker"
)

func racingAnnouncementsAreHeard(f *fixture) {
	l, all := f.listen(), topics(64)
	var wg sync.WaitGroup
	defer wg.Wait()
	for _, topic := range all {
		wg.Go(func() { f.announceEach(f.sender, f.from, topic) })
	}
	l.mustHear(all...)
}

// A host ignores its own notices, so a broker that merges two senders' hides a change.
func topicsKeepTheirSender(f *fixture) {
	l, senders := f.listen(), map[string]string{}
	var wg sync.WaitGroup
	defer wg.Wait()
	for i, batch := range slices.Collect(slices.Chunk(topics(64), 8)) {
		from := fmt.Sprint(f.from, i)
		for _, topic := range batch {
			senders[topic] = from
		}
		wg.Go(func() { f.announceEach(f.sender, from, batch...) })
	}
	for heard := map[string]bool{}; len(heard) < len(senders); {
		n := l.next()
		if isEmpty(n) {
			f.Fatalf("the broker dropped some of %d topics", len(senders))
		}
		if !strings.HasPrefix(n.From, f.from) {
			continue
		}
		for _, topic := range n.Topics {
			if heard[topic] = true; n.From != senders[topic] {
				f.Fatalf("heard %q from %q, want it from %q", topic, n.From, senders[topic])
			}
		}
	}
}

// The earliest "later" is within the first delivery, which Announce must not wait for either.
func firstNoticeMeansListening(f *fixture) {
	for _, topic := range topics(8) {
		announce := sync.OnceFunc(func() { f.announceEach(f.sender, f.from, topic) })
		l := f.listenOn(f.Broker, func(broker.Notice) { announce() })
		l.skipTo(topic)
		l.stop()
	}
}

// Each newcomer's first notice must be the empty one, though others are on their way.
func listenersComeAndGo(f *fixture) {
	steady := f.listen()
	var wg sync.WaitGroup
	defer wg.Wait()
	all := topics(160)
	for batch := range slices.Chunk(all, 20) {
		wg.Go(func() { f.announceEach(f.sender, f.from, batch...) })
		passing := f.listen()
		passing.stop()
		_ = passing.end()
	}
	steady.mustHear(all...)
}

// A listener that keeps a connection must not take it from a pool that announcements need.
func listenersHoldUpNoAnnouncement(f *fixture) {
	var listeners []*listener
	for range 5 {
		listeners = append(listeners, f.listen())
	}
	f.announceEach(f.Broker, f.from, "topic")
	for _, l := range listeners {
		l.skipTo("topic")
	}
}

// Calls that meet Close may succeed or fail, but must return.
func closeRacesWithCalls(f *fixture) {
	listeners := []*listener{f.listen()}
	var calling sync.WaitGroup
	defer calling.Wait()
	for range 4 {
		listeners = append(listeners, f.start(f.Broker, ignore))
		calling.Go(func() {
			for range 50 {
				_ = f.Announce(f.ctx, broker.Notice{From: f.from, Topics: []string{"topic"}})
				_ = f.Ping(f.ctx)
			}
		})
	}
	listeners[0].skipTo("topic")
	f.ok(f.Close())
	for _, l := range listeners {
		if l.end() == nil {
			f.Errorf("Listen ended without saying why")
		}
	}
	calling.Wait()
	if f.ctx.Err() != nil {
		f.Errorf("a call hung after Close")
	}
}
