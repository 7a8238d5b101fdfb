package simulation

import (
	"fmt"
	"math/rand/v2"
	"time"
)

// fault is one way of failing.
type fault string

// These strike a call.
const (
	crashBeforeCommit fault = "crash before a commit"
	crashAfterCommit  fault = "crash after a commit"
	commitLost        fault = "commit lost"
	commitReplyLost   fault = "reply to a commit lost"
	commitLate        fault = "commit applied late"
	pauseInCommit     fault = "pause in a commit"
	readFails         fault = "read fails"
	callIsSlow        fault = "slow call"
	brokerFails       fault = "broker call fails"
	noticeLost        fault = "notice lost"
	noticeRepeated    fault = "notice late and repeated"
	requestLost       fault = "request lost"
	replyLost         fault = "reply lost"
	requestRepeated   fault = "request repeated"
	callerLeaves      fault = "caller leaves"
	workerDies        fault = "worker dies with a task"
)

// These strike at any time.
const (
	hostCrashes    fault = "host crashes"
	hostShutsDown  fault = "host shuts down"
	hostPauses     fault = "host pauses"
	clockJumps     fault = "clock jumps"
	storeGoesDown  fault = "store goes down"
	brokerForgets  fault = "broker forgets all"
	workerReplaced fault = "worker replaced"
)

// worstRates are for each call, or for each tenth of a second.
var worstRates = []struct {
	fault
	rate float64
}{
	{crashBeforeCommit, 0.03}, {crashAfterCommit, 0.03}, {commitLost, 0.2}, {commitReplyLost, 0.2}, {commitLate, 0.1}, {pauseInCommit, 0.02},
	{readFails, 0.05}, {callIsSlow, 0.1}, {brokerFails, 0.5}, {noticeLost, 1}, {noticeRepeated, 0.2},
	{requestLost, 0.2}, {replyLost, 0.3}, {requestRepeated, 0.5}, {callerLeaves, 0.2}, {workerDies, 0.2},
	{hostCrashes, 0.03}, {hostShutsDown, 0.03}, {hostPauses, 0.03}, {clockJumps, 0.05}, {storeGoesDown, 0.01}, {brokerForgets, 0.05}, {workerReplaced, 0.1},
}

// longestDelay bounds a pause, and how late a repeated request or a commit can be.
const longestDelay = 12 * time.Second

// weather is what goes wrong in a world.
type weather struct {
	rates map[fault]float64
	// usualDelay is the longest that a healthy call takes each way.
	usualDelay        time.Duration
	calmAt, storeUpAt time.Time
	// brokerEpoch counts the times that the broker has lost its records.
	brokerEpoch int
}

// newWeather leaves out about half of the faults, since one can hide another.
func newWeather() weather {
	w := weather{rates: map[fault]float64{}, usualDelay: oneOf(time.Millisecond, 5*time.Millisecond, 30*time.Millisecond)}
	for _, worst := range worstRates {
		if oneIn(2) {
			w.rates[worst.fault] = worst.rate * oneOf(0.1, 0.3, 1)
		}
	}
	return w
}

func (w *world) storm(lasting time.Duration) {
	if end := time.Now().Add(lasting); end.After(w.calmAt) {
		w.calmAt = end
	}
}

func (w *world) stormy() bool { return time.Now().Before(w.calmAt) }

func (w *world) strikes(f fault) bool {
	if !w.stormy() || rand.Float64() >= w.rates[f] {
		return false
	}
	w.counts[string(f)]++
	w.note("FAULT " + string(f))
	return true
}

func (w *world) delay() time.Duration {
	if w.strikes(callIsSlow) {
		return randomly(0, oneOf(100*time.Millisecond, 300*time.Millisecond, 2*time.Second))
	}
	return randomly(10*time.Microsecond, w.usualDelay)
}

func (w *world) disturb() {
	for w.sleep(100 * time.Millisecond) {
		if !w.stormy() {
			w.jumpClocks(0)
			w.sleep(time.Second)
		}
		switch n := oneOf(w.hosts...); {
		case w.strikes(hostCrashes):
			n.crash()
		case w.strikes(hostShutsDown):
			n.shutDown()
		case w.strikes(hostPauses):
			n.pause()
		case w.strikes(clockJumps):
			n.skew += oneOf(-1, 1, time.Duration(1)) * randomly(0, oneOf(time.Second, 30*time.Second))
			w.note(fmt.Sprint(n.name, " is off by ", n.skew))
		case w.strikes(storeGoesDown):
			w.storeUpAt = time.Now().Add(randomly(0, 6*time.Second))
		case w.strikes(brokerForgets):
			w.brokerEpoch++
		}
	}
}

// jumpClocks sets all to the one that is furthest ahead, and then moves them on.
func (w *world) jumpClocks(by time.Duration) {
	ahead := w.hosts[0].skew
	for _, n := range w.hosts {
		ahead = max(ahead, n.skew)
	}
	for _, n := range w.hosts {
		n.skew = ahead + by
	}
}
