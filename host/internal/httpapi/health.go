package httpapi

import (
	"context"
	"net/http"
	"time"

	"github.com/reprise-engine/reprise/host/internal/problem"
)

const pingTimeout = 2 * time.Second

// live depends on nothing, since a restart would not mend a store.
func live(*call) (reply, error) { return ok(object{"status": "live"}) }

func ready(c *call) (reply, error) {
	if c.engine.IsStopping() {
		return reply{}, problem.New(problem.Unavailable, "the host is shutting down")
	}
	return health(c)
}

func metrics(c *call) (reply, error) {
	c.engine.Metrics.Handler().ServeHTTP(c.writer, c.Request)
	return reply{}, nil
}

func health(c *call) (reply, error) {
	check := func(ping func(context.Context) error) (verdict string, healthy bool) {
		ctx, cancel := context.WithTimeout(c.Context(), pingTimeout)
		defer cancel()
		if err := ping(ctx); err != nil {
			return err.Error(), false
		}
		return "ok", true
	}
	storeVerdict, serving := check(c.engine.Store.Ping)
	// Without its broker a host is only slower to hear of the others.
	brokerVerdict, _ := check(c.engine.Broker.Ping)
	view := object{"status": "serving", "timestamp": timestamp(c.now()), "checks": object{"store": storeVerdict, "broker": brokerVerdict}}
	if serving {
		return ok(view)
	}
	view["status"], view["reason"], view["message"] = "unavailable", problem.Unavailable, storeVerdict
	return reply{http.StatusServiceUnavailable, view}, nil
}

func stats(c *call) (reply, error) {
	m := c.engine.Metrics
	runs, bytes := c.engine.CacheSize()
	return ok(object{
		"commits": m.Commits.Load(), "conflicts": m.Conflicts.Load(), "replayed_events": m.ReplayedEvents.Load(),
		"cached_runs": runs, "cached_bytes": bytes, "waiting_polls": c.node.Workers.WaitingPolls(),
		"restored_snapshots": m.RestoredSnapshots.Load(), "expired_runs": m.ExpiredRuns.Load(),
	})
}
