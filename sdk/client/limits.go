package client

import (
	"context"
	"net/http"

	"github.com/reprise-engine/reprise/sdk/api"
)

// LimitActivity sets a limit, which holds for all of the namespace's hosts and workers together.
func (c *Client) LimitActivity(ctx context.Context, activity string, maxConcurrent int64) error {
	limit := api.LimitRequest{MaxConcurrent: maxConcurrent}
	return c.callNamed(ctx, http.MethodPut, "/activity-limits", activity, "", limit, nil)
}

// LiftActivityLimit removes one.
func (c *Client) LiftActivityLimit(ctx context.Context, activity string) error {
	return c.callNamed(ctx, http.MethodDelete, "/activity-limits", activity, "", nil, nil)
}

// ActivityLimits lists them by activity.
func (c *Client) ActivityLimits(ctx context.Context) ([]ActivityLimit, error) {
	reply, err := get[api.LimitList](ctx, c, "/activity-limits")
	return reply.Limits, err
}

// RetryNow ends the pause before the next attempt of the activity at a step, or
// with step zero of all the run's activities. It returns how many were pausing.
// If none is, it is refused with the reason "nothing_to_retry".
func (w *Workflow) RetryNow(ctx context.Context, step int64, opts ...Option) (int64, error) {
	var reply api.RetryReply
	b := newBody()
	b.field("step", step)
	err := w.command(ctx, "/retry", b, forStop, opts, &reply)
	return reply.Activities, err
}
