package retention_test

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/expect"
	"github.com/reprise-engine/reprise/host/internal/limits"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/memstore"
	"github.com/reprise-engine/reprise/host/internal/node"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/recent"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/memory"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/sandbox"
)

// script has one type, whose code does as its signals say. EDITION tells modules apart.
const script = `describe|complete||{'workflows':['job'],'activities':['call']}

start job|log||EDITION
signal publish|publish|{'stream':'out'}|$
signal note|log||$
signal call|activity|{'name':'call','remote':true,'queue':'nobody'}|[]
signal continue|continue_as_new|{}|[]
signal end|receive|{'stream':'in','limit':1}
signal end|complete||1
signal fail|fail|{'message':'no'}
`

const (
	ns = "shop"
	// sweep is the pause between two of them.
	sweep = 10 * time.Second
)

// host runs no task, and of its loops only retention's.
type host struct {
	*node.Node
	t       *testing.T
	store   *memstore.Store
	runtime *sandbox.Runtime
}

// onHost runs a test whose time moves only while all goroutines wait. The namespace ns keeps runs for ever.
func onHost(t *testing.T, test func(*testing.T, *host)) {
	synctest.Test(t, func(t *testing.T) {
		runtime := expect.Must(sandbox.New(t.Context(), sandbox.Config{}))(t)
		t.Cleanup(func() { expect.NoError(t, runtime.Close(context.Background())) })
		h := (&host{t: t, store: memstore.New(), runtime: runtime}).other()
		expect.Must(h.Engine.Catalog.CreateNamespace(t.Context(), catalog.Namespace{Name: ns}))(t)
		go h.Retention.Run(t.Context())
		test(t, h)
	})
}

// other returns a new host on the same store.
func (h host) other() *host { return h.through(h.store) }

// through is other for a host that reaches the store through view.
func (h host) through(view store.Store) *host {
	s, l := rows.Store{Store: view}, expect.Must(limits.Limits{SnapshotEvents: 500}.Resolve())(h.t)
	h.Node = node.New(node.Config{Config: engine.Config{
		Store: s, Broker: expect.Must(memory.Open(h.t.Context(), ""))(h.t), Catalog: catalog.New(s, h.runtime, &l, nil),
		Limits: &l, Logger: slog.New(slog.DiscardHandler), Clock: engine.SystemClock{},
	}})
	h.t.Cleanup(h.Close)
	return &h
}

var noArgument = history.JSONPayload([]byte("[]"))

func to(id string) engine.Target {
	return engine.Target{Address: rows.Address{Namespace: ns, WorkflowID: id}}
}

func (h *host) edition(n int) []byte {
	return expect.Scripted(h.t, strings.Replace(script, "EDITION", fmt.Sprint(n), 1))
}

func (h *host) deploy(edition int) (hash string) {
	return expect.Must(h.Engine.Catalog.Deploy(h.t.Context(), ns, h.edition(edition), catalog.Settings{}, false, 1))(h.t).Hash
}

// start opens a run, and sends it signals.
func (h *host) start(id string, signals ...string) {
	expect.Must(h.Engine.Start(h.t.Context(), to(id), machine.Start{Type: "job", Arguments: noArgument}))(h.t)
	h.signal(id, signals...)
}

// signal leaves a receipt for each.
func (h *host) signal(id string, names ...string) {
	for _, name := range names {
		target := engine.Target{Address: to(id).Address, RequestID: rows.NewID().String()}
		expect.Must(h.Engine.Signal(h.t.Context(), target, name, noArgument, nil))(h.t)
	}
	synctest.Wait()
}

func (h *host) send(id string) engine.Sent {
	return expect.Must(h.Engine.Send(h.t.Context(), to(id), abi.Envelope{Stream: "in"}, noArgument, nil))(h.t)
}

func (h *host) retainForAMinute() {
	expect.Must(h.Engine.Catalog.EditNamespace(h.t.Context(), ns, func(n *catalog.Namespace) error {
		n.RetentionMS = time.Minute.Milliseconds()
		return nil
	}))(h.t)
}

// runsAfter lets time pass, and lists the workflow IDs of the runs that are left.
func (h *host) runsAfter(d time.Duration) string {
	<-time.After(d)
	synctest.Wait()
	var ids []string
	for _, run := range expect.Must(h.store.Runs(h.t.Context(), store.RunQuery{Namespace: ns}))(h.t) {
		ids = append(ids, run.WorkflowID)
	}
	slices.Sort(ids)
	return strings.Join(ids, " ")
}

func TestRunIsKeptForTheRetentionAfterItCloses(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h.deploy(1)
		h.start("closed", "end")
		h.start("late")
		h.start("continued", "continue")
		expect.Equal(t, "with no retention", h.runsAfter(time.Hour), "closed continued continued late")
		h.signal("late", "end")
		h.retainForAMinute()
		expect.Equal(t, "a minute later", h.runsAfter(time.Minute), "continued late")
		expect.Equal(t, "a sweep later", h.runsAfter(sweep), "continued")
	})
}

