package httpapi

import (
	"cmp"
	"net/http"

	"github.com/reprise-engine/reprise/host/internal/problem"
)

func retryNow(c *call) (reply, error) {
	var body struct {
		commandBody
		Step int64 `json:"step"`
	}
	if _, err := c.readCommand(&body); err != nil {
		return reply{}, err
	}
	accepted, err := c.engine.RetryNow(c.Context(), c.Target, body.Step)
	answer := c.commandReply(accepted.Receipt, "retried")
	answer["activities"] = accepted.Activities
	return reply{http.StatusOK, answer}, err
}

func listActivityLimits(c *call) (reply, error) {
	limits, err := c.node.Tasks.Limiter.List(c.Context(), c.Namespace)
	views := make([]object, len(limits))
	for i, l := range limits {
		views[i] = object{"activity": l.Activity, "max_concurrent": l.Most, "admitted": l.Admitted, "waiting": l.Waiting}
	}
	return reply{http.StatusOK, object{"limits": views}}, err
}

func setActivityLimit(c *call) (reply, error) {
	var body struct {
		Most int64 `json:"max_concurrent"`
	}
	if err := cmp.Or(c.engine.Limits.CheckName("activity", c.name), c.readJSON(&body)); err != nil {
		return reply{}, err
	}
	if body.Most == 0 {
		return reply{}, problem.Field("max_concurrent", "is required, and at least 1: to lift a limit, delete it")
	}
	return reply{http.StatusOK, object{"activity": c.name, "max_concurrent": body.Most}}, c.node.Tasks.Limiter.Set(c.Context(), c.Namespace, c.name, body.Most)
}

func liftActivityLimit(c *call) (reply, error) {
	return reply{http.StatusOK, object{"activity": c.name, "outcome": "deleted"}}, c.node.Tasks.Limiter.Set(c.Context(), c.Namespace, c.name, 0)
}
