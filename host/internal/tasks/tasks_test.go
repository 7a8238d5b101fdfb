package tasks_test

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/expect"
	"github.com/reprise-engine/reprise/host/internal/limits"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/mail"
	"github.com/reprise-engine/reprise/host/internal/memstore"
	"github.com/reprise-engine/reprise/host/internal/node"
	"github.com/reprise-engine/reprise/host/internal/notify"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/host/internal/tasks"
	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/memory"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

const lease, grace = time.Minute, 10 * time.Second

// cluster is hosts that share a store and a broker. Its runs are on workers, so that they need no module.
type cluster struct {
	t      *testing.T
	store  *memstore.Store
	broker broker.Broker
	// attempts gets each that a host begins, in place of the sandbox.
	attempts chan attempt
	limits   limits.Limits
}

// attempt runs until it is aborted, or is given an outcome.
type attempt struct {
	*tasks.Job
	ctx     context.Context
	outcome chan machine.Outcome
	// failure ends it with an error of the host.
	failure chan error
}

type host struct {
	*node.Node
	*cluster
	down atomic.Bool
	stop func()
}

// connection is a host's to the store.
type connection struct {
	store.Store
	down *atomic.Bool
}

func (c connection) Commit(ctx context.Context, changes []store.Change) ([]store.Result, error) {
	if c.down.Load() {
		return nil, errors.New("the host is cut off")
	}
	return c.Store.Commit(ctx, changes)
}

// onHost runs a test whose time moves only while all goroutines wait.
func onHost(t *testing.T, test func(*testing.T, *host)) { onHostWith(t, limits.Limits{}, test) }

func onHostWith(t *testing.T, l limits.Limits, test func(*testing.T, *host)) {
	synctest.Test(t, func(t *testing.T) {
		c := &cluster{t, memstore.New(), expect.Must(memory.Open(t.Context(), ""))(t), make(chan attempt, 10_000), l}
		test(t, c.startHost())
	})
}

func (c *cluster) startHost() *host {
	h, l := &host{cluster: c}, expect.Must(c.limits.Resolve())(c.t)
	s := rows.Store{Store: connection{c.store, &h.down}}
	h.Node = node.New(node.Config{Lease: lease, Grace: grace, Config: engine.Config{
		Store: s, Broker: c.broker, Catalog: catalog.New(s, nil, &l, nil),
		Limits: &l, Logger: slog.New(slog.DiscardHandler), Clock: engine.SystemClock{},
	}})
	h.Tasks.Handlers[machine.RunActivity] = h.runActivity
	ctx, cancel := context.WithCancel(c.t.Context())
	var running sync.WaitGroup
	running.Go(func() { h.Run(ctx) })
	h.stop = sync.OnceFunc(func() { cancel(); running.Wait(); h.Close() })
	c.t.Cleanup(h.stop)
	synctest.Wait()
	return h
}

func (h *host) runActivity(ctx context.Context, j *tasks.Job) error {
	a := attempt{j, ctx, make(chan machine.Outcome, 1), make(chan error, 1)}
	h.attempts <- a
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-a.failure:
		return err
	case outcome := <-a.outcome:
		return h.Tasks.Submit(ctx, &j.Task, engine.Needs{}, func(t *engine.Turn) error {
			t.Machine.FinishAttempt(j.TaskKey, j.Attempt.Number, outcome)
			return nil
		})
	}
}

var (
	noArgument = history.JSONPayload([]byte("[]"))
	success    = machine.Outcome{Result: history.JSONPayload([]byte("1"))}
	// activity is not marked as remote, so hosts run it.
	activity = machine.Command{Event: history.Event{
		Type: history.ActivityScheduled, Name: "call", Policy: &abi.Policy{FirstBackoffMS: time.Hour.Milliseconds()},
	}}
)

