package brokertest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/reprise-engine/reprise/plugins/broker"
)

// Cases returns the whole suite.
func Cases() []Case {
	return []Case{
		{"AnnouncingNeedsNoListener", announcingNeedsNoListener},
		{"EveryListenerHears", everyListenerHears},
		{"TopicsAreExactBytes", topicsAreExactBytes},
		{"LargeNoticeIsHeard", largeNoticeIsHeard},
		{"RacingAnnouncementsAreHeard", racingAnnouncementsAreHeard},
		{"SlowListenerHoldsUpNoOne", slowListenerHoldsUpNoOne},
		{"ListenEndsWithItsContext", listenEndsWithItsContext},
		{"CloseEndsEveryListen", closeEndsEveryListen},
	}
}

// topics returns n different topics of the greatest length.
func topics(n int) []string {
	out := make([]string, n)
	for i := range out {
		out[i] = fmt.Sprintf("%0*d", broker.MaxTopicBytes, i)
	}
	return out
}

func announcingNeedsNoListener(f *fixture) {
	f.ok(f.Ping(f.ctx))
	f.announce("topic")
}

func everyListenerHears(f *fixture) {
	first, second := f.listen(), f.listen()
	f.announce("a", "b")
	first.mustHear("a", "b")
	second.mustHear("a", "b")
}

func topicsAreExactBytes(f *fixture) {
	f.from += strings.Repeat("\xfe", broker.MaxTopicBytes-len(f.from))
	awkward := []string{"a", "A", "a ", "a\x00b", "\xff", "\xc3\x28", "a,b", "a\nb", `'"\`, "*", strings.Repeat("\xff", broker.MaxTopicBytes)}
	l := f.listen()
	f.announce(awkward...)
	l.mustHear(awkward...)
}

func largeNoticeIsHeard(f *fixture) {
	l, all := f.listen(), topics(1000)
	f.announce(all...)
	l.mustHear(all...)
}

func racingAnnouncementsAreHeard(f *fixture) {
	l, all := f.listen(), topics(64)
	var wg sync.WaitGroup
	defer wg.Wait()
	for _, topic := range all {
		wg.Go(func() {
			if err := f.Announce(f.ctx, broker.Notice{From: f.from, Topics: []string{topic}}); err != nil {
				f.Errorf("announce: %v", err)
			}
		})
	}
	l.mustHear(all...)
}

func slowListenerHoldsUpNoOne(f *fixture) {
	slow, quick, all := f.listen(), f.listen(), topics(5000)
	for _, topic := range all {
		f.announce(topic)
		for !slices.Contains(quick.next().Topics, topic) {
			continue
		}
	}
	// The slow one must hear either everything, or that it has missed some.
	slow.hear(all...)
}

func listenEndsWithItsContext(f *fixture) {
	stopped, other := f.listen(), f.listen()
	stopped.stop()
	if err := stopped.end(); !errors.Is(err, context.Canceled) {
		f.Errorf("Listen returned %v, want context.Canceled", err)
	}
	f.announce("topic")
	other.mustHear("topic")
}

func closeEndsEveryListen(f *fixture) {
	listeners := []*listener{f.listen(), f.listen()}
	f.ok(f.close())
	for _, l := range listeners {
		if l.end() == nil {
			f.Errorf("Listen ended without saying why")
		}
	}
	if f.Ping(f.ctx) == nil {
		f.Errorf("a closed broker answered Ping")
	}
}
