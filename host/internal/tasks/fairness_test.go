package tasks_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/expect"
	"github.com/reprise-engine/reprise/host/internal/limits"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/notify"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/host/internal/tasks"
	"github.com/reprise-engine/reprise/host/internal/verify"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
)

func times(n int, c machine.Command) []machine.Command { return slices.Repeat([]machine.Command{c}, n) }

func timer(d time.Duration) machine.Command {
	return machine.Command{Event: history.Event{Type: history.TimerScheduled}, DelayMS: new(d.Milliseconds())}
}

// startMany opens the runs w0, w1 and so on, with the same commands.
func (h *host) startMany(runs int, commands ...machine.Command) {
	for i := range runs {
		h.start(fmt.Sprint("w", i), commands...)
	}
}

// letAllWait has each attempt say that it waits, until no more begin.
func (c *cluster) letAllWait() (waiting []attempt) {
	for synctest.Wait(); len(c.attempts) > 0; synctest.Wait() {
		for range len(c.attempts) {
			a := <-c.attempts
			a.Waiting()
			waiting = append(waiting, a)
		}
	}
	return waiting
}

// task returns that of a workflow's first activity.
func (h *host) task(id string) *rows.Task {
	synctest.Wait()
	at := to(id).Address
	run := expect.Must(h.Engine.Describe(h.t.Context(), at, ""))(h.t)
	return expect.Must(h.Tasks.Attempts(h.t.Context(), at.Namespace, run.RunID, 1))(h.t)[1]
}

func (h *host) delay(id string) tasks.Delay { return tasks.DelayOf(h.task(id), h.Engine.Now()) }

func TestAttemptsThatWaitLeaveTheirSlots(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h.startMany(20, times(30, activity)...)
		active := h.begun(256)
		pass(3 * time.Second)
		load := expect.Must(h.Load(t.Context(), "default"))(t)
		expect.Equal(t, "backlog, its age and open runs", []any{load.Sandbox.Count, load.Sandbox.AgeSeconds, load.OpenRuns}, []any{int64(344), 3.0, int64(20)})
		expect.Equal(t, "why the last has not begun", h.delay("w19"), tasks.NoSlot)
		h.start("other/w", activity)
		newcomer := h.begun(1)[0]
		expect.Equal(t, "the namespace that still finds a slot", newcomer.Namespace, "other")
		newcomer.Waiting()
		expect.Equal(t, "its backlog", expect.Must(h.Load(t.Context(), "other"))(t).Sandbox.Count, 0)
		for _, a := range active {
			a.Waiting()
			a.Waiting()
		}
		for _, a := range h.begun(256) {
			a.Waiting()
		}
		h.begun(88)
	})
}

func TestCapIsExactAndGoesToNamespacesInTurn(t *testing.T) {
	onHostWith(t, limits.Limits{Activities: 1}, func(t *testing.T, h *host) {
		for _, id := range []string{"a/1", "a/2", "a/3", "a/4", "b/1", "b/2"} {
			h.start(id, activity)
			pass(time.Millisecond)
		}
		order := map[string]string{}
		var namespaces string
		for range 6 {
			running := h.letAllWait()
			expect.Equal(t, "attempts at once", len(running), 1)
			order[running[0].Namespace] += running[0].WorkflowID
			namespaces += running[0].Namespace
			running[0].outcome <- success
		}
		expect.Equal(t, "order within namespaces", order, map[string]string{"a": "1234", "b": "12"})
		expect.Equal(t, "whether they took turns: "+namespaces, namespaces == "aababa" || namespaces == "ababaa", true)
	})
}

func TestFanOutKeepsItsBoundAndDelaysNoOther(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h.start("wide", times(1000, activity)...)
		running := h.letAllWait()
		expect.Equal(t, "attempts of the run", len(running), 32+256)
		h.start("next", times(100, activity)...)
		expect.Equal(t, "attempts of another", len(h.letAllWait()), 100)
		running[len(running)-1].outcome <- success
		h.begun(1)
	})
}

// holdTimers keeps the default namespace's timers, but for those of the workflow "small", until the channel is closed.
func (h *host) holdTimers(wait bool) (held *atomic.Int64, open chan struct{}) {
	held, open = new(atomic.Int64), make(chan struct{})
	fire := h.Tasks.Handlers[machine.FireTimer]
	h.Tasks.Handlers[machine.FireTimer] = func(ctx context.Context, j *tasks.Job) error {
		if j.Namespace == "default" && j.WorkflowID != "small" {
			held.Add(1)
			if wait {
				j.Waiting()
			}
			select {
			case <-open:
			case <-ctx.Done():
			}
		}
		return fire(ctx, j)
	}
	return held, open
}