func TestFailedRunIsKeptForARedriveThatSharesItsEventsAndForALaterMessage(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h.deploy(1)
		h.retainForAMinute()
		h.start("mailed", "fail")
		h.start("redriven", "publish", "fail")
		mended := expect.Scripted(t, strings.Replace(script, "signal fail|", "signal never|", 1))
		expect.Must(h.Engine.Catalog.Deploy(t.Context(), ns, mended, catalog.Settings{}, false, 1))(t)
		expect.Must(h.Engine.Redrive(t.Context(), to("redriven"), 0, false))(t)
		<-time.After(time.Minute)
		h.send("mailed")
		expect.Equal(t, "runs", h.runsAfter(time.Minute), "mailed redriven redriven")
		expect.Must(h.Engine.Terminate(t.Context(), to("redriven"), ""))(t)
		// The failed run goes a sweep after its redrive.
		expect.Equal(t, "runs later", h.runsAfter(time.Minute+2*sweep), "")
	})
}

func TestRetentionLeavesNoRowOfALargeWorkflow(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h.deploy(1)
		h.retainForAMinute()
		before := h.store.Count(ns)
		// The chunks take three changes to delete, and the receipts more.
		h.start("w", slices.Repeat([]string{"publish", "publish", "publish", "note"}, 400)...)
		h.send("w")
		h.signal("w", "end")
		snapshots := expect.Must(h.store.Records(t.Context(), store.RecordQuery{Namespace: ns, Kind: rows.KindSnapshot}))(t)
		expect.Equal(t, "whether it has a snapshot", len(snapshots) > 0, true)
		h.runsAfter(time.Minute + sweep)
		expect.Equal(t, "rows", h.store.Count(ns), before)
		h.start("w")
		expect.Equal(t, "the inbox of its ID, used again", expect.Must(h.Engine.Export(t.Context(), to("w")))(t).Inbox, nil)
		expect.Equal(t, "the position of a new message", h.send("w").Position, 1)
	})
}

// keepsOnly waits out the hour for which an unused module is kept, and then checks which modules have any row.
func (h *host) keepsOnly(hashes ...string) {
	h.t.Helper()
	h.runsAfter(2 * time.Hour)
	for _, kind := range []string{rows.KindModule, rows.KindModulePart} {
		var kept []string
		query := store.RecordQuery{Namespace: ns, Kind: kind}
		for _, record := range expect.Must(h.store.Records(h.t.Context(), query))(h.t) {
			kept = append(kept, strings.TrimSuffix(record.Key, "/000000"))
		}
		expect.Equal(h.t, kind, kept, slices.Sorted(slices.Values(hashes)))
	}
}

func TestRetentionRemovesOnlyUnusedModules(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		inUse := h.deploy(1)
		h.start("w")
		expect.Must(h.Engine.Catalog.Store(t.Context(), ns, h.edition(2), 1))(t)
		deployed := h.deploy(3)
		h.retainForAMinute()
		h.keepsOnly(inUse, deployed)
		h.other().signal("w", "end")
		expect.Equal(t, "status", expect.Must(h.Engine.Result(t.Context(), to("w").Address, "", 0))(t).Status, machine.Completed)
		h.keepsOnly(deployed)
		h.other().start("new", "end")
		run := expect.Must(h.Engine.Store.Run(t.Context(), to("new").Address, ""))(t)
		expect.Equal(t, "a new run", []any{run.Module, run.Status}, []any{deployed, machine.Completed})
	})
}

func TestRetentionKeepsTheModuleOfAPendingAttempt(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		first := h.deploy(1)
		h.start("w", "call")
		second := h.deploy(2)
		expect.Must(h.Engine.Upgrade(t.Context(), to("w"), engine.Upgrade{Module: second}))(t)
		h.retainForAMinute()
		h.keepsOnly(first, second)
		h.signal("w", "end")
		h.keepsOnly(second)
	})
}

func nothingToDo(context.Context) error { return nil }

func TestRunThatStartsDuringADeletionKeepsItsNamespace(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h.deploy(1)
		other, deleted := h.other(), make(chan error, 1)
		expect.NoError(t, other.Engine.Catalog.RequireNamespace(t.Context(), ns))
		go func() { deleted <- expect.ErrOf(h.Retention.DeleteNamespace(ns, nothingToDo)) }()
		// This is the last moment at which the other host has not seen the mark.
		<-time.After(recent.Lifetime - 1)
		expect.NoError(t, other.Engine.Catalog.RequireNamespace(t.Context(), ns))
		other.start("late")
		expect.Refused(t, <-deleted, problem.NamespaceInUse, `"late"`)
		expect.NoError(t, h.Engine.Catalog.RequireNamespace(t.Context(), ns))
		h.signal("late", "end")
		expect.Equal(t, "status", expect.Must(h.Engine.Result(t.Context(), to("late").Address, "", 0))(t).Status, machine.Completed)
	})
}

func TestNamespaceThatIsMadeAgainShowsItsQueuesOnEveryHost(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		ctx, other := t.Context(), h.other()
		for range 2 {
			expect.NoError(t, other.Engine.Catalog.RequireNamespace(ctx, ns))
			expect.Must(other.Engine.Start(ctx, to("w"), machine.Start{Type: "order", Queue: "q", Arguments: noArgument}))(t)
			expect.Equal(t, "queues", len(expect.Must(other.Workers.TaskQueues(ctx, ns, nil))(t)), 1)
			expect.Must(other.Engine.Terminate(ctx, to("w"), ""))(t)
			expect.Equal(t, "runs deleted", expect.Must(h.Retention.DeleteNamespace(ns, nothingToDo))(t).Runs, 1)
			expect.Equal(t, "rows", h.store.Count(ns), h.store.Count("unused"))
			expect.Must(h.Engine.Catalog.CreateNamespace(ctx, catalog.Namespace{Name: ns}))(t)
		}
	})
}
