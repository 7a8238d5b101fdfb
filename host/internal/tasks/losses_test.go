package tasks_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/host/internal/budget"
	"github.com/reprise-engine/reprise/host/internal/expect"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/tasks"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// crash ends the host without a word to the store, and returns another once the leases have run out.
func (h *host) crash(id string) *host {
	until := h.task(id).DueAt
	h.down.Store(true)
	h.stop()
	next := h.startHost()
	pass(time.Duration(until-h.Engine.Now()) * time.Microsecond)
	return next
}

// losses returns what the workflow's events of a type say.
func (h *host) losses(id string, kind history.Type) (losses []string) {
	pass(0)
	for _, e := range expect.Must(h.Engine.History(h.t.Context(), to(id).Address, "", 0, 100, 0))(h.t).Events {
		if e.Type == kind {
			losses = append(losses, string(e.Fields[machine.LossesField]))
		}
	}
	return losses
}

func counts(a attempt) []int64 { return []int64{a.Attempt.Number, a.Attempt.Lost, a.Attempt.Losses} }

func TestAttemptThatIsHandedBackIsNoLoss(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h.start("w", activity)
		for tries := range int64(5) {
			a := h.begun(1)[0]
			expect.Equal(t, "attempt, ended tries and losses", counts(a), []int64{1, tries, 0})
			a.failure <- budget.ErrPutBack
		}
		h.begun(1)[0].failure <- errors.New("the module could not be read")
		pass(lease - time.Millisecond)
		h.begun(0)
		pass(time.Millisecond)
		expect.Equal(t, "after an error", counts(h.begun(1)[0]), []int64{1, 6, 0})
		h.stop()
		h = h.startHost()
		a := h.begun(1)[0]
		expect.Equal(t, "after a shutdown", counts(a), []int64{1, 7, 0})
		a.outcome <- success
		expect.Equal(t, "losses in history", h.losses("w", history.ActivityCompleted), []string{""})
	})
}

func TestAttemptsThatKeepBeingLostBackOffAndAreTriedAlone(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h.start("a", activity)
		h.start("b", activity)
		h.begun(2)
		h = h.crash("a")
		h.begun(2)
		h = h.crash("a")
		expect.Equal(t, "delay", h.delay("a"), tasks.BackingOff)
		pass(2*time.Second - time.Millisecond)
		h.begun(0)
		pass(time.Millisecond)
		h.begun(2)
		h = h.crash("a")
		pass(4*time.Second - time.Millisecond)
		h.begun(0)
		pass(time.Millisecond)
		suspects := h.letAllWait()
		expect.Equal(t, "suspects at once", len(suspects), 1)
		first, delays := suspects[0], []tasks.Delay{h.delay("a"), h.delay("b")}
		slices.Sort(delays)
		expect.Equal(t, "delays", delays, []tasks.Delay{"", tasks.NotAlone})
		h.start("other work", activity)
		h.begun(1)

		pass(249 * time.Millisecond)
		h.begun(0)
		pass(time.Millisecond)
		second := h.begun(1)[0]
		first.outcome <- success
		second.outcome <- machine.Outcome{Error: &abi.Error{}}
		expect.Equal(t, "losses of the outcome", h.losses(first.WorkflowID, history.ActivityCompleted), []string{"3"})
		expect.Equal(t, "losses of the failure", h.losses(second.WorkflowID, history.ActivityRetryScheduled), []string{"3"})
		expect.Equal(t, "losses of the retry", h.task(second.WorkflowID).Attempt.Losses, 0)
	})
}

func TestTrialGrowsWithEachLoss(t *testing.T) {
	for losses, trial := range map[int64]time.Duration{4: time.Second, 6: 16 * time.Second, 1000: 5 * time.Minute} {
		expect.Equal(t, "the trial", (&machine.Attempt{Losses: losses}).Trial(), trial)
	}
}

func TestTotalTimeOutSaysHowOftenItsAttemptWasLost(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		bounded := activity
		bounded.Policy = &abi.Policy{TotalTimeoutMS: 2 * lease.Milliseconds()}
		h.start("w", bounded)
		h = h.crash("w")
		pass(lease)
		expect.Equal(t, "losses", h.losses("w", history.ActivityTimedOut), []string{"1"})
	})
}
