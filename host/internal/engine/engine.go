// Package engine takes a workflow's turns. It queues the inputs of each workflow, has the machine
// and the run's code deal with them, commits the result, and only then answers and starts tasks.
//
// Nothing here is the truth: any number of engines may share a store, and all
// that they cache is checked by the guard of the next commit.
package engine

import (
	"context"
	"log/slog"
	"net"

	"github.com/reprise-engine/reprise/host/internal/budget"
	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/limits"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/notify"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/roster"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/host/internal/telemetry"
	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
)

// Config is what an engine works with. Every field but Random and Tracer is required.
type Config struct {
	Store   rows.Store
	Broker  broker.Broker
	Catalog *catalog.Catalog
	Limits  *limits.Limits
	Logger  *slog.Logger
	Clock   Clock
	Random  Random
	Tracer  *telemetry.Tracer
	// Dial, if set, stands in for the network of activities.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

// Placer decides where a turn's tasks go.
type Placer interface {
	// Place adds the tasks to the change. lastSeq is the current run's last event.
	// finish is called once with the change's outcome, which is zero if it is not known.
	Place(ctx context.Context, change *store.Change, tasks []machine.TaskEffect, lastSeq int64) (finish func(store.Outcome), err error)
}

// Workers asks the code of a run that is on external workers.
type Workers interface {
	// Query returns the answer of a query handler, and the run that gave it.
	Query(ctx context.Context, to Target, name string, arguments history.Payload) (runID string, result history.Payload, err error)
	// Validate returns a validator's answer, and the run that gave it. Calls with one number share an answer.
	// The answer is nil if the run is no longer on workers.
	Validate(ctx context.Context, to Target, number int64, name string, arguments history.Payload) (runID string, _ *rows.CallAnswer, _ error)
}

// Engine is safe for concurrent use, once Placer and Workers are set.
type Engine struct {
	Config
	Placer Placer
	// Ahead may be nil.
	Ahead   Ahead
	Workers Workers
	Budget  *budget.Budget
	Metrics *telemetry.Metrics
	Notices *notify.Hub
	Roster  *roster.Roster

	lifetime    context.Context
	endLifetime context.CancelFunc
	stopping    chan struct{}
	actors      *actors
	snapshotter snapshotter
}

// New returns an engine, which must be closed.
func New(c Config) *Engine {
	if c.Random == nil {
		c.Random = systemRandom{}
	}
	c.Store.Store = budget.Pages(c.Store.Store)
	e := &Engine{
		Config: c, Budget: c.Catalog.Budget, Metrics: telemetry.NewMetrics(), Notices: notify.NewHub(), Roster: roster.New(c.Store),
		stopping: make(chan struct{}),
	}
	e.lifetime, e.endLifetime = context.WithCancel(context.Background())
	e.actors = newActors(e)
	e.snapshotter.slots = make(chan struct{}, maxSnapshotsAtOnce)
	e.Notices.Listen(e.actors.hear)
	return e
}

// Run releases what is idle until ctx ends. From then on the engine is stopping, and requests do not wait.
func (e *Engine) Run(ctx context.Context) {
	e.Budget.Run(ctx)
	close(e.stopping)
}

// Close ends the turns in flight and releases the cache. Run must have returned.
func (e *Engine) Close() {
	e.endLifetime()
	e.actors.close()
	e.snapshotter.working.Wait()
}

// Lifetime ends at Close. It is for work that must outlive the request which began it.
func (e *Engine) Lifetime() context.Context { return e.lifetime }

// Stopping is closed once the host has begun to shut down.
func (e *Engine) Stopping() <-chan struct{} { return e.stopping }

// IsStopping reports whether Stopping is closed.
func (e *Engine) IsStopping() bool {
	select {
	case <-e.stopping:
		return true
	default:
		return false
	}
}

// ErrStopping is the answer to a request that the shutdown has cut short.
var ErrStopping = problem.New(problem.Unavailable, "the host is shutting down")

// LogFailure reports background work that failed and will be tried again. It does nothing if err is nil.
func (e *Engine) LogFailure(ctx context.Context, action string, err error, attrs ...any) {
	if err != nil && ctx.Err() == nil {
		e.Logger.Warn("could not "+action, append(attrs, "error", err)...)
	}
}