// to takes a workflow's ID, after its namespace and a slash if that is not the default one.
func to(id string) engine.Target {
	namespace, rest, found := strings.Cut(id, "/")
	if !found {
		namespace, rest = "default", id
	}
	return engine.Target{Address: rows.Address{Namespace: namespace, WorkflowID: rest}}
}

// start opens a run, and answers its first workflow task.
func (h *host) start(id string, commands ...machine.Command) {
	ctx := h.t.Context()
	expect.Must(h.Engine.Start(ctx, to(id), machine.Start{Type: "order", Queue: "q", Arguments: noArgument}))(h.t)
	expect.NoError(h.t, h.Engine.Do(ctx, to(id).Address, engine.Needs{}, func(t *engine.Turn) error {
		t.Machine.Decide(&machine.Answer{Seen: t.Machine.LastSeq, Commands: commands})
		return nil
	}))
	synctest.Wait()
}

// count returns how many events of a type the workflow has, once all hosts are at rest.
func (h *host) count(id string, kind history.Type) int {
	synctest.Wait()
	events := expect.Must(h.Engine.History(h.t.Context(), to(id).Address, "", 0, 100, 0))(h.t).Events
	return len(slices.DeleteFunc(events, func(e history.Event) bool { return e.Type != kind }))
}

// begun returns the attempts that have begun since the last call, which must be so many.
func (c *cluster) begun(count int) (begun []attempt) {
	c.t.Helper()
	synctest.Wait()
	expect.Equal(c.t, "attempts that have begun", len(c.attempts), count)
	for range count {
		begun = append(begun, <-c.attempts)
	}
	return begun
}

func pass(d time.Duration) {
	<-time.After(d)
	synctest.Wait()
}

func TestTimerFiresAtItsTimeAndOnceOnManyHosts(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h.startHost()
		h.start("w", machine.Command{Event: history.Event{Type: history.TimerScheduled}, DelayMS: new(int64(2500))})
		pass(2499 * time.Millisecond)
		expect.Equal(t, "fired just before", h.count("w", history.TimerFired), 0)
		pass(time.Millisecond)
		expect.Equal(t, "fired", h.count("w", history.TimerFired), 1)
	})
}

func TestLeaseIsRenewedWhileItsHostLives(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h.start("w", activity)
		running := h.begun(1)[0]
		h.startHost()
		for range 5 {
			before := h.Engine.Metrics.Commits.Load()
			pass(lease / 2)
			expect.Equal(t, "whether it has renewed", h.Engine.Metrics.Commits.Load() > before, true)
		}
		running.outcome <- success
		h.begun(0)
		expect.Equal(t, "outcomes", h.count("w", history.ActivityCompleted), 1)
	})
}

func TestTaskOfASilentHostGoesToAnotherOnceItsLeaseEnds(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h.start("w", activity)
		first := h.begun(1)[0]
		h.down.Store(true)
		h.startHost()
		pass(lease - time.Millisecond)
		h.begun(0)
		pass(time.Millisecond)
		second := h.begun(1)[0]
		expect.Equal(t, "attempt and lost tries", []int64{second.Attempt.Number, second.Attempt.Lost}, []int64{1, 1})
		h.down.Store(false)
		pass(lease / 8)
		expect.Equal(t, "the tries, once the first host is back", []error{first.ctx.Err(), second.ctx.Err()},
			[]error{context.Canceled, nil})
	})
}

func TestShutdownWaitsForTheGraceAndHandsBackTheRest(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h.start("w", activity, activity)
		running := h.begun(2)
		next := h.startHost()
		go h.stop()
		pass(grace - time.Second)
		running[0].outcome <- success
		expect.Equal(t, "outcomes", next.count("w", history.ActivityCompleted), 1)
		h.begun(0)
		pass(time.Second + notify.Recheck)
		expect.Equal(t, "the step that is handed back", h.begun(1)[0].Step, running[1].Step)
	})
}

