package host_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/sdk/client"
)

// errand and report are those of testdata/guest/activities.go.
type errand struct {
	Do                                       []string
	URL                                      string
	MaxAttempts                              int
	BackoffMS, AttemptMS, TotalMS, SilenceMS int
}

type report struct {
	Attempt       int
	Key, Text     string
	LastHeartbeat int
}

const hourMS = 3_600_000

// gate is a server whose requests wait until the test opens it.
type gate struct {
	*httptest.Server
	open               chan struct{}
	arrived, abandoned atomic.Int64
}

func newGate(t *testing.T) *gate {
	g := &gate{open: make(chan struct{})}
	g.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		number := g.arrived.Add(1)
		select {
		case <-g.open:
			_, _ = fmt.Fprint(w, "request ", number)
		case <-r.Context().Done():
			g.abandoned.Add(1)
		case <-t.Context().Done():
		}
	}))
	t.Cleanup(g.Close)
	return g
}

func (n *node) startAtGate(g *gate, do string) *client.Workflow {
	n.t.Helper()
	before := g.arrived.Load()
	w := n.start("errand", errand{Do: []string{do}, URL: g.URL, MaxAttempts: 1})
	n.until("the activity is at the gate", func() bool { return g.arrived.Load() > before })
	return w
}

func (n *node) untilRetryIsScheduled(w *client.Workflow) client.Wait {
	n.t.Helper()
	n.until("the first attempt fails", func() bool { return n.describe(w).WaitingOn[0].Attempt == 2 })
	return n.describe(w).WaitingOn[0]
}

func TestRetryWaitsAndKeepsItsKey(t *testing.T) {
	cachedAndEvicted(t, func(t *testing.T, n *node) {
		w := n.start("errand", errand{Do: []string{"fail", "ok"}, BackoffMS: hourMS})
		wait := n.untilRetryIsScheduled(w)
		n.equal("waiting on", wait.Kind+" "+wait.Name, "activity errand")
		n.equal("pause", wait.NextRetryAt.Sub(n.clock.Now()).Round(time.Hour), time.Hour)
		n.clock.skip(time.Hour)
		// The first attempt failed with its key as the message.
		n.equal("report", resultOf[report](n, w), report{Attempt: 2, Key: wait.LastError, Text: "ok"})
		if other := resultOf[report](n, n.start("errand", errand{Do: []string{"ok"}})); other.Key == wait.LastError {
			t.Fatalf("two steps have the key %s", other.Key)
		}
	})
}

func TestRetriesEnd(t *testing.T) {
	n := newNode(t)
	retries := func(w *client.Workflow) int { return strings.Count(n.eventTypes(w), "ActivityRetryScheduled") }

	exhausted := n.start("errand", errand{Do: []string{"fail"}})
	n.equal("status", n.failureOf(exhausted).Status, "failed")
	n.equal("retries by default", retries(exhausted), 9)

	declined := n.start("errand", errand{Do: []string{"decline"}})
	failure := n.failureOf(declined).Failure
	n.equal("failure", []string{failure.Type, failure.Message, string(failure.Details)}, []string{"declined", "no funds", `{"code":51}`})
	n.equal("retries of a final error", retries(declined), 0)

	tooLarge := n.start("errand", errand{Do: []string{"huge"}})
	n.contains(n.failureOf(tooLarge).Failure.Message, "--max-payload-bytes")
	n.equal("retries of a result that is too large", retries(tooLarge), 0)
}

func TestCrashFailsTheAttemptAndNotTheRun(t *testing.T) {
	n := newNode(t, func(c *host.Config) { c.Limits.GuestMemoryBytes = 64 << 20 })
	w := n.start("errand", errand{Do: []string{"panic", "recurse", "allocate", "ok"}})
	n.equal("attempts", resultOf[report](n, w).Attempt, 4)
	n.contains(string(n.events(w)[3].Payload), "crashed", "the order has no items", "faults.go")
}

