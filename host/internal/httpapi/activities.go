package httpapi

import (
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/tasks"
	"github.com/reprise-engine/reprise/sdk/api"
)

func retryNow(c *call, body *api.RetryRequest) (*api.RetryReply, error) {
	retried, err := c.Engine.RetryNow(c.Context(), c.Target, body.Step)
	return &api.RetryReply{Receipt: *receipt(c, retried.Receipt, "retried"), Activities: retried.Activities}, err
}

func listActivityLimits(c *call) (*api.LimitList, error) {
	limits, err := c.Node.Tasks.Limiter.List(c.Context(), c.Namespace)
	return &api.LimitList{Limits: each(limits, func(l tasks.Limit) api.ActivityLimit {
		return api.ActivityLimit{Activity: l.Activity, MaxConcurrent: l.Most, Admitted: l.Admitted, Waiting: l.Waiting}
	})}, err
}

func setActivityLimit(c *call, body *api.LimitRequest) (*api.ChangedLimit, error) {
	if err := c.Engine.Limits.CheckName("activity", c.Name); err != nil {
		return nil, err
	}
	if body.MaxConcurrent == 0 {
		return nil, problem.Field("max_concurrent", "is required, and at least 1: to lift a limit, delete it")
	}
	err := c.Node.Tasks.Limiter.Set(c.Context(), c.Namespace, c.Name, body.MaxConcurrent)
	return &api.ChangedLimit{Activity: c.Name, MaxConcurrent: body.MaxConcurrent}, err
}

func liftActivityLimit(c *call) (*api.ChangedLimit, error) {
	err := c.Node.Tasks.Limiter.Set(c.Context(), c.Namespace, c.Name, 0)
	return &api.ChangedLimit{Activity: c.Name, Outcome: "deleted"}, err
}
