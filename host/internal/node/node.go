// Package node joins the parts of one host. They all import the engine, which knows none of them.
package node

import (
	"context"
	"sync"
	"time"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/retention"
	"github.com/reprise-engine/reprise/host/internal/schedule"
	"github.com/reprise-engine/reprise/host/internal/tasks"
	"github.com/reprise-engine/reprise/host/internal/workers"
)

// Config is what a node works with.
type Config struct {
	engine.Config
	// Lease is how long a task stays with a host that has gone silent.
	Lease time.Duration
	// Grace is how long running activities get to finish at shutdown.
	Grace time.Duration
}

// Node is a host without its API.
type Node struct {
	Engine    *engine.Engine
	Tasks     *tasks.Runner
	Workers   *workers.Service
	Schedules *schedule.Service
	Retention *retention.Service

	openRuns runCounts
}

// New returns a node that serves requests. Tasks wait until Run is called.
func New(c Config) *Node {
	e := engine.New(c.Config)
	r := tasks.NewRunner(e, c.Lease, c.Grace)
	w := workers.NewService(e, r)
	e.Placer, e.Ahead, e.Workers = r, r, w
	r.Placers = []tasks.Placer{tasks.PlaceUnderLimit, w.PlaceWithPoll, tasks.PlaceInLane, r.PlaceInSlot}
	e.Metrics.Watch("cached_runs", "Runs that are in memory.", func() int64 { runs, _ := e.CacheSize(); return runs })
	e.Metrics.Watch("cached_bytes", "The memory of those runs.", func() int64 { _, bytes := e.CacheSize(); return bytes })
	e.Metrics.Watch("waiting_polls", "Polls of workers that wait for a task.", w.WaitingPolls)
	n := &Node{Engine: e, Tasks: r, Workers: w, Schedules: schedule.NewService(e), Retention: retention.NewService(e)}
	n.openRuns.byNamespace = map[string]runCount{}
	n.watchLoad()
	return n
}

// Run does the work that no request asks for, until ctx ends and the running tasks have ended or been handed back.
func (n *Node) Run(ctx context.Context) {
	e := n.Engine
	var loops, announcing sync.WaitGroup
	// Other hosts must still hear of what is committed in the grace period.
	notices, stopNotices := context.WithCancel(e.Lifetime())
	announcing.Go(func() { e.Notices.Run(notices, e.Broker, e.LogFailure) })
	for _, run := range []func(context.Context){e.Run, n.Tasks.Run, n.Workers.Run, n.Schedules.Run, n.Retention.Run} {
		loops.Go(func() { run(ctx) })
	}
	loops.Wait()
	stopNotices()
	announcing.Wait()
}

// Close releases the node. Run must have returned.
func (n *Node) Close() {
	n.Engine.Close()
	n.Tasks.Close()
}
