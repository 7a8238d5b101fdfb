package client

import (
	"context"
	"iter"
	"net/http"
	"net/url"
	"time"

	"github.com/reprise-engine/reprise/sdk/api"
	"github.com/reprise-engine/reprise/sdk/internal/endpoint"
)

// CreateSchedule adds one. It needs a Spec and an Action.
func (c *Client) CreateSchedule(ctx context.Context, id string, settings ScheduleSettings) (s Schedule, err error) {
	err = c.callJSON(ctx, http.MethodPost, "/schedules", struct {
		ID        string `json:"schedule_id"`
		RequestID string `json:"request_id"`
		ScheduleSettings
	}{id, endpoint.NewID(), settings}, &s)
	return s, err
}

func (c *Client) callSchedule(ctx context.Context, method, id, action string, fields any) (s Schedule, err error) {
	err = c.callNamed(ctx, method, "/schedules", id, action, fields, &s)
	return s, err
}

// Schedule reads one.
func (c *Client) Schedule(ctx context.Context, id string) (Schedule, error) {
	return c.callSchedule(ctx, http.MethodGet, id, "", nil)
}

// UpdateSchedule changes one. With a new Spec it goes on from now.
func (c *Client) UpdateSchedule(ctx context.Context, id string, settings ScheduleSettings) (Schedule, error) {
	return c.callSchedule(ctx, http.MethodPut, id, "", settings)
}

// PauseSchedule stops one from starting runs, but for later triggers and backfills. The note replaces its own.
func (c *Client) PauseSchedule(ctx context.Context, id, note string) (Schedule, error) {
	return c.callSchedule(ctx, http.MethodPost, id, "/pause", ScheduleSettings{Note: &note})
}

// ResumeSchedule has one go on from now. The times of its pause do not fire.
func (c *Client) ResumeSchedule(ctx context.Context, id, note string) (Schedule, error) {
	return c.callSchedule(ctx, http.MethodPost, id, "/resume", ScheduleSettings{Note: &note})
}

// DeleteSchedule removes one. Its runs go on.
func (c *Client) DeleteSchedule(ctx context.Context, id string) error {
	return c.callNamed(ctx, http.MethodDelete, "/schedules", id, "", nil, nil)
}

// TriggerSchedule fires one now, under its own overlap policy if that is empty.
func (c *Client) TriggerSchedule(ctx context.Context, id, overlap string) (f Firing, err error) {
	trigger := api.FireRequest{Overlap: overlap, RequestID: endpoint.NewID()}
	err = c.callNamed(ctx, http.MethodPost, "/schedules", id, "/trigger", trigger, &f)
	return f, err
}

// BackfillSchedule fires those of its times, from one and before another (or now, if that is zero),
// that have no run. By default they run one after another.
func (c *Client) BackfillSchedule(ctx context.Context, id string, from, before time.Time, overlap string) ([]Firing, error) {
	var reply api.BackfillReply
	fields := api.FireRequest{Start: timeOrNothing(from), End: timeOrNothing(before), Overlap: overlap}
	err := c.callNamed(ctx, http.MethodPost, "/schedules", id, "/backfill", fields, &reply)
	return each(reply.Results, func(r api.FiringResult) Firing { return r.Firing }), err
}

// Schedules yields them by ID. An error is the last thing that it yields.
func (c *Client) Schedules(ctx context.Context) iter.Seq2[Schedule, error] {
	return paged(func(token string) ([]Schedule, string, error) {
		page, err := get[api.ScheduleList[Schedule]](ctx, c, "/schedules?next_page_token="+url.QueryEscape(token))
		return page.Schedules, page.Next, err
	})
}
