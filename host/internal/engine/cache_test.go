package engine_test

import (
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/reprise-engine/reprise/host/internal/budget"
	"github.com/reprise-engine/reprise/host/internal/expect"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/plugins/store"
)

func (h *host) cachedBytes() int64 {
	synctest.Wait()
	_, bytes := h.CacheSize()
	return bytes
}

// replayedFor counts the events that are replayed for a signal.
func (h *host) replayedFor(id string) int64 {
	return during(&h.Metrics.ReplayedEvents, func() { expect.NoError(h.t, h.signal(to(id), "a")) })
}

func TestCacheEvictsTheRunUsedLeastRecentlyToStayWithinItsLimit(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h.Limits.CacheBytes = 1 << 30
		h.start(to("0"), "job")
		h.Limits.CacheBytes = h.cachedBytes() * 7 / 2
		for i := 1; i < 10; i++ {
			h.start(to(fmt.Sprint(i)), "job")
			expect.Equal(t, "whether the cache is within its limit", h.cachedBytes() <= h.Limits.CacheBytes, true)
		}
		// 7, 8 and 9 are cached. Once 7 has been used, 0 takes the place of 8.
		replayed := []int64{h.replayedFor("9"), h.replayedFor("7"), h.replayedFor("0")}
		expect.Equal(t, "events replayed for 9, 7 and 0", replayed, []int64{0, 0, 2})
		expect.Equal(t, "events replayed for 7 and 8", []int64{h.replayedFor("7"), h.replayedFor("8")}, []int64{0, 2})
	})
}

func TestRunThatOutgrowsTheCacheIsNotKeptAndStillWorks(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h.Limits.CacheBytes = 1
		h.start(w, "job")
		expect.Equal(t, "replayed", []int64{h.replayedFor("w"), h.replayedFor("w"), h.cachedBytes()}, []int64{2, 3, 0})
		expect.Equal(t, "signals", h.signals(w), "a a")
	})
}

func TestQuietRunsAreEvictedButForTheLatest(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		const runs = 1000
		for i := range runs {
			h.start(to(fmt.Sprint(i)), "job")
		}
		full := h.cachedBytes()
		go h.Run(t.Context())
		<-time.After(29 * time.Second)
		expect.Equal(t, "bytes before they count as quiet", h.cachedBytes(), full)
		<-time.After(10 * time.Second)
		expect.Equal(t, "whether they held over 80 MiB, and no longer do", full > 80<<20 && h.cachedBytes() <= 80<<20, true)
		expect.Equal(t, "replayed for the last and the first", []int64{h.replayedFor(fmt.Sprint(runs - 1)), h.replayedFor("0")}, []int64{0, 2})
		expect.NoError(t, h.signal(to("0"), "end"))
		expect.Equal(t, "status", h.run(to("0")).Status, machine.Completed)
	})
}

func TestOnlyTheLatestClosedRunsStayCached(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h.start(w, "job")
		for i := range 1100 {
			h.start(to(fmt.Sprint(i)), "job")
			expect.NoError(t, h.signal(to(fmt.Sprint(i)), "end"))
		}
		h.cachedBytes()
		runs, _ := h.CacheSize()
		expect.Equal(t, "cached runs, and events replayed for the open one", []int64{runs, h.replayedFor("w")}, []int64{1025, 0})
		expect.Equal(t, "status of the first", h.run(to("0")).Status, machine.Completed)
	})
}

func TestTerminateRunsNoCodeAndFreesTheInstance(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		ctx, cold := t.Context(), h.other()
		h.start(w, "sleeper")
		withCode := h.cachedBytes()
		expect.Must(h.Terminate(ctx, w, "tidying up"))(t)
		h.start(to("x"), "sleeper")
		expect.Must(cold.Terminate(ctx, to("x"), "tidying up"))(t)
		expect.Equal(t, "events replayed", cold.Metrics.ReplayedEvents.Load(), 0)
		expect.Equal(t, "bytes of the closed run", h.cachedBytes()-withCode, cold.cachedBytes())
		expect.Equal(t, "whether its code had counted", cold.cachedBytes() < withCode, true)
		result := expect.Must(h.Result(ctx, w.Address, "", 0))(t)
		expect.Equal(t, "end", []any{result.Status, result.Last.Reason}, []any{machine.Terminated, "tidying up"})
		expect.Equal(t, "tasks left", expect.Must(h.Store.CountTasks(ctx, store.TaskQuery{Namespace: "default"}))(t), 0)
	})
}

func TestHostsShareABusyRunWithoutReplayingItFromTheStart(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		const signals = 600
		h.start(w, "job")
		hosts := []*host{h, h.other(), h.other()}
		for i := range signals {
			expect.Must(hosts[i%3].Signal(t.Context(), w, "forget", listOf(i), nil))(t)
		}
		events := expect.Must(h.History(t.Context(), w.Address, "", 2, 1000, 0))(t).Events
		expect.Equal(t, "signals", len(events), signals)
		for i, e := range events {
			expect.Equal(t, "signal", e.Payload, listOf(i))
		}
		for _, h := range hosts {
			// A lost turn that went back to the start would make this tens of thousands.
			if replayed := h.Metrics.ReplayedEvents.Load(); replayed > 40*signals/3 {
				t.Fatalf("a host replayed %d events", replayed)
			}
		}
		// The code's random numbers show whether it has had each event once.
		expect.NoError(t, h.signal(w, "last"))
		for _, sharing := range hosts {
			expect.Equal(t, "what the code has seen", sharing.seen(w), h.other().seen(w))
		}
	})
}

func TestTurnThatIsLostAgainGoesBackOnlyToACheckpoint(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h.start(w, "job")
		other := h.other()
		for range 100 {
			expect.NoError(t, other.signal(w, "forget"))
		}
		expect.NoError(t, h.signal(w, "lost once"))
		h.store.beforeCommit = sync.OnceValue(func() error { return other.signal(w, "winner") })
		expect.Equal(t, "events replayed", h.replayedFor("w"), 2)
		expect.Equal(t, "what the code has seen", h.seen(w), other.seen(w))
	})
}

func TestQueryThatLacksMemoryLeavesTheRunCached(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h.start(w, "job")
		others, own := h.Budget.Open(budget.Requests, "default"), h.Budget.Open(budget.Requests, "default")
		others.Add(h.Budget.Usage().Limit / 4 * 3)
		_, _, err := h.Query(own.In(t.Context()), w, 0, "seen", noArgument)
		expect.Equal(t, "the refusal", problem.ReasonOf(err), problem.Overloaded)
		expect.Equal(t, "events replayed for the next signal", h.replayedFor("w"), 0)
	})
}
