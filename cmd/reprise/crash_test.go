//go:build unix

package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
	"github.com/reprise-engine/reprise/cmd/dev/testtools"
	"github.com/reprise-engine/reprise/sdk/client"
)

var crashSeed = flag.Uint64("crash-seed", rand.Uint64(), "picks the moments at which the server is killed")

func TestRunsSurviveKillsOfTheServer(t *testing.T) { surviveKills(t, false) }

func TestRunsSurviveKillsOfNativeWorkersAndTheServer(t *testing.T) { surviveKills(t, true) }

func surviveKills(t *testing.T, native bool) {
	testtools.Long(t, "repeated kills under load")
	const inFlight, kills, startsPerKill = 200, 20, 3
	t.Logf("-crash-seed %d", *crashSeed)
	random := rand.New(rand.NewPCG(*crashSeed, 0))
	ctx, cancel := context.WithTimeout(t.Context(), 2*patience)
	desk := newTokenDesk(t)
	serve := []string{"serve", "--listen", "127.0.0.1:0", "--data", newData(t), "--lease", "1s"}
	sh := newShell(t)
	server := sh.start(serve...)

	// Each server has a new port, which the client follows as if it were one address.
	var address atomic.Value
	address.Store(server.address())
	transport := &http.Transport{
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			if to := address.Load().(string); to != "" {
				return new(net.Dialer).DialContext(ctx, network, to)
			}
			return nil, net.ErrClosed
		},
	}
	c, err := client.New(client.Config{RetryFor: 2 * patience, HTTPClient: &http.Client{Transport: transport}})
	must(t, err)
	module, replaceWorker := guest, func() {}
	if native {
		module = filepath.Join(checkout, "cmd/reprise/testdata/relay")
		replaceWorker = startWorker(t, "cmd/reprise/testdata/relay", transport)
	}
	sh.run("deploy", module, "--server", server.address(), "--allow-http", desk.Listener.Addr().String()).exits(0)

	var starting sync.WaitGroup
	defer starting.Wait()
	defer cancel()
	runs := make([]*client.Workflow, inFlight+kills*startsPerKill)
	started := 0
	start := func(n int) {
		for range n {
			i := started
			started++
			starting.Go(func() {
				var err error
				if runs[i], err = c.Start(ctx, "relay", fmt.Sprint(desk.URL, "/", i), client.ID(fmt.Sprint(i))); err != nil {
					t.Errorf("start %d: %v", i, err)
				}
			})
		}
	}
	start(inFlight)
	starting.Wait()

	// No run ends before the desk closes, so all of them are in flight at each kill.
	for kill := range kills {
		// Most servers die at work, and some while they start.
		if random.IntN(5) > 0 {
			address.Store(server.address())
			target := desk.handedOut() + 1 + random.IntN(inFlight)
			server.await("more activities", func() bool { return desk.handedOut() >= target })
		}
		start(startsPerKill)
		time.Sleep(time.Duration(random.IntN(30_000)) * time.Microsecond)
		// The worker dies alone, then with the server, and then outlives it.
		if native && kill%3 < 2 {
			replaceWorker()
		}
		if native && kill%3 == 0 {
			continue
		}
		address.Store("")
		server.kill()
		server.wait().exits(-1) // This also waits for its plugins to be gone.
		server = sh.start(serve...)
	}
	address.Store(server.address())
	starting.Wait()
	desk.closing.Store(true)
	if t.Failed() {
		return
	}

	results, steps := make([][]string, len(runs)), 0
	for i, w := range runs {
		must(t, w.Result(ctx, &results[i]))
		steps += len(results[i])
	}
	listed := 0
	for _, err := range c.List(ctx, client.Filter{}) {
		must(t, err)
		listed++
	}
	if listed != len(runs) {
		t.Errorf("%d starts made %d runs", len(runs), listed)
	}
	// With all runs closed, a late repeat of any activity shows as a later token.
	for i, w := range runs {
		recorded, want := recordedTokens(ctx, t, w), desk.lastTokens(w.ID)
		if !slices.Equal(recorded, want) {
			t.Errorf("run %s recorded %q, but its activities last got %q", w.ID, recorded, want)
		}
		if !slices.Equal(results[i], want) || !strings.HasPrefix(want[len(want)-1], "last") {
			t.Errorf("run %s returned %q, want %q", w.ID, results[i], want)
		}
		if native && !slices.Equal(emittedTokens(ctx, t, w), want) {
			t.Errorf("run %s emitted %q, want %q", w.ID, emittedTokens(ctx, t, w), want)
		}
	}
	t.Logf("%d runs took %d steps, in %d executions", len(runs), steps, desk.handedOut())
	if desk.handedOut() == steps {
		t.Error("no kill cut an activity off, so recovery was not tested")
	}
}

