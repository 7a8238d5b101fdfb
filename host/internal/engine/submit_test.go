package engine_test

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/expect"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/abi"
)

var code = engine.Needs{Code: true}

func TestSubmitAnswersOnlyOnceItsTurnIsCommitted(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h.start(w, "job")
		outcomes := make(chan error, 1)
		h.store.beforeCommit = func() error { return <-outcomes }
		// A commit that fails gives no result, and leaves nothing in the cache either.
		for _, c := range []struct {
			outcome error
			seq     int64
		}{{nil, 3}, {errBroken, 0}, {nil, 4}} {
			var seq int64
			answer := begin(func() (err error) {
				seq, err = engine.Submit(t.Context(), h.Engine, w.Address, code, note)
				return err
			})
			early := len(answer)
			outcomes <- c.outcome
			expect.Equal(t, "answers before the commit", early, 0)
			expect.Equal(t, "whether the error is the commit's", errors.Is(<-answer, c.outcome), true)
			expect.Equal(t, "result", seq, c.seq)
		}
	})
}

func TestLostTurnIsDoneAgainOnWhatTheWinnerLeft(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h.start(w, "job")
		expect.NoError(t, h.other().signal(w, "winner"))
		var tries []int64
		seq := expect.Must(engine.Submit(t.Context(), h.Engine, w.Address, code, func(t *engine.Turn) (int64, error) {
			seq, err := note(t)
			tries = append(tries, seq)
			return seq, err
		}))(t)
		expect.Equal(t, "the tries, and the result", append(tries, seq), []int64{3, 4, 4})
		expect.Equal(t, "signals", h.signals(w), "winner note")
		expect.Equal(t, "what the code has seen", h.seen(w), h.other().seen(w))
	})
}

func TestCachedRunIsCheckedBeforeItAnswers(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		ctx, runID, other := t.Context(), h.start(w, "job"), h.other()
		for _, name := range []string{"first", "second", "third"} {
			expect.NoError(t, other.signal(w, name))
			expect.Equal(t, "whether a query sees the "+name, strings.Contains(h.seen(w), name), true)
		}
		expect.NoError(t, other.signal(w, "end"))
		expect.Equal(t, "result", string(expect.Must(h.Result(ctx, w.Address, runID, time.Minute))(t).Last.Payload.Data), "1")
		expect.Equal(t, "status", expect.Must(h.Describe(ctx, w.Address, ""))(t).Status, machine.Completed)

		// The host knows only of a closed run, for which it would refuse a signal.
		h.start(to("x"), "job")
		expect.NoError(t, h.signal(to("x"), "end"))
		other.start(to("x"), "job")
		expect.NoError(t, h.signal(to("x"), "taken"))
	})
}

func TestRequestsThatWaitShareOneCommitInTheirOrder(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h.start(w, "job")
		release := h.stall()
		a, end, late := h.beginSignal(w, "a"), h.beginSignal(w, "end"), h.beginSignal(w, "late")
		expect.Equal(t, "commits", during(&h.store.commits, release), 1)
		expect.NoError(t, errors.Join(<-a, <-end))
		expect.Refused(t, <-late, problem.RunNotActive)
		expect.Equal(t, "signals", h.signals(w), "a end")
	})
}

func TestRequestThatFailsHalfDoneHarmsNoOtherInItsBatch(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		runID := h.start(w, "job")
		release := h.stall()
		a := h.beginSignal(w, "a")
		// This terminates the run before the new one's code turns its input down.
		late := begin(func() error { return expect.ErrOf(h.tryStart(w, "picky", abi.TerminateExisting)) })
		b := h.beginSignal(w, "b")
		broken := h.beginDo(t.Context(), code, func(t *engine.Turn) error { return cmp.Or(expect.ErrOf(note(t)), errBroken) })
		c := h.beginSignal(w, "c")
		release()
		expect.Refused(t, <-late, problem.InvalidInput)
		expect.Equal(t, "errors", []error{<-a, <-b, <-broken, <-c}, []error{nil, nil, errBroken, nil})
		expect.Equal(t, "run and signals", []string{h.run(w).RunID, h.signals(w)}, []string{runID, "a b c"})
		expect.Equal(t, "what the code has seen", h.seen(w), h.other().seen(w))
	})
}

