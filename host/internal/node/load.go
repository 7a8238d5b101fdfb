package node

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/reprise-engine/reprise/host/internal/budget"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/host/internal/tasks"
	"github.com/reprise-engine/reprise/host/internal/telemetry"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/sdk/api"
)

// Load returns what a namespace has to do on all hosts. It leaves out Memory.
func (n *Node) Load(ctx context.Context, namespace string) (api.Load, error) {
	attempts, inputs, err := n.Tasks.Backlog(ctx, namespace)
	if err != nil {
		return api.Load{}, err
	}
	view := func(w tasks.Waiting) api.Backlog {
		return api.Backlog{Count: w.Count, AgeSeconds: float64(w.AgeMicros) / 1e6}
	}
	runs, err := n.openRuns.get(ctx, n.Engine.Store, namespace)
	return api.Load{Sandbox: view(attempts), Inputs: view(inputs), OpenRuns: runs.running + runs.blocked, BlockedRuns: runs.blocked}, err
}

// Memory returns how this host's budget stands.
func (n *Node) Memory() *api.Memory {
	usage := n.Engine.Budget.Usage()
	m := &api.Memory{LimitBytes: n.Engine.Limits.MemoryBytes, Bytes: map[string]int64{"pool": n.Engine.Catalog.PooledBytes()}}
	m.WaitingAttempts = usage.Waiting[budget.Attempts]
	for _, use := range budget.Uses {
		m.Bytes[use.String()] = usage.Used[use]
	}
	return m
}

// runCounts has each namespace's open runs. A store cannot count runs, so they are read, up to a bound.
type runCounts struct {
	mu          sync.Mutex // guards byNamespace
	byNamespace map[string]runCount
}

type runCount struct {
	running, blocked int64
	staleAt          time.Time
}

func (c *runCounts) get(ctx context.Context, s rows.Store, namespace string) (count runCount, err error) {
	began := time.Now()
	c.mu.Lock()
	maps.DeleteFunc(c.byNamespace, func(_ string, count runCount) bool { return !began.Before(count.staleAt) })
	count, known := c.byNamespace[namespace]
	c.mu.Unlock()
	if known {
		return count, nil
	}
	if count.running, err = countRuns(ctx, s, namespace, machine.Running); err != nil {
		return count, err
	}
	if count.blocked, err = countRuns(ctx, s, namespace, machine.Blocked); err != nil {
		return count, err
	}
	const alwaysFresh = 1000
	if count.running+count.blocked < alwaysFresh {
		return count, nil
	}
	// However often a large count is asked for, it takes about a hundredth of the time.
	count.staleAt = began.Add(min(100*time.Since(began), 5*time.Minute))
	c.mu.Lock()
	defer c.mu.Unlock()
	c.byNamespace[namespace] = count
	return count, nil
}

func countRuns(ctx context.Context, s rows.Store, namespace string, status machine.Status) (count int64, err error) {
	for page, err := range store.Pages(ctx, s.Runs, store.RunQuery{Namespace: namespace, Statuses: []string{string(status)}}) {
		if count += int64(len(page)); err != nil || count >= api.MostRunsCounted {
			return min(count, api.MostRunsCounted), err
		}
	}
	return count, nil
}

func (n *Node) watchLoad() {
	m := n.Engine.Metrics
	m.Watch("memory_limit_bytes", "The host's budget of memory.", func() int64 { return n.Engine.Limits.MemoryBytes })
	m.Watch("memory_refusals_total", "Requests that were refused after they had waited for memory.", n.Engine.Budget.Refusals.Load)
	m.WatchAll(n.readMemory,
		telemetry.Gauge{Name: "memory_bytes", Help: "The memory that the budget counts.", Label: "use"},
		telemetry.Gauge{Name: "memory_idle_bytes", Help: "The part of that which is given up when other work needs it.", Label: "use"},
		telemetry.Gauge{Name: "memory_waiters", Help: "Work that waits for memory.", Label: "use"})
	m.WatchAll(n.readLoads,
		telemetry.Gauge{Name: "sandbox_backlog", Help: "Attempts that wait for a slot on any host.", Label: "namespace"},
		telemetry.Gauge{Name: "sandbox_backlog_age_seconds", Help: "How long the oldest of those has been due.", Label: "namespace"},
		telemetry.Gauge{Name: "input_backlog", Help: "Timers and deliveries that wait for a slot on any host.", Label: "namespace"},
		telemetry.Gauge{Name: "input_backlog_age_seconds", Help: "How long the oldest of those has been due.", Label: "namespace"},
		telemetry.Gauge{Name: "runs_open", Help: "Runs that are running or blocked now, up to 10,000 of each.", Label: "namespace"},
		telemetry.Gauge{Name: "runs_blocked", Help: "Runs that are blocked now, up to 10,000.", Label: "namespace"})
}

func (n *Node) readMemory(set telemetry.SetGauge) {
	for use, bytes := range n.Memory().Bytes {
		set("memory_bytes", use, float64(bytes))
	}
	usage := n.Engine.Budget.Usage()
	for _, use := range budget.Uses {
		set("memory_idle_bytes", use.String(), float64(usage.Idle[use]))
		set("memory_waiters", use.String(), float64(usage.Waiting[use]))
	}
}

// readLoads leaves out what the store does not give in time, so that a scrape in an outage still has the rest.
func (n *Node) readLoads(set telemetry.SetGauge) {
	ctx, cancel := context.WithTimeout(n.Engine.Lifetime(), 3*time.Second)
	defer cancel()
	namespaces, err := n.Engine.Store.Namespaces(ctx)
	for i := 0; i < len(namespaces) && err == nil; i++ {
		var load api.Load
		if load, err = n.Load(ctx, namespaces[i]); err != nil {
			break
		}
		for name, value := range map[string]float64{
			"sandbox_backlog": float64(load.Sandbox.Count), "sandbox_backlog_age_seconds": load.Sandbox.AgeSeconds,
			"input_backlog": float64(load.Inputs.Count), "input_backlog_age_seconds": load.Inputs.AgeSeconds,
			"runs_open": float64(load.OpenRuns), "runs_blocked": float64(load.BlockedRuns),
		} {
			set(name, namespaces[i], value)
		}
	}
	n.Engine.LogFailure(n.Engine.Lifetime(), "read the load for the metrics", err)
}
