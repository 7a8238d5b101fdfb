package engine_test

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/expect"
	"github.com/reprise-engine/reprise/host/internal/limits"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/memstore"
	"github.com/reprise-engine/reprise/host/internal/node"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/memory"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/sandbox"
)

// script is the code of the type job, which lives until it is told to end, and of some small types.
// A query answers with all that the code has been given.
const script = `describe|complete||{'workflows':['job','picky','sleeper','endless'],'activities':[]}

start job|backlog|{'listening':['end']}
signal end|complete||1
signal fail|fail|{'message':'no'}
signal forget|log||$
signal publish|publish|{'stream':'out'}|1
signal publish|publish|{'stream':'other'}|2
signal publish|publish|{'stream':'out'}|1
signal crash|receive|{'stream':'in','limit':1}
signal crash|send|{'stream':'in','target':'other'}|1
signal crash|publish|{'stream':'out'}|1
signal crash|trap
query seen|answer||$
validate set|answer||null
update set|finish_update|{'update':#}|2

start picky|refuse|{'type':'invalid_input','message':'no'}

start sleeper|sleep|1000

start endless|continue_as_new|{}|[]
`

// host is an engine that runs no task, and hears from no other host.
type host struct {
	*engine.Engine
	t       *testing.T
	store   *watchedStore
	runtime *sandbox.Runtime
	// module is the script's hash.
	module string
}

// watchedStore is one host's connection to the store.
type watchedStore struct {
	store.Store
	workflowReads, snapshotReads, commits atomic.Int64
	// beforeCommit may hold a commit up, or fail it.
	beforeCommit func() error
}

func (s *watchedStore) Workflows(ctx context.Context, q store.WorkflowQuery) ([]store.Workflow, error) {
	s.workflowReads.Add(1)
	return s.Store.Workflows(ctx, q)
}

func (s *watchedStore) Records(ctx context.Context, q store.RecordQuery) ([]store.Record, error) {
	if q.Kind == rows.KindSnapshot {
		s.snapshotReads.Add(1)
	}
	return s.Store.Records(ctx, q)
}

func (s *watchedStore) Commit(ctx context.Context, changes []store.Change) ([]store.Result, error) {
	s.commits.Add(1)
	if s.beforeCommit != nil {
		if err := s.beforeCommit(); err != nil {
			return nil, err
		}
	}
	return s.Store.Commit(ctx, changes)
}

var (
	noArgument = history.JSONPayload([]byte("[]"))
	errBroken  = errors.New("broken")
	w          = to("w")
)

// onHost runs a test on a host that has the script deployed. Time moves only while all goroutines wait.
func onHost(t *testing.T, test func(*testing.T, *host)) {
	wasm := expect.Scripted(t, script)
	synctest.Test(t, func(t *testing.T) {
		runtime := expect.Must(sandbox.New(t.Context(), sandbox.Config{}))(t)
		t.Cleanup(func() { expect.NoError(t, runtime.Close(context.Background())) })
		h := newHost(t, memstore.New(), runtime)
		h.module = expect.Must(h.Catalog.Deploy(t.Context(), "default", wasm, catalog.Settings{}, false, 1))(t).Hash
		test(t, h)
	})
}

func newHost(t *testing.T, shared store.Store, runtime *sandbox.Runtime) *host {
	h := &host{t: t, store: &watchedStore{Store: shared}, runtime: runtime}
	s, l := rows.Store{Store: h.store}, expect.Must(limits.Limits{}.Resolve())(t)
	n := node.New(node.Config{Config: engine.Config{
		Store: s, Broker: expect.Must(memory.Open(t.Context(), ""))(t), Catalog: catalog.New(s, runtime, &l, nil),
		Limits: &l, Logger: slog.New(slog.DiscardHandler), Clock: engine.SystemClock{},
	}})
	t.Cleanup(n.Close)
	h.Engine = n.Engine
	return h
}

// other returns a new host on the same store.
func (h *host) other() *host { return newHost(h.t, h.store.Store, h.runtime) }

func to(id string) engine.Target {
	return engine.Target{Address: rows.Address{Namespace: "default", WorkflowID: id}}
}

func (h *host) tryStart(to engine.Target, workflowType string, policy abi.DuplicatePolicy) (engine.Started, error) {
	return h.Start(h.t.Context(), to, machine.Start{Type: workflowType, Arguments: noArgument, Policy: policy})
}

// start returns once the run is idle, and so counted in the cache.
func (h *host) start(to engine.Target, workflowType string) (runID string) {
	h.t.Helper()
	defer synctest.Wait()
	return expect.Must(h.tryStart(to, workflowType, abi.ReuseClosed))(h.t).RunID
}

func (h *host) signal(to engine.Target, name string) error {
	return expect.ErrOf(h.Signal(h.t.Context(), to, name, noArgument, nil))
}

// signals lists those that the current run's stored history has.
func (h *host) signals(to engine.Target) string {
	h.t.Helper()
	var names []string
	for _, e := range expect.Must(h.History(h.t.Context(), to.Address, "", 0, 1000, 0))(h.t).Events {
		if e.Type == history.SignalReceived {
			names = append(names, e.Name)
		}
	}
	return strings.Join(names, " ")
}

func (h *host) run(to engine.Target) machine.Summary {
	h.t.Helper()
	return expect.Must(h.Store.Run(h.t.Context(), to.Address, ""))(h.t)
}

// seen is all that the run's code says that it has been given.
func (h *host) seen(to engine.Target) string {
	h.t.Helper()
	_, result, err := h.Query(h.t.Context(), to, 0, "seen", noArgument)
	expect.NoError(h.t, err)
	return string(result.Data)
}

// begin makes a request, and returns once that has been answered or waits.
func begin(request func() error) <-chan error {
	answer := make(chan error, 1)
	go func() { answer <- request() }()
	synctest.Wait()
	return answer
}

func (h *host) beginSignal(to engine.Target, name string) <-chan error {
	return begin(func() error { return h.signal(to, name) })
}

func (h *host) beginDo(ctx context.Context, needs engine.Needs, act func(*engine.Turn) error) <-chan error {
	return begin(func() error { return h.Do(ctx, w.Address, needs, act) })
}

// stall has a request keep the turn of w until release. Those that come meanwhile make up one batch.
func (h *host) stall() (release func()) {
	released, release := context.WithCancel(h.t.Context())
	h.beginDo(h.t.Context(), engine.Needs{}, func(*engine.Turn) error { <-released.Done(); return nil })
	return release
}

// during returns how much a counter grows while do runs.
func during(counter *atomic.Int64, do func()) int64 {
	before := counter.Load()
	do()
	synctest.Wait()
	return counter.Load() - before
}

func idle(*engine.Turn) error { return nil }

// note records a signal, and returns the Seq that it got.
func note(t *engine.Turn) (int64, error) {
	err := t.Machine.Signal(machine.Signal{Name: "note", Arguments: noArgument})
	return t.Machine.LastSeq, err
}
