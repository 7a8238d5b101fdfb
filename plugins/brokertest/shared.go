package brokertest

import (
	"slices"
	"sync"

	"github.com/reprise-engine/reprise/plugins/broker"
)

// SharedCases returns the further cases for a broker that joins several hosts. The brokers
// that a case opens must be connections to one server.
func SharedCases() []Case {
	return []Case{
		{"EveryListenerHearsAnotherHost", fromAnotherHost(everyListenerHears)},
		{"TopicsAreExactBytesBetweenHosts", fromAnotherHost(topicsAreExactBytes)},
		{"LargeNoticeIsHeardBetweenHosts", fromAnotherHost(largeNoticeIsHeard)},
		{"TopicsKeepTheirSenderBetweenHosts", fromAnotherHost(topicsKeepTheirSender)},
		{"FirstNoticeMeansListeningToAllHosts", fromAnotherHost(firstNoticeMeansListening)},
		{"RacingHostsHearEachOther", racingHostsHearEachOther},
		{"HostsComeAndGo", hostsComeAndGo},
		{"SwapNeedsTheExpectedVersionBetweenHosts", fromAnotherHost(swapNeedsTheExpectedVersion)},
		{"RecordsExpireByTheCallersClockBetweenHosts", fromAnotherHost(recordsExpireByTheCallersClock)},
		{"RecordsAreExactBytesBetweenHosts", fromAnotherHost(recordsAreExactBytes)},
		{"RecordCountStaysBoundedBetweenHosts", fromAnotherHost(recordCountStaysBounded)},
		{"RacingSwapsHaveOneWinnerBetweenHosts", fromAnotherHost(racingSwapsHaveOneWinner)},
		{"RetiringSparesRenewedRecordsBetweenHosts", fromAnotherHost(retiringSparesRenewedRecords)},
	}
}

func fromAnotherHost(check func(*fixture)) func(*fixture) {
	return func(f *fixture) {
		f.sender = f.connect()
		check(f)
	}
}

// With this many at once, a broker that numbers its notices sees them commit out of order.
func racingHostsHearEachOther(f *fixture) {
	hosts := []broker.Broker{f.Broker, f.connect(), f.connect()}
	var listeners []*listener
	for _, host := range hosts {
		listeners = append(listeners, f.listenOn(host, ignore))
	}
	var wg sync.WaitGroup
	defer wg.Wait()
	all := topics(600)
	for i, batch := range slices.Collect(slices.Chunk(all, 50)) {
		wg.Go(func() { f.announceEach(hosts[i%len(hosts)], f.from, batch...) })
	}
	for _, l := range listeners {
		l.mustHear(all...)
	}
}

// Neither opening nor closing may disturb what the hosts share.
func hostsComeAndGo(f *fixture) {
	steady, r := f.listen(), f.record("key", 1)
	f.stores(r, broker.Absent, epoch)
	for _, topic := range topics(2) {
		f.sender = f.connect()
		passing := f.listenOn(f.sender, ignore)
		f.announce(topic)
		passing.skipTo(topic)
		f.ok(f.sender.Close())
		steady.skipTo(topic)
	}
	f.sender = f.Broker
	f.announce("alone")
	steady.skipTo("alone")
	f.recalls(r, epoch)
}
