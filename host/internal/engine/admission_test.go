package engine_test

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/expect"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/plugins/store"
)

// beginNewWork starts a run, with a request that a busy host may refuse.
func (h *host) beginNewWork(id int) <-chan error {
	start := machine.Start{Type: "job", Arguments: noArgument}
	return begin(func() error { return expect.ErrOf(h.Start(engine.AsNewWork(h.t.Context()), to(fmt.Sprint(id)), start)) })
}

func TestNewWorkWaitsForRoomAndIsThenServed(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h.Limits.BusyRuns = 1
		// Each round fills the queue, which must be empty again for the next.
		for round := range 3 {
			release := h.stall()
			var answers []<-chan error
			for i := range 4 {
				answers = append(answers, h.beginNewWork(round*4+i))
				expect.Equal(t, "answers while the host is busy", len(answers[i]), 0)
			}
			release()
			for i, answer := range answers {
				expect.NoError(t, <-answer)
				expect.NoError(t, h.signal(to(fmt.Sprint(round*4+i)), "end"))
				expect.Equal(t, "status", h.run(to(fmt.Sprint(round*4+i))).Status, machine.Completed)
			}
		}
	})
}

func TestNewWorkIsRefusedAfterASecondOrAtOnceIfTheQueueIsFull(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h.Limits.BusyRuns = 1
		release, began := h.stall(), time.Now()
		var answers []<-chan error
		for i := range 5 {
			answers = append(answers, h.beginNewWork(i))
		}
		expect.Refused(t, <-answers[4], problem.Overloaded, "--max-busy-runs")
		expect.Equal(t, "the fifth's wait", time.Since(began), 0)
		expect.Refused(t, <-answers[0], problem.Overloaded, "--max-busy-runs")
		expect.Equal(t, "the first's wait", time.Since(began), time.Second)
		synctest.Wait()
		release()
		synctest.Wait()
		expect.Equal(t, "refusals", h.Metrics.OverloadRefusals.Load(), 5)
		expect.Equal(t, "runs", len(expect.Must(h.Store.Runs(t.Context(), store.RunQuery{Namespace: "default"}))(t)), 0)
	})
}

func TestBusyHostTakesWorkThatIsAcceptedOrSharesATurn(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h.Limits.BusyRuns = 1
		admitted := engine.AsNewWork(t.Context())
		expect.NoError(t, h.Do(admitted, w.Address, engine.Needs{}, idle))
		release := h.stall()
		sharing := h.beginDo(engine.AsNewWork(t.Context()), engine.Needs{}, idle)
		expect.NoError(t, h.Do(t.Context(), to("task").Address, engine.Needs{}, idle))
		expect.NoError(t, h.Do(admitted, to("second turn").Address, engine.Needs{}, idle))
		<-time.After(time.Minute)
		release()
		expect.NoError(t, <-sharing)
	})
}