func TestCodeIsReplayedOnlyForARequestThatNeedsIt(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		replays := func(needs engine.Needs) bool {
			cold := h.other()
			expect.NoError(t, cold.Do(t.Context(), w.Address, needs, idle))
			return cold.Metrics.ReplayedEvents.Load() > 0
		}
		forEachNeed := func() []bool {
			return []bool{replays(engine.Needs{}), replays(code), replays(engine.Needs{Copy: true})}
		}
		h.start(w, "job")
		expect.Equal(t, "of an open run", forEachNeed(), []bool{false, true, true})
		expect.NoError(t, h.signal(w, "end"))
		expect.Equal(t, "of a closed run", forEachNeed(), []bool{false, false, true})
	})
}

func TestDueTimerGoesBeforeARequestForTheCode(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h.start(w, "sleeper")
		sleeps := func(needs engine.Needs) bool {
			look := func(t *engine.Turn) (bool, error) { return t.Machine.WakeAt != 0, nil }
			return expect.Must(engine.Submit(t.Context(), h.Engine, w.Address, needs, look))(t)
		}
		expect.Equal(t, "asleep before its time", sleeps(code), true)
		<-time.After(time.Second)
		expect.Equal(t, "asleep for a read", sleeps(engine.Needs{}), true)
		expect.Equal(t, "asleep for an input", sleeps(code), false)
	})
}

func TestOwnTurnFindsEarlierRequestsInTheStore(t *testing.T) {
	for ownTurn, want := range map[bool]string{true: "a", false: ""} {
		onHost(t, func(t *testing.T, h *host) {
			h.start(w, "job")
			release, stored := h.stall(), ""
			signalled := h.beginSignal(w, "a")
			read := h.beginDo(t.Context(), engine.Needs{OwnTurn: ownTurn}, func(*engine.Turn) error {
				stored = h.signals(w)
				return nil
			})
			release()
			expect.NoError(t, errors.Join(<-signalled, <-read))
			expect.Equal(t, "stored signals", stored, want)
		})
	}
}

func TestFreshRequestNeverSeesACachedState(t *testing.T) {
	for fresh, want := range map[bool][]int64{true: {3}, false: {2, 3}} {
		onHost(t, func(t *testing.T, h *host) {
			h.start(w, "job")
			expect.NoError(t, h.other().signal(w, "a"))
			var seen []int64
			expect.NoError(t, h.Do(t.Context(), w.Address, engine.Needs{Fresh: fresh}, func(t *engine.Turn) error {
				seen = append(seen, t.Machine.LastSeq)
				return nil
			}))
			expect.Equal(t, "the last event at each try", seen, want)
		})
	}
}

func TestNewWorkflowIsNotReadAndATakenIDIsStillRefused(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		expect.Equal(t, "reads", during(&h.store.workflowReads, func() { h.start(w, "job") }), 0)
		expect.Refused(t, expect.ErrOf(h.other().tryStart(w, "job", "")), problem.AlreadyStarted)
	})
}

func TestTerminateGoesAheadOfQueuedInputs(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h.start(w, "job")
		// The second stall is in one batch with the signals, so that the terminate has to cut a turn short.
		releaseFirst, releaseSecond := h.stall(), h.stall()
		inBatch := h.beginSignal(w, "a")
		releaseFirst()
		synctest.Wait()
		inMailbox := h.beginSignal(w, "b")
		terminated := begin(func() error { return expect.ErrOf(h.Terminate(t.Context(), w, "")) })
		releaseSecond()
		expect.NoError(t, <-terminated)
		expect.Refused(t, <-inBatch, problem.RunNotActive)
		expect.Refused(t, <-inMailbox, problem.RunNotActive)
	})
}

func TestCallerThatLeavesIsNotServedUnlessUninterrupted(t *testing.T) {
	for uninterrupted, want := range map[bool][]any{true: {nil, "note"}, false: {context.Canceled, ""}} {
		onHost(t, func(t *testing.T, h *host) {
			h.start(w, "job")
			release := h.stall()
			ctx, leave := context.WithCancel(t.Context())
			needs := engine.Needs{Code: true, Uninterrupted: uninterrupted}
			answer := h.beginDo(ctx, needs, func(t *engine.Turn) error { return expect.ErrOf(note(t)) })
			leave()
			synctest.Wait()
			release()
			synctest.Wait()
			expect.Equal(t, "error and signals", []any{<-answer, h.signals(w)}, want)
		})
	}
}

func TestClosedEngineSaysThatItIsStopping(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h.Close()
		expect.Refused(t, h.signal(w, "a"), problem.Unavailable, "shutting down")
	})
}