// startWorker runs a project's worker, which reaches the server through the transport. replace kills it and starts another.
func startWorker(t *testing.T, project string, transport http.RoundTripper) (replace func()) {
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(&url.URL{Scheme: "http", Host: "127.0.0.1"}) },
		Transport: transport, ErrorLog: log.New(io.Discard, "", 0),
	})
	t.Cleanup(proxy.Close)
	sh := newShell(t).with("REPRISE_SERVER="+proxy.URL, "REPRISE_WORKER_ID=relay")
	var err error
	sh.program, err = harness.Program(project)()
	must(t, err)
	worker := sh.start()
	return func() {
		worker.kill()
		worker.wait().exits(-1)
		worker = sh.start()
	}
}

// emittedTokens returns the chunk of each step's latest attempt. No attempt may have two.
func emittedTokens(ctx context.Context, t *testing.T, w *client.Workflow) (tokens []string) {
	var last client.Chunk
	for chunk, err := range w.Follow(ctx, "tokens", 0) {
		must(t, err)
		if chunk.Step == last.Step {
			if chunk.Attempt <= last.Attempt {
				t.Errorf("in run %s, %+v follows %+v", w.ID, chunk, last)
			}
			tokens = tokens[:len(tokens)-1]
		}
		tokens, last = append(tokens, strings.Trim(string(chunk.Payload), `"`)), chunk
	}
	return tokens
}

// recordedTokens returns the results of a relay's activities, each of which must follow one timer.
func recordedTokens(ctx context.Context, t *testing.T, w *client.Workflow) (tokens []string) {
	timers := 0
	for event, err := range w.History(ctx) {
		must(t, err)
		switch event.Type {
		case "TimerFired":
			timers++
		case "ActivityCompleted":
			var payload struct{ Result string }
			must(t, json.Unmarshal(event.Payload, &payload))
			if tokens = append(tokens, payload.Result); len(tokens) != timers {
				t.Errorf("in run %s, activity %d follows %d timers", w.ID, len(tokens), timers)
			}
		}
	}
	return tokens
}

// tokenDesk answers each GET /RUN/STEP with a token that it has never given before.
type tokenDesk struct {
	*httptest.Server
	// closing makes tokens start with "last", which ends a relay.
	closing atomic.Bool

	mu     sync.Mutex // guards count and latest
	count  int
	latest map[string]string
}

func newTokenDesk(t *testing.T) *tokenDesk {
	d := &tokenDesk{latest: map[string]string{}}
	d.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.count++
		token := fmt.Sprint(d.count)
		if d.closing.Load() {
			token = "last" + token
		}
		d.latest[r.URL.Path] = token
		_, _ = fmt.Fprint(w, token)
	}))
	t.Cleanup(d.Close)
	return d
}

func (d *tokenDesk) handedOut() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.count
}

// lastTokens returns the latest token of each step of a run.
func (d *tokenDesk) lastTokens(run string) (tokens []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for {
		token, ok := d.latest[fmt.Sprintf("/%s/%d", run, len(tokens))]
		if !ok {
			return tokens
		}
		tokens = append(tokens, token)
	}
}