func TestTaskThatCannotBeReadIsPostponedAndKept(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		row := store.Task{TaskKey: store.TaskKey{RunID: "r"}, Version: 1, Queue: rows.InputQueue, Data: []byte("?")}
		expect.Must(h.Engine.Store.ApplyOne(t.Context(), store.Change{Tasks: []store.TaskWrite{{Task: row}}}))(t)
		pass(notify.Recheck)
		kept := expect.Must(h.store.Tasks(t.Context(), store.TaskQuery{RunID: "r"}))(t)[0]
		expect.Equal(t, "data", kept.Data, row.Data)
		expect.Equal(t, "delay", kept.DueAt-h.Engine.Now(), time.Minute.Microseconds())
	})
}

func TestExpiredMessagesMakeRoomInTheInbox(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h.Engine.Limits.PendingInputs = 1
		h.start("w")
		send := func(id string, expiresAt int64) problem.Reason {
			envelope := abi.Envelope{Stream: "in", Key: id, ExpiresAtUS: expiresAt}
			_, err := h.Engine.Send(t.Context(), to("w"), envelope, noArgument, nil)
			return problem.ReasonOf(err)
		}
		expect.Equal(t, "the first", send("old", h.Engine.Now()+time.Minute.Microseconds()), "")
		expect.Equal(t, "a second", send("new", 0), problem.Backlog)
		pass(time.Minute)
		expect.Equal(t, "a second, once the first has expired", send("new", 0), "")
		var messages []string
		reader := mail.Reader{Store: h.Engine.Store, Address: to("w").Address}
		for _, m := range expect.Must(reader.Page(t.Context(), 0, 5))(t) {
			messages = append(messages, m.ID+" "+string(m.State))
		}
		expect.Equal(t, "messages", messages, []string{"old expired", "new pending"})
		inputs := store.TaskQuery{Queues: []string{rows.InputQueue}}
		expect.Equal(t, "tasks left", expect.Must(h.store.CountTasks(t.Context(), inputs))(t), 0)
	})
}

func (h *host) atLimit(admitted, waiting int64) {
	h.t.Helper()
	synctest.Wait()
	limit := expect.Must(h.Tasks.Limiter.List(h.t.Context(), "default"))(h.t)[0]
	expect.Equal(h.t, "admitted and waiting", []int64{limit.Admitted, limit.Waiting}, []int64{admitted, waiting})
}

func TestWhateverEndsAnAttemptFreesItsSlot(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		expect.NoError(t, h.Tasks.Limiter.Set(t.Context(), "default", "call", 1))
		next := func(id string) attempt {
			t.Helper()
			a := h.begun(1)[0]
			expect.Equal(t, "the attempt's workflow", a.WorkflowID, id)
			return a
		}
		for _, id := range []string{"pausing", "terminated", "handed back", "last"} {
			h.start(id, activity)
			pass(time.Millisecond)
		}
		h.atLimit(1, 3)
		next("pausing").outcome <- machine.Outcome{Error: &abi.Error{}}
		next("terminated")
		h.atLimit(1, 2)
		expect.Must(h.Engine.Terminate(t.Context(), to("terminated"), ""))(t)
		next("handed back")
		h.stop()
		h = h.startHost()
		next("handed back").outcome <- success
		next("last").outcome <- success
		h.atLimit(0, 0)
		expect.Equal(t, "outcomes of the last", h.count("last", history.ActivityCompleted), 1)
	})
}

func TestLoweredLimitAdmitsNoAttemptUntilEnoughHaveEnded(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		expect.NoError(t, h.Tasks.Limiter.Set(t.Context(), "default", "call", 2))
		h.start("w", activity, activity, activity)
		running := h.begun(2)
		slices.SortFunc(running, func(a, b attempt) int { return cmp.Compare(a.Slot, b.Slot) })
		expect.NoError(t, h.Tasks.Limiter.Set(t.Context(), "default", "call", 1))
		running[0].outcome <- success
		h.begun(0)
		running[1].outcome <- success
		h.begun(1)
	})
}
