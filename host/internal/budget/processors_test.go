package budget

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/reprise-engine/reprise/host/internal/expect"
)

// compute notes the name once the account may go on after so much fuel.
func (s *site) compute(a *Account, name string, fuel int64) *Account {
	go func() {
		if a.Compute(s.t.Context(), fuel) == nil {
			s.note(name)
		}
	}()
	synctest.Wait()
	return a
}

func TestNamespacesComputeInTurnAndTheWorkThatHasHadLeastGoesFirst(t *testing.T) {
	onSite(t, func(s *site) {
		s.processors.count = 1
		running := s.compute(s.Open(Runs, "a"), "running", sliceFuel)
		s.compute(s.Open(Runs, "a"), "unasked", sliceFuel-1)
		s.noted("running unasked")
		long, short := s.compute(s.Open(Runs, "a"), "long", longFuel), s.compute(s.Open(Runs, "a"), "short", sliceFuel)
		other := s.compute(s.Open(Runs, "b"), "other", 100*longFuel)
		for _, next := range []struct {
			after *Account
			name  string
		}{{running, "short"}, {short, "other"}, {other, "long"}, {long, ""}} {
			s.noted("")
			next.after.Pause()
			s.noted(next.name)
		}
	})
}

func TestLongWorkLeavesTheLastProcessorWhileATurnIsInFlight(t *testing.T) {
	onSite(t, func(s *site) {
		s.processors.count = 2
		turn, first, second := s.Open(Runs, "n"), s.Open(Runs, "n"), s.Open(Runs, "n")
		second.OnLong = func() { s.note("is-long") }
		for _, a := range []*Account{turn, first, second} {
			a.BeginTurn()
		}
		s.compute(first, "first", longFuel)
		s.compute(second, "second", longFuel)
		s.compute(turn, "turn", sliceFuel)
		s.noted("first is-long turn")
		turn.Pause()
		s.noted("")
		turn.Close()
		s.noted("second")
	})
}

func TestWorkThatBlocksWithAProcessorLosesIt(t *testing.T) {
	onSite(t, func(s *site) {
		s.processors.count = 1
		s.compute(s.Open(Runs, "n"), "blocked", sliceFuel)
		cancelled, cancel := context.WithCancel(s.t.Context())
		cancel()
		expect.Equal(s.t, "the error", s.Open(Runs, "n").Compute(cancelled, sliceFuel), context.Canceled)
		s.compute(s.Open(Runs, "n"), "next", sliceFuel)
		s.noted("blocked")
		time.Sleep(stallAfter)
		s.noted("next")
	})
}
