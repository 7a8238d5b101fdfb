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

// Cases returns the suite that every broker must pass.
func Cases() []Case {
	return []Case{
		{"AnnouncingNeedsNoListener", announcingNeedsNoListener},
		{"EveryListenerHears", everyListenerHears},
		{"TopicsAreExactBytes", topicsAreExactBytes},
		{"LargeNoticeIsHeard", largeNoticeIsHeard},
		{"RacingAnnouncementsAreHeard", racingAnnouncementsAreHeard},
		{"TopicsKeepTheirSender", topicsKeepTheirSender},
		{"TopicIsHeardEachTime", topicIsHeardEachTime},
		{"FirstNoticeMeansListening", firstNoticeMeansListening},
		{"ListenersComeAndGo", listenersComeAndGo},
		{"ListenersHoldUpNoAnnouncement", listenersHoldUpNoAnnouncement},
		{"SlowListenerHoldsUpNoOne", slowListenerHoldsUpNoOne},
		{"ListenEndsWithItsContext", listenEndsWithItsContext},
		{"CloseEndsEveryListen", closeEndsEveryListen},
		{"CloseRacesWithCalls", closeRacesWithCalls},
		{"SwapNeedsTheExpectedVersion", swapNeedsTheExpectedVersion},
		{"UnchangedRecordCountsAsStored", unchangedRecordCountsAsStored},
		{"RecordsExpireByTheCallersClock", recordsExpireByTheCallersClock},
		{"RecordsAreExactBytes", recordsAreExactBytes},
		{"RecordsShareNoMemory", recordsShareNoMemory},
		{"BadRecordsAreRefused", badRecordsAreRefused},
		{"ExpiredRecordsAreRetiredInBatches", expiredRecordsAreRetiredInBatches},
		{"RecordCountStaysBounded", recordCountStaysBounded},
		{"RacingSwapsHaveOneWinner", racingSwapsHaveOneWinner},
		{"RetiringSparesRenewedRecords", retiringSparesRenewedRecords},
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
	awkward = append(awkward, "")
	for b := range 256 {
		awkward = append(awkward, string([]byte{'<', byte(b), '>'}))
	}
	l := f.listen()
	f.announce(awkward...)
	l.mustHear(awkward...)
}

func largeNoticeIsHeard(f *fixture) {
	l, all := f.listen(), topics(1000)
	f.announce(all...)
	l.mustHear(all...)
}

// A topic that is announced again has changed again, however like the last notice it looks.
func topicIsHeardEachTime(f *fixture) {
	l := f.listen()
	for range 3 {
		f.announce("topic")
		l.mustHear("topic")
	}
}

func slowListenerHoldsUpNoOne(f *fixture) {
	slow, quick, all := f.listen(), f.listen(), topics(5000)
	// A batch at a time, so that a broker that polls need not poll 5,000 times.
	for batch := range slices.Chunk(all, 100) {
		var wg sync.WaitGroup
		for part := range slices.Chunk(batch, 25) {
			wg.Go(func() { f.announceEach(f.sender, f.from, part...) })
		}
		wg.Wait()
		for missing := slices.Clone(batch); len(missing) > 0; {
			heard := quick.next().Topics
			missing = slices.DeleteFunc(missing, func(topic string) bool { return slices.Contains(heard, topic) })
		}
	}
	// The slow one must hear either everything, or that it has missed some, and then carry on.
	slow.hear(all...)
	f.announce("later")
	slow.skipTo("later")
}

func listenEndsWithItsContext(f *fixture) {
	stopped, other := f.listen(), f.listen()
	stopped.stop()
	if err := stopped.end(); !errors.Is(err, context.Canceled) {
		f.Errorf("Listen returned %v, want context.Canceled", err)
	}
	f.announce("topic")
	other.mustHear("topic")

	late := f.start(f.Broker, ignore)
	late.stop()
	if err := late.end(); !errors.Is(err, context.Canceled) {
		f.Errorf("a Listen that was stopped as it began returned %v, want context.Canceled", err)
	}
}

func closeEndsEveryListen(f *fixture) {
	listeners := []*listener{f.listen(), f.listen()}
	f.ok(f.Close())
	for _, l := range listeners {
		if l.end() == nil {
			f.Errorf("Listen ended without saying why")
		}
	}
	if f.Ping(f.ctx) == nil {
		f.Errorf("a closed broker answered Ping")
	}
	if _, _, err := f.Remember(f.ctx, f.record("key", 1), broker.Any, epoch); err == nil {
		f.Errorf("a closed broker answered Remember")
	}
	if f.start(f.Broker, ignore).end() == nil {
		f.Errorf("Listen on a closed broker ended without saying why")
	}
}
