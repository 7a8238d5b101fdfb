// Package tasks does the work that a turn leaves for later: attempts of activities, timers and deliveries.
//
// A task is a row that is due at some time. A host claims it under a lease, which only moves
// that time forward. So the task of a host that has gone comes due again, and needs no recovery.
package tasks

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/reprise-engine/reprise/host/internal/activity"
	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/notify"
	"github.com/reprise-engine/reprise/host/internal/recent"
	"github.com/reprise-engine/reprise/host/internal/rows"
)

// Runner claims tasks and performs them. Set its exported fields before the engine takes a turn.
type Runner struct {
	// Placers are asked in order where a new task goes. One that none takes waits in its queue.
	Placers []Placer
	// Handlers has what to do for each kind of task.
	Handlers map[machine.TaskKind]Handler
	// OfferToWorkers is told of a task that waits in a workers' queue. It reports whether a poll of this host will take it.
	OfferToWorkers func(*rows.Task) (taken bool)
	Limiter        *Limiter

	engine       *engine.Engine
	store        rows.Store
	lease, grace time.Duration
	activities   *activity.Runner
	leases       *leases
	// pools has the queues that hosts serve.
	pools map[string]*pool
	// routesStored has the workers' queues whose routes were stored just now.
	// That is not remembered for long, as another host may delete their namespace.
	routesStored recent.Cache[bool]
	// backlogsStored is the same for backlogs, by queue. newBacklog says that another host has one which it lacks.
	backlogsStored recent.Cache[rows.Backlog]
	newBacklog     notify.Wakeup
}

// NewRunner returns a runner, which must be closed. lease is how long a task stays with a
// host that has gone silent, and grace how long running tasks get to finish at shutdown.
func NewRunner(e *engine.Engine, lease, grace time.Duration) *Runner {
	r := &Runner{
		Handlers: handlers(), engine: e, store: e.Store, lease: lease, grace: grace, leases: newLeases(),
		activities: activity.NewRunner(e.Catalog, e.Limits, e.Logger, e.Dial),
		pools:      newPools(e.Limits), newBacklog: notify.NewWakeup(),
	}
	r.Limiter = newLimiter(r)
	e.Notices.Listen(func(topic string) {
		if pool := r.pools[topic]; pool != nil {
			pool.sweepBy(0)
		} else if strings.HasPrefix(topic, rows.BacklogPrefix) {
			r.heardOf(topic)
		}
	})
	return r
}

// Run works on tasks until ctx ends. Then it gives running ones the grace period, and hands back the rest.
func (r *Runner) Run(ctx context.Context) {
	var sweeping, renewing sync.WaitGroup
	renewals, stopRenewals := context.WithCancel(r.engine.Lifetime())
	r.leases.setOpen(true)
	for _, pool := range r.pools {
		sweeping.Go(func() { r.sweep(ctx, pool) })
	}
	sweeping.Go(func() { r.watchBacklogs(ctx) })
	renewing.Go(func() { r.renewLeases(renewals) })
	r.Limiter.run(ctx)
	sweeping.Wait()
	r.drainLeases()
	stopRenewals()
	renewing.Wait()
}

// Close releases what is kept between attempts. Run must have returned.
func (r *Runner) Close() { r.activities.Close() }

// Queued makes sure that a stored task which this host is not working on is seen on time.
func (r *Runner) Queued(t *rows.Task) {
	if t.Queue == rows.ParkedQueue {
		return
	}
	if b, found := t.Backlog(); found && r.pools[b.Of] != nil {
		r.pools[b.Of].note(refusal{Backlog: b})
	} else if pool := r.pools[t.Queue]; pool != nil {
		pool.sweepBy(t.DueAt)
	} else if r.OfferToWorkers(t) {
		return
	}
	if t.DueAt <= r.engine.Now() {
		// This host had no slot or poll for it, and another may.
		r.engine.Notices.Announce(t.Queue)
	}
}
