package httpapi

import (
	"context"
	"net/http"
	"time"

	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/sdk/api"
)

const pingTimeout = 2 * time.Second

// live checks nothing but the process, since a restart would not repair a store.
func live(*call) (*api.Health, error) { return &api.Health{Status: "live"}, nil }

func ready(c *call) (*api.Health, error) {
	if c.Engine.IsStopping() {
		return nil, problem.New(problem.Unavailable, "the host is shutting down")
	}
	return health(c)
}

func metrics(c *call) error {
	c.Engine.Metrics.Handler().ServeHTTP(c.Writer, c.Request)
	return nil
}

func health(c *call) (*api.Health, error) {
	h := &api.Health{Status: "serving", Checks: map[string]string{}}
	check := func(name string, ping func(context.Context) error) error {
		ctx, cancel := context.WithTimeout(c.Context(), pingTimeout)
		defer cancel()
		err := ping(ctx)
		h.Checks[name] = "ok"
		if err != nil {
			h.Checks[name] = err.Error()
		}
		return err
	}
	if err := check("store", c.Engine.Store.Ping); err != nil {
		c.Status = http.StatusServiceUnavailable
		h.Status, h.Reason, h.Message = "unavailable", string(problem.Unavailable), err.Error()
	}
	// Without its broker a host still serves, and only learns later what the others have done.
	_ = check("broker", c.Engine.Broker.Ping)
	h.Time = httpcall.Time(c.Now())
	return h, nil
}

func stats(c *call) (*api.Stats, error) {
	m := c.Engine.Metrics
	runs, bytes := c.Engine.CacheSize()
	return &api.Stats{
		Commits: m.Commits.Load(), Conflicts: m.Conflicts.Load(), ReplayedEvents: m.ReplayedEvents.Load(),
		CachedRuns: runs, CachedBytes: bytes, WaitingPolls: c.Node.Workers.WaitingPolls(),
		RestoredSnapshots: m.RestoredSnapshots.Load(), ExpiredRuns: m.ExpiredRuns.Load(),
	}, nil
}
