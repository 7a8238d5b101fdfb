package host_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/sdk/client"
	"github.com/reprise-engine/reprise/wasm/sandbox"
)

// patience only ends a test that would otherwise hang.
const patience = 3 * time.Minute

var (
	compileCache = harness.CompileCache()
	// sharedRuntime spares most hosts the loading of their modules. They never close theirs.
	sharedRuntime *sandbox.Runtime
	guestModule   = harness.Module("testdata/guest")
	otherModule   = harness.Module("testdata/other")
)

func TestMain(m *testing.M) {
	var err error
	if sharedRuntime, err = sandbox.New(context.Background(), sandbox.Config{CacheDir: compileCache}); err != nil {
		panic(err)
	}
	// The stores warn through it that the throwaway servers do not sync.
	slog.SetDefault(slog.New(slog.DiscardHandler))
	m.Run()
}

// cluster is a store, a broker and a clock, on which a test starts hosts.
type cluster struct {
	t      *testing.T
	ctx    context.Context
	store  store.Store
	broker broker.Broker
	clock  *skippingClock
	// storeURL is empty unless the store is on a server.
	storeURL string
}

// parallelTests holds the tests that have had a cluster. Clusters share nothing.
var parallelTests sync.Map

func newCluster(t *testing.T) *cluster {
	if _, already := parallelTests.LoadOrStore(t, true); !already {
		t.Parallel()
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	c := &cluster{t: t, ctx: ctx, clock: &skippingClock{}}
	c.store, c.broker, c.storeURL = openBackends(t)
	return c
}

// node is a running host, with a client for it.
type node struct {
	*cluster
	*client.Client
	url     string
	handler http.Handler
	log     *harness.Log
	stop    func()
}

type option func(*host.Config)

func evictAlways(c *host.Config) { c.Limits.CacheBytes = 1 }

// withoutChecksums makes a new store one that hosts of the first format may share.
func withoutChecksums(c *host.Config) { setSchemaVersion(c.Store, 1) }

func setSchemaVersion(s store.Store, version int64) {
	write := rows.Put(store.RecordKey{Kind: "schema", Key: "version"}, store.Any, nil)
	write.Version = version
	if _, err := (rows.Store{Store: s}).Write(context.Background(), store.SchemaNamespace, write); err != nil {
		panic(err)
	}
}

func (c *cluster) startHost(options ...option) *node {
	c.t.Helper()
	n := &node{cluster: c, log: &harness.Log{}}
	config := host.Config{
		Store: c.store, Broker: c.broker, CacheDir: compileCache, Grace: time.Millisecond,
		SecretKey: bytes.Repeat([]byte{7}, host.SecretKeyBytes), Logger: slog.New(slog.NewTextHandler(n.log, nil)),
	}
	config.SetClock(c.clock)
	for _, apply := range options {
		apply(&config)
	}
	if l := config.Limits; l.FuelMillis == 0 && l.GuestMemoryBytes == 0 && l.ModuleBytes == 0 {
		config.SetRuntime(sharedRuntime)
	}
	h, err := host.New(c.ctx, config)
	c.check(err)
	server := httptest.NewServer(h)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { h.Run(ctx) })
	n.url, n.handler = server.URL, h
	n.stop = sync.OnceFunc(func() {
		cancel()
		running.Wait()
		if err := h.Close(); err != nil {
			c.t.Error(err)
		}
		server.Close()
	})
	c.t.Cleanup(func() {
		n.stop()
		if log := n.log.String(); c.t.Failed() {
			c.t.Logf("the host's log ends:\n%s", log[max(0, len(log)-4000):])
		}
	})
	n.Client, err = client.New(client.Config{Server: server.URL, Token: config.Token})
	c.check(err)
	return n
}

// newNode is one host on a store of its own, with the test guest deployed.
func newNode(t *testing.T, options ...option) *node {
	t.Helper()
	n := newCluster(t).startHost(options...)
	n.deploy(guestModule, client.DeployOptions{AllowHTTP: []string{"127.0.0.1"}})
	return n
}

// cachedAndEvicted runs a test on a host that keeps its runs, and on one that replays them at every turn.
func cachedAndEvicted(t *testing.T, test func(*testing.T, *node)) {
	t.Run("cached", func(t *testing.T) { test(t, newNode(t)) })
	t.Run("evicted", func(t *testing.T) { test(t, newNode(t, evictAlways)) })
}