func TestTimeoutsEndAnAttempt(t *testing.T) {
	n := newNode(t, func(c *host.Config) { c.Limits.FuelMillis = 50 })
	failure := n.failureOf(n.start("errand", errand{Do: []string{"loop"}, AttemptMS: 300, MaxAttempts: 1})).Failure
	n.equal("type", failure.Type, "timeout")
	n.contains(failure.Message, "did not finish within 300ms")

	silent := n.start("errand", errand{Do: []string{"beat-then-hang", "ok"}, SilenceMS: 500})
	n.equal("heartbeat handed on", resultOf[report](n, silent).LastHeartbeat, 42)
	n.contains(string(n.events(silent)[3].Payload), "sent no heartbeat for 500ms")

	g := newGate(t)
	w := n.start("errand", errand{Do: []string{"get"}, URL: g.URL, AttemptMS: 2 * hourMS, TotalMS: hourMS})
	n.until("the activity is at the gate", func() bool { return g.arrived.Load() > 0 })
	n.clock.skip(time.Hour)
	n.contains(n.failureOf(w).Failure.Message, "total time-out of 1h")
	n.until("the attempt is stopped", func() bool { return g.abandoned.Load() > 0 })
}

func TestCancelledStepReturnsItsRealOutcome(t *testing.T) {
	cachedAndEvicted(t, func(t *testing.T, n *node) {
		g := newGate(t)
		obedient, stubborn := n.startAtGate(g, "get"), n.startAtGate(g, "get-regardless")
		waiting := n.start("errand", errand{Do: []string{"fail", "ok"}, BackoffMS: hourMS})
		n.untilRetryIsScheduled(waiting)
		for _, w := range []*client.Workflow{stubborn, obedient, waiting} {
			n.signal(w, "stop", nil)
		}
		for _, w := range []*client.Workflow{obedient, waiting} {
			n.equal("type", n.failureOf(w).Failure.Type, "cancelled")
			n.contains(n.eventTypes(w), "ActivityCancelled")
		}
		close(g.open)
		n.equal("result", resultOf[report](n, stubborn).Text, "request 2")
		n.until("no task is left", func() bool { return n.taskCount() == 0 })
	})
}

func TestHTTPReachesOnlyAllowedHosts(t *testing.T) {
	var reached atomic.Int64
	forbidden := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Add(1) }))
	defer forbidden.Close()
	page := strings.Repeat("0123456789", 50_000)
	allowed := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if to := r.URL.Query().Get("redirect"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
			return
		}
		_, _ = fmt.Fprint(w, page)
	}))
	defer allowed.Close()
	n := newCluster(t).startHost()
	n.deploy(guestModule, client.DeployOptions{AllowHTTP: []string{allowed.Listener.Addr().String()}})
	get := func(url string) *client.Workflow { return n.start("errand", errand{Do: []string{"get"}, URL: url}) }

	n.equal("page", resultOf[report](n, get(allowed.URL+"?redirect=/page")).Text, page)
	for _, url := range []string{forbidden.URL, allowed.URL + "?redirect=" + forbidden.URL} {
		w := get(url)
		n.contains(n.failureOf(w).Failure.Message, "--allow-http "+forbidden.Listener.Addr().String())
		n.equal("retries", strings.Count(n.eventTypes(w), "Retry"), 0)
	}
	n.equal("requests to the other server", reached.Load(), int64(0))
}

func TestSecrets(t *testing.T) {
	n := newNode(t)
	read := errand{Do: []string{"secret"}, MaxAttempts: 1}
	n.check(n.SetSecret(n.ctx, "token", []byte("hunter-one")))
	n.contains(n.failureOf(n.start("errand", read)).Failure.Message, "--secret")

	n.deploy(guestModule, client.DeployOptions{Secrets: []string{"token"}, DropSettings: true})
	leaky := n.start("errand", errand{Do: []string{"leak", "secret"}, BackoffMS: hourMS})
	n.equal("error", n.untilRetryIsScheduled(leaky).LastError, "[secret] was refused")
	n.contains(n.log.String(), "using [secret]")
	n.check(n.SetSecret(n.ctx, "token", []byte("hunter-two")))
	n.clock.skip(time.Hour)
	n.equal("value at the next attempt", resultOf[report](n, leaky).Text, "hunter-two")
	if bytes.Contains(n.storedRecords("secret"), []byte("hunter")) || strings.Contains(n.log.String(), "hunter") {
		t.Fatal("a secret stands in the store or the log")
	}

	n.check(n.DeleteSecret(n.ctx, "token"))
	n.contains(n.failureOf(n.start("errand", read)).Failure.Message, "reprise secret set")
}

