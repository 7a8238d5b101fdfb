package host_test

import (
	"fmt"
	"net/http"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"testing"
)

// forEver is a count that only a limit ends.
const forEver = 1 << 50

func testMemoryLimit(t *testing.T) {
	l := limitOf(t, "max-guest-memory-bytes", 64<<20, 256<<20)
	s := newStage(t, l.set)
	// Go's runtime and the program take a part.
	const ownMiB = 16
	w := s.run("a", "serve")
	s.do(w, fmt.Sprint("reserve ", l.value>>20-ownMiB, "; touch; note fits"))
	s.equal("trace", s.trace(w), "fits")
	s.do(w, fmt.Sprint("reserve ", ownMiB, "; touch; note over; return"))
	named := []string{fmt.Sprintf("the limit of %d MiB", l.value>>20), "--" + l.flag}
	s.blockedBy(w, "memory", named...)
	s.equal("trace", s.trace(w), "fits")
	s.blockedBy(s.run("endless", "misbehave allocate"), "memory", named...)

	s.resume(w, l.at(2*l.value))
	s.equal("result", s.result(w), "fits over")
}

func testFuelLimit(t *testing.T) {
	l := limitOf(t, "max-fuel-ms", 100, 5000)
	// Fuel counts instructions, so what fits in a small setting says what fits in any.
	const gaugeMillis, stride = 20, 20_000
	s := newStage(t, l.at(gaugeMillis))
	w := s.run("a", "serve")
	strides := sort.Search(1024, func(n int) bool { return w.Query(s.ctx, "do", fmt.Sprint("spin ", n*stride), nil) != nil })
	rounds := strides * stride / gaugeMillis * l.value

	s.restart(l.set)
	for range 2 {
		s.do(w, fmt.Sprint("spin ", rounds/10*9, "; note fits"))
	}
	s.equal("status", s.describe(w).Status, "running")
	s.do(w, fmt.Sprint("spin ", rounds/10*11, "; note over; return"))
	named := []string{fmt.Sprintf("the limit of about %d ms", l.value), "--" + l.flag}
	s.blockedBy(w, "fuel", named...)
	s.blockedBy(s.run("endless", "misbehave loop"), "fuel", named...)

	s.resume(w, l.at(2*l.value))
	s.equal("result", s.result(w), "fits fits over")
}

func testCommandLimit(t *testing.T) {
	l := limitOf(t, "max-commands", 200, 50_000)
	s := newStage(t, l.set)
	w := s.run("a", "serve")
	s.do(w, fmt.Sprint("repeat ", l.value, " { effect 1 }; note fits"))
	s.do(w, fmt.Sprint("repeat ", l.value+1, " { effect 1 }; note over"))
	over := fmt.Sprintf("made %d commands", l.value+1)
	s.blockedBy(w, "limit", over, l.named())
	s.equal("commands kept", s.countEffects(w), l.value)
	s.blockedBy(s.run("endless", fmt.Sprint("repeat ", forEver, " { effect 1 }")), "limit", over, l.named())

	s.do(w, "return")
	s.resume(w, l.at(l.value+1))
	s.equal("result", s.result(w), "fits over")
	s.equal("commands kept", s.countEffects(w), 2*l.value+1)
}

var bytesInRefusal = regexp.MustCompile(`(\d+) bytes`)

// overBy checks that a refusal's size is over the limit by no more than the last thing that was added, with its framing.
func (s *stage) overBy(refusal string, l limit, added int) {
	s.t.Helper()
	s.contains(refusal, " bytes", l.named())
	size, err := strconv.Atoi(bytesInRefusal.FindStringSubmatch(refusal)[1])
	if err != nil || size <= l.value || size > l.value+added+framing {
		s.t.Fatalf("%q is not over its limit by at most %d bytes", refusal, added)
	}
}

// framing is more than an event takes beside its payload.
const framing = 512

func testCommandBytesLimit(t *testing.T) {
	l := limitOf(t, "max-command-bytes", 1<<20, 64<<20)
	s := newStage(t, l.set)
	const pieces = 64
	piece := l.value / pieces
	w := s.run("a", "serve")
	s.do(w, fmt.Sprint("repeat ", pieces, " { effect ", piece-framing, " }; note fits"))
	s.do(w, fmt.Sprint("repeat ", pieces, " { effect ", piece, " }; note over; return"))
	for _, blocked := range []string{w.ID, s.run("endless", fmt.Sprint("repeat ", forEver, " { effect ", piece, " }")).ID} {
		s.blockedBy(s.Workflow(blocked), "limit")
		s.overBy(s.describe(s.Workflow(blocked)).Blocked.Reason, l, piece)
	}
	s.equal("commands kept", s.countEffects(w), pieces)

	s.resume(w, l.at(2*l.value))
	s.equal("result", s.result(w), "fits over")
}

func testCommandLimitsOfAWorker(t *testing.T) {
	count, size := limitOf(t, "max-commands", 200, 50_000), limitOf(t, "max-command-bytes", 1<<20, 64<<20)
	// By default a request cannot hold as much.
	roomyRequests := limit{flag: "max-request-bytes"}.at(2 * size.value)
	s := newStage(t, count.set, size.set, roomyRequests)
	r := workerRun{s.node, s.rawWorker("w", "q"), s.Workflow("o")}
	s.must(r.w.register(orderWorker))
	s.must(r.w.startRun("order", "o"))
	effects := func(count, bytes int) (commands []object) {
		result := sealed(strconv.Quote(strings.Repeat("x", bytes)))
		for range count {
			commands = append(commands, object{"type": "record_side_effect", "result": result})
		}
		return commands
	}
	const pieces = 64
	task := r.next()
	for _, c := range []struct {
		commands []object
		named    []string
	}{
		{effects(count.value+1, 1), []string{fmt.Sprint(count.value+1, " commands"), count.named()}},
		{effects(pieces, size.value/pieces), []string{" bytes", size.named()}},
	} {
		refusal := r.w.decide(task, c.commands...)
		s.refusedWith(refusal, http.StatusRequestEntityTooLarge, "payload_too_large")
		s.contains(refusal.body["message"].(string), c.named...)
		s.must(r.w.report(task, "heartbeat"))
	}
	s.must(r.w.decide(task, effects(pieces, size.value/pieces-framing)...))
	s.must(r.w.decide(r.next(object{"history_page_size": 1}), effects(count.value, 1)...))
	s.equal("commands kept", s.countEffects(r.run), pieces+count.value)
}