func (c *cluster) check(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *cluster) equal(what string, got, want any) {
	c.t.Helper()
	if !reflect.DeepEqual(got, want) {
		c.t.Fatalf("%s: got %.2000s, want %.2000s", what, fmt.Sprintf("%#v", got), fmt.Sprintf("%#v", want))
	}
}

func (c *cluster) contains(text string, parts ...string) {
	c.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			c.t.Fatalf("%.3000q lacks %q", text, part)
		}
	}
}

// refused checks that err is a refusal for the reason, whose message has the parts.
func (c *cluster) refused(err error, reason string, parts ...string) {
	c.t.Helper()
	refusal, ok := errors.AsType[*client.Error](err)
	if !ok || refusal.Reason != reason {
		c.t.Fatalf("got %#v, want a refusal for %s", err, reason)
	}
	c.contains(refusal.Message, parts...)
}

func (c *cluster) until(what string, holds func() bool) {
	c.t.Helper()
	for !holds() {
		select {
		case <-time.After(2 * time.Millisecond):
		case <-c.ctx.Done():
			c.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// hurry calls do while the clock gains up to three seconds, which ends the host's short pauses but no lease.
func (c *cluster) hurry(do func()) {
	ctx, stop := context.WithCancel(c.ctx)
	var skipping sync.WaitGroup
	defer skipping.Wait()
	defer stop()
	skipping.Go(func() {
		for range 30 {
			select {
			case <-time.After(5 * time.Millisecond):
				c.clock.skip(100 * time.Millisecond)
			case <-ctx.Done():
				return
			}
		}
	})
	do()
}

func (n *node) deploy(module func() ([]byte, error), options client.DeployOptions) client.Deployment {
	n.t.Helper()
	wasm, err := module()
	n.check(err)
	deployment, err := n.Deploy(n.ctx, wasm, options)
	n.check(err)
	return deployment
}

func (n *node) start(workflowType string, input any, options ...client.Option) *client.Workflow {
	n.t.Helper()
	w, err := n.Start(n.ctx, workflowType, input, options...)
	n.check(err)
	return w
}

func (n *node) signal(w *client.Workflow, name string, input any) {
	n.t.Helper()
	n.check(n.Workflow(w.ID).Signal(n.ctx, name, input))
}

func (n *node) describe(w *client.Workflow) *client.Description {
	n.t.Helper()
	description, err := n.Workflow(w.ID).Describe(n.ctx)
	n.check(err)
	return description
}

func resultOf[T any](n *node, w *client.Workflow) (result T) {
	n.t.Helper()
	n.check(n.Workflow(w.ID).Result(n.ctx, &result))
	return result
}

// failureOf waits for a run that ends without a result, or is blocked.
func (n *node) failureOf(w *client.Workflow) *client.RunError {
	n.t.Helper()
	err := n.Workflow(w.ID).Result(n.ctx, nil)
	failure, ok := errors.AsType[*client.RunError](err)
	if !ok {
		n.t.Fatalf("got %v, want a run that did not complete", err)
	}
	return failure
}

func (n *node) events(w *client.Workflow) (events []client.Event) {
	n.t.Helper()
	for event, err := range n.Workflow(w.ID).History(n.ctx) {
		n.check(err)
		events = append(events, event)
	}
	return events
}

func (n *node) eventTypes(w *client.Workflow) string {
	n.t.Helper()
	var types []string
	for _, event := range n.events(w) {
		types = append(types, event.Type)
	}
	return strings.Join(types, " ")
}

// raw sends a request as curl would. Headers come in pairs.
func (n *node) raw(method, path, body string, headers ...string) (status int, reply map[string]any) {
	n.t.Helper()
	request, err := http.NewRequestWithContext(n.ctx, method, n.url+"/api"+path, strings.NewReader(body))
	n.check(err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	n.check(err)
	data, err := io.ReadAll(response.Body)
	n.check(errors.Join(err, response.Body.Close(), json.Unmarshal(data, &reply)))
	return response.StatusCode, reply
}

func (n *node) stat(name string) int {
	n.t.Helper()
	_, stats := n.raw(http.MethodGet, "/stats", "")
	return int(stats[name].(float64))
}

// inParallel calls do for 0 to count-1 from several goroutines.
func (c *cluster) inParallel(count, goroutines int, do func(i int) error) {
	c.t.Helper()
	failures := make([]error, goroutines)
	var group sync.WaitGroup
	for g := range goroutines {
		group.Go(func() {
			for i := g; i < count && failures[g] == nil; i += goroutines {
				failures[g] = do(i)
			}
		})
	}
	group.Wait()
	c.check(errors.Join(failures...))
}