func TestSecretIsBlankedInEveryFormAndLaterAttempt(t *testing.T) {
	n := newCluster(t).startHost()
	n.check(n.SetSecret(n.ctx, "token", []byte(`hunter+/="`)))
	n.deploy(guestModule, client.DeployOptions{Secrets: []string{"token"}})
	resultOf[report](n, n.start("errand", errand{Do: []string{"remember"}}))
	failure := n.failureOf(n.start("errand", errand{Do: []string{"recall"}})).Failure
	n.equal("failure", []string{failure.Message, string(failure.Details)}, []string{"[secret] ?key=[secret] /[secret]", `"[secret]"`})
}

func TestFanOutLeavesRoomForOtherRuns(t *testing.T) {
	g := newGate(t)
	n := newNode(t, func(c *host.Config) { c.Limits.Activities, c.Limits.FanOutActivities = 33, 8 })
	n.start("crowd", errand{Do: []string{"get"}, URL: g.URL})
	n.until("the fan-out has all that it may", func() bool { return g.arrived.Load() == 32+8 })
	n.equal("another run", resultOf[int](n, n.start("sequence", 3)), 8)
	n.equal("attempts of the fan-out", g.arrived.Load(), int64(32+8))
}

func TestFanOutUnderALimitLeavesRoomToo(t *testing.T) {
	g := newGate(t)
	n := newNode(t, func(c *host.Config) { c.Limits.Activities, c.Limits.FanOutActivities = 33, 8 })
	n.check(n.LimitActivity(n.ctx, "errand", 100))
	w := n.start("crowd", errand{Do: []string{"get"}, URL: g.URL})
	n.untilAtGate(100, 0)
	tasks, err := n.store.Tasks(n.ctx, store.TaskQuery{Namespace: "default", RunID: w.RunID})
	n.check(err)
	queues := map[string]int{}
	for _, task := range tasks {
		// Those that have no slot are on their way to a backlog of their queue.
		queue, _, _ := strings.Cut(strings.TrimPrefix(task.Queue, "backlog/"), "/")
		queues[queue]++
	}
	n.equal("queues", queues, map[string]int{"activities": 32, "fan-outs": 68})
	n.equal("another run", resultOf[int](n, n.start("sequence", 3)), 8)
}

func TestActivityRetriesPastTheHistoryLimit(t *testing.T) {
	staged(t, func(s *stage) {
		s.service.set("bank", broken)
		w := s.run("w", "call bank attempts=-1")
		for attempt := int64(2); attempt <= 30; attempt++ {
			s.until("the attempt fails", func() bool { return s.describe(w).WaitingOn[0].Attempt == attempt })
			wait := s.describe(w).WaitingOn[0]
			s.contains(wait.LastError, "broken")
			s.equal("hours to the retry", wait.NextRetryAt.Sub(s.clock.Now()).Round(time.Hour), time.Hour)
			switch attempt {
			case 20:
				s.restart()
			case 30:
				s.service.set("bank", working)
			}
			if attempt%10 == 0 {
				_, err := s.Workflow(w.ID).RetryNow(s.ctx, 0)
				s.check(err)
			} else {
				s.clock.skip(time.Hour)
			}
		}
		s.equal("result", s.result(w), "bank")
		s.equal("calls", len(s.service.keys("bank")), 30)
	}, limit{flag: "max-history-events"}.at(16), func(c *host.Config) { c.Lease = year })
}

func TestSettingsAreTheActivitysEnvironment(t *testing.T) {
	n := newCluster(t).startHost()
	for _, region := range []string{"eu", "us"} {
		n.deploy(guestModule, client.DeployOptions{Env: map[string]string{"REGION": region}})
		for range 2 {
			n.equal("region", resultOf[report](n, n.start("errand", errand{Do: []string{"getenv"}})).Text, region)
		}
	}
}
