package host_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/reprise-engine/reprise/sdk/client"
	"github.com/reprise-engine/reprise/sdk/worker"
)

func testOpenStepLimit(t *testing.T) {
	l := limitOf(t, "max-open-steps", 40, 50_000)
	// Each step of a Go workflow has a goroutine, and the default memory holds about 40,000.
	s := newStage(t, l.set, limit{flag: "max-guest-memory-bytes"}.at(sized(0, 1<<30)))
	w := s.run("a", "serve")
	// Children count as well as activities.
	s.do(w, fmt.Sprint("open ", l.value-1, "; start kid { wait go }"))
	s.untilTrace(w, "started:kid")
	s.equal("open steps", s.describe(w).OpenSteps, int64(l.value))
	_, err := s.tryUpdate(w, change{Do: "note refused"})
	s.refused(err, "backlog_full", fmt.Sprint(l.value, " open steps"), l.named())
	s.do(w, "open 1; join; shipped; return")
	s.blockedBy(w, "limit", fmt.Sprint(l.value+1, " open steps"), l.named())

	s.resume(w, l.at(l.value+1))
	dock := worker.New(worker.Config{Server: s.url, Queue: "dock", Concurrency: sized(4, 64), Logger: slog.New(slog.DiscardHandler)})
	worker.Activity(dock, "ship", func(context.Context, struct{}) (int, error) { return 1, nil })
	ctx, stop := context.WithCancel(s.ctx)
	var working sync.WaitGroup
	defer working.Wait()
	defer stop()
	working.Go(func() {
		if err := dock.Run(ctx); err != nil {
			t.Error(err)
		}
	})
	s.equal("result", s.result(w), fmt.Sprint("started:kid ", l.value))
}

func testHistoryEventLimit(t *testing.T) {
	l := limitOf(t, "max-history-events", 500, 1_000_000)
	s := newStage(t, l.set)
	w, effects := s.run("a", "serve"), 0
	const startEvents = 2
	for room := l.value - startEvents; room > 0; {
		// The signal is an event too.
		count := min(room, l.value/50) - 1
		s.do(w, fmt.Sprint("repeat ", count, " { effect 1 }"))
		room, effects = room-count-1, effects+count
	}
	over := fmt.Sprint(l.value+1, " events")
	s.refused(w.Signal(s.ctx, "do", "note refused"), "history_full", over, l.named())
	_, err := s.tryUpdate(w, change{Do: "note refused"})
	s.refused(err, "history_full", l.named())
	s.equal("a query", s.ask(w, "note answered"), "answered")

	// With room for a signal and not for its command, it is the code that goes over.
	l.value++
	s.restart(l.at(l.value))
	s.do(w, "effect 1; note over")
	s.blockedBy(w, "limit", fmt.Sprint(l.value+1, " events"), l.named())

	s.resume(w, l.at(2*l.value))
	s.do(w, "return")
	s.equal("result", s.result(w), "over")
	s.equal("commands kept", s.countEffects(w), effects+1)
}

func testHistoryBytesLimit(t *testing.T) {
	l := limitOf(t, "max-history-bytes", 1<<20, 1<<30)
	s := newStage(t, l.set)
	pieces := sized(16, 512)
	piece := l.value / pieces
	w := s.run("a", "serve")
	for range pieces - 1 {
		s.do(w, fmt.Sprint("effect ", piece))
	}
	refusal, _ := errors.AsType[*client.Error](w.Signal(s.ctx, "do", strings.Repeat(" ", piece)))
	s.equal("whether a large signal is refused", refusal != nil, true)
	s.refused(refusal, "history_full")
	s.overBy(refusal.Message, l, piece)
	s.do(w, "note fits")
	s.do(w, fmt.Sprint("effect ", piece, "; note over; return"))
	s.blockedBy(w, "limit")
	s.overBy(s.describe(w).Blocked.Reason, l, piece)

	s.resume(w, l.at(2*l.value))
	s.equal("result", s.result(w), "fits over")
	s.equal("commands kept", s.countEffects(w), pieces)
}

// fillsBacklog offers inputs up to the limit and past it, to a run that reads them all only after it has continued as new.
func fillsBacklog(t *testing.T, verb string, offer func(s *stage, w *client.Workflow, text string) error) {
	l := limitOf(t, "max-pending-inputs", 100, 100_000)
	s := newStage(t, l.set)
	w := s.run("a", fmt.Sprint("await go; continue { repeat ", l.value+1, " { ", verb, " in } }"))
	s.inParallel(l.value, 64, func(i int) error { return offer(s, w, strconv.Itoa(i)) })
	s.refused(offer(s, w, "refused"), "backlog_full", fmt.Sprint("has ", l.value, " "), l.named())
	other := s.run("other", verb+" in")
	s.check(offer(s, other, "taken"))
	s.equal("another workflow", s.result(other), "taken")

	s.restart()
	w = s.Workflow(w.ID)
	s.update(w, "note go")
	s.until("there is room again", func() bool {
		err := offer(s, w, strconv.Itoa(l.value))
		if err != nil {
			s.refused(err, "backlog_full")
			s.equal("why the run is blocked", s.describe(w).Blocked, (*client.Blocked)(nil))
		}
		return err == nil
	})
	read, want := strings.Fields(s.result(w)), make([]string, l.value+1)
	for i := range want {
		want[i] = strconv.Itoa(i)
	}
	s.equal("what was read", slices.Sorted(slices.Values(read)), slices.Sorted(slices.Values(want)))
}

func testPendingSignalLimit(t *testing.T) {
	fillsBacklog(t, "wait", func(s *stage, w *client.Workflow, text string) error { return w.Signal(s.ctx, "in", text) })
}

func testPendingMessageLimit(t *testing.T) {
	fillsBacklog(t, "receive", func(s *stage, w *client.Workflow, text string) error {
		_, err := w.Send(s.ctx, "in", text)
		return err
	})
}