func TestBacklogOfTimersHidesNoOtherNamespaces(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		held, open := h.holdTimers(false)
		h.startMany(30, times(20, timer(time.Second))...)
		h.start("other/w", timer(2*time.Second))
		pass(2 * time.Second)
		expect.Equal(t, "timers at work", held.Load(), 64)
		expect.Equal(t, "the other namespace's", h.count("other/w", history.TimerFired), 1)
		late := expect.Must(h.Load(t.Context(), "default"))(t).Inputs
		expect.Equal(t, "late timers", []float64{float64(late.Count), late.AgeSeconds}, []float64{600 - 64, 1})
		close(open)
		synctest.Wait()
		expect.Equal(t, "timers in the end", held.Load(), 600)
		scrape := httptest.NewRecorder()
		h.Engine.Metrics.Handler().ServeHTTP(scrape, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil))
		expect.Equal(t, "whether each counts as a second late",
			strings.Contains(scrape.Body.String(), `reprise_timer_late_seconds_sum{namespace="default"} 600`+"\n"), true)
	})
}

func TestRunWithThousandsOfInputsLeavesRoomInItsNamespace(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		held, open := h.holdTimers(true)
		h.start("parent", times(2000, timer(time.Second))...)
		h.start("small", timer(2*time.Second))
		pass(2 * time.Second)
		expect.Equal(t, "inputs that wait on the host", held.Load(), 512)
		expect.Equal(t, "the other run's timer", h.count("small", history.TimerFired), 1)
		close(open)
		synctest.Wait()
		expect.Equal(t, "inputs in the end", held.Load(), 2000)
	})
}

func TestInputsThatWaitInAMailboxLeaveTheirSlots(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		open := make(chan struct{})
		defer close(open)
		h.startMany(10, times(20, timer(time.Second))...)
		for i := range 10 {
			go func() {
				expect.NoError(t, h.Engine.Do(context.Background(), to(fmt.Sprint("w", i)).Address, engine.Needs{}, func(*engine.Turn) error {
					<-open
					return nil
				}))
			}()
		}
		h.start("small", timer(2*time.Second))
		pass(2 * time.Second)
		expect.Equal(t, "the timer of a run that is free", h.count("small", history.TimerFired), 1)
	})
}

func TestBacklogIsServedByAHostThatComesLater(t *testing.T) {
	onHostWith(t, limits.Limits{Activities: 1}, func(t *testing.T, h *host) {
		h.start("first", activity)
		h.start("second", activity)
		h.begun(1)
		backlog, _ := h.task("second").Backlog()
		expect.Equal(t, "flaws", h.flaws(), nil)
		next := h.startHost()
		expect.Equal(t, "what the new host begins", h.begun(1)[0].WorkflowID, "second")

		next.start("third", activity)
		expect.Must(h.Engine.Store.ApplyOne(t.Context(), store.Change{Namespace: "default", Records: []store.RecordWrite{rows.Delete(backlog.Key())}}))(t)
		expect.Equal(t, "flaws without the record", len(h.flaws()), 1)
	})
}

func (h *host) flaws() (flaws []verify.Flaw) {
	v := verify.Verifier{Store: h.Engine.Store, Catalog: h.Engine.Catalog}
	expect.Must(v.Check(h.t.Context(), "default", false, func(f verify.Flaw) { flaws = append(flaws, f) }))(h.t)
	return flaws
}

func TestThousandsOfLeasesAreRenewedSeldom(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		if limits.OpenFiles() < 8192 {
			t.Skip("the process may not open enough files for so many attempts")
		}
		h.startMany(125, times(32, activity)...)
		expect.Equal(t, "attempts", len(h.letAllWait()), 4000)
		pass(4 * lease)
		h.startHost()
		before := h.Engine.Metrics.Commits.Load()
		pass(3 * lease)
		expect.Equal(t, "whether each was renewed once at most", h.Engine.Metrics.Commits.Load()-before <= 4000, true)
		h.begun(0)
	})
}

func TestRowSaysWhyAnAttemptHasNotBegun(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		expect.NoError(t, h.Tasks.Limiter.Set(t.Context(), "default", "call", 1))
		h.start("first", activity)
		a := h.begun(1)[0]
		h.start("second", activity)
		a.SetLacksMemory(true)
		pass(lease/8 + notify.Recheck)
		expect.Equal(t, "delays", []tasks.Delay{h.delay("first"), h.delay("second")}, []tasks.Delay{tasks.NoMemory, tasks.AtLimit})
		a.SetLacksMemory(false)
		pass(lease / 8)
		expect.Equal(t, "once it has the memory", h.delay("first"), "")
	})
}
