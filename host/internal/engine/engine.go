// Package engine acts on what the machine decides. It queues the inputs of each
// workflow, runs its code, commits the result, and then starts the tasks.
//
// Nothing here is the truth: any number of engines may share a store, and all
// that they cache is checked by the guard of the next commit.
package engine

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/reprise-engine/reprise/host/internal/activity"
	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/limits"
	"github.com/reprise-engine/reprise/host/internal/pollrecord"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/roster"
	"github.com/reprise-engine/reprise/host/internal/storage"
	"github.com/reprise-engine/reprise/host/internal/telemetry"
	"github.com/reprise-engine/reprise/plugins/broker"
)

// Config is what an engine works with. Every field but Chance and Tracer is required.
type Config struct {
	Storage storage.Storage
	Broker  broker.Broker
	Catalog *catalog.Catalog
	Limits  *limits.Limits
	Logger  *slog.Logger
	Clock   Clock
	Chance  Chance
	Tracer  *telemetry.Tracer
	// Lease is how long a task stays with a host that has gone silent.
	Lease time.Duration
	// Grace is how long running activities get to finish at shutdown.
	Grace time.Duration
}

// Engine runs workflows. It is safe for concurrent use.
type Engine struct {
	Config
	Metrics *telemetry.Metrics
	// ctx outlives requests, since one turn serves many. Close ends it.
	ctx    context.Context
	cancel context.CancelFunc
	// stopping is closed when Run's context ends.
	stopping chan struct{}

	actors  *actors
	notices *notices
	leases  *leases
	runner  *activity.Runner

	snapshotter snapshotter
	gates       gates

	roster     *roster.Roster
	polls      pollrecord.Book
	dispatcher *dispatcher
	// pools has the queues that hosts serve, and no worker's.
	pools    map[string]*pool
	counters counters
}

// New returns an engine that serves requests. Tasks wait until Run is called.
func New(c Config) *Engine {
	if c.Chance == nil {
		c.Chance = systemChance{}
	}
	e := &Engine{Config: c, stopping: make(chan struct{})}
	e.ctx, e.cancel = context.WithCancel(context.Background())
	e.actors = newActors(e)
	e.notices = newNotices()
	e.leases = newLeases()
	e.gates.nudged = make(chan struct{}, 1)
	e.snapshotter.slots = make(chan struct{}, maxSnapshotsAtOnce)
	e.runner = activity.NewRunner(c.Catalog, c.Limits, c.Logger)
	e.roster, e.dispatcher = roster.New(c.Storage), newDispatcher()
	e.polls = pollrecord.Book{Broker: c.Broker, Now: e.now, Failed: e.warnRarely("could not remember a poll in the broker")}
	e.pools = map[string]*pool{
		activityQueue: newPool(activityQueue, c.Limits.Activities),
		fanOutQueue:   newPool(fanOutQueue, c.Limits.FanOutActivities),
		inputQueue:    newPool(inputQueue, maxInputTasks),
	}
	e.Metrics = e.newMetrics()
	return e
}

// Run does the work that no request asks for, until ctx ends. Then it gives
// running tasks the grace period, and hands back those that need longer.
func (e *Engine) Run(ctx context.Context) {
	var sweeps, upkeep sync.WaitGroup
	upkeepCtx, stopUpkeep := context.WithCancel(e.ctx)
	e.leases.setOpen(true)
	for _, pool := range e.pools {
		sweeps.Go(func() { e.sweep(ctx, pool) })
	}
	for _, sweep := range []func(context.Context){e.dispatch, e.tendGates, e.sweepSchedules, e.retain, e.actors.shrinkWhenIdle} {
		sweeps.Go(func() { sweep(ctx) })
	}
	upkeep.Go(func() { e.renewLeases(upkeepCtx) })
	upkeep.Go(func() { e.announce(upkeepCtx) })
	upkeep.Go(func() { e.listen(upkeepCtx) })

	<-ctx.Done()
	close(e.stopping)
	sweeps.Wait()
	e.drainLeases()
	stopUpkeep()
	upkeep.Wait()
}

// Close ends the turns in flight and releases the cache. Run must have returned.
func (e *Engine) Close() {
	e.cancel()
	e.actors.close()
	e.snapshotter.working.Wait()
	e.runner.Close()
}

// Stopping reports whether the host has begun to shut down.
func (e *Engine) Stopping() bool {
	select {
	case <-e.stopping:
		return true
	default:
		return false
	}
}

// Roster has the workers.
func (e *Engine) Roster() *roster.Roster { return e.roster }

func (e *Engine) now() int64 { return e.Clock.Now().UnixMicro() }

var errStopping = problem.New(problem.Unavailable, "the host is shutting down")

// logFailure reports background work that failed and will be tried again.
func (e *Engine) logFailure(ctx context.Context, action string, err error, attrs ...any) {
	if err != nil && ctx.Err() == nil {
		e.Logger.Warn("could not "+action, append(attrs, "error", err)...)
	}
}
