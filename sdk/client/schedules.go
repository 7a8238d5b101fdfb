package client

import (
	"context"
	"encoding/json"
	"iter"
	"net/http"
	"net/url"
	"time"
)

// ScheduleSpec says when a schedule fires: at each time that any of its rules gives.
type ScheduleSpec struct {
	// Cron holds expressions of five fields, which are read in Timezone. That is UTC by default.
	Cron      []string   `json:"cron_expressions,omitempty"`
	Intervals []Interval `json:"intervals,omitempty"`
	Timezone  string     `json:"timezone,omitempty"`
}

// Interval fires at Offset after each multiple of Every since the Unix epoch. Each is a length such as "PT30M" or "90s".
type Interval struct {
	Every  string `json:"every"`
	Offset string `json:"offset,omitempty"`
}

// ScheduleAction is the start that a schedule makes.
type ScheduleAction struct {
	Type  string `json:"workflow_type"`
	Queue string `json:"task_queue,omitempty"`
	// Input is the list of arguments.
	Input                   json.RawMessage `json:"input,omitempty"`
	RunTimeoutSeconds       float64         `json:"run_timeout_seconds,omitempty"`
	ExecutionTimeoutSeconds float64         `json:"execution_timeout_seconds,omitempty"`
}

// ScheduleSettings are those to set. One that is nil or empty takes its default, or in an update stays as it is.
type ScheduleSettings struct {
	Spec   *ScheduleSpec   `json:"spec,omitempty"`
	Action *ScheduleAction `json:"action,omitempty"`
	// Overlap is skip (the default), buffer_one, buffer_all, cancel_other, terminate_other or allow_all.
	Overlap       string   `json:"overlap_policy,omitempty"`
	JitterSeconds *float64 `json:"jitter_seconds,omitempty"`
	// CatchUpSeconds is how late a time may still fire, after an outage. The default is a day.
	CatchUpSeconds   *float64        `json:"catch_up_window_seconds,omitempty"`
	MaxRuns          *int64          `json:"max_runs,omitempty"`
	Note             *string         `json:"note,omitempty"`
	Memo             json.RawMessage `json:"memo,omitempty"`
	SearchAttributes json.RawMessage `json:"search_attributes,omitempty"`
	// Paused creates a schedule paused. An update cannot pause one, and false does not resume it.
	Paused bool `json:"paused"`
}

// Schedule is one as the server has it.
type Schedule struct {
	ID string `json:"schedule_id"`
	ScheduleSettings
	// Status is active, paused, or exhausted once it has had its MaxRuns.
	Status           string     `json:"status"`
	NextFireAt       *time.Time `json:"next_fire_at"`
	LastFiredAt      *time.Time `json:"last_fired_at"`
	LatestWorkflowID string     `json:"latest_workflow_instance_id"`
	Fires            int64      `json:"fires_count"`
	Failures         int64      `json:"failures_count"`
	// NextFireTimes are up to five, from NextFireAt on. There are none unless it is active.
	NextFireTimes []time.Time `json:"next_fire_times"`
	// Info is an object that tells of buffered and skipped times, and of the last failure.
	Info json.RawMessage `json:"info"`
}

// Firing is what has become of a trigger, or of one time of a backfill.
type Firing struct {
	Time       time.Time `json:"fire_time"`
	WorkflowID string    `json:"workflow_id"`
	RunID      string    `json:"run_id,omitempty"`
	// Outcome is triggered, buffered, skipped (for a Reason) or trigger_failed (with a Message).
	Outcome string `json:"outcome"`
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
}

// CreateSchedule adds one. It needs a Spec and an Action.
func (c *Client) CreateSchedule(ctx context.Context, id string, settings ScheduleSettings) (s Schedule, err error) {
	err = c.callJSON(ctx, http.MethodPost, "/schedules", struct {
		ID        string `json:"schedule_id"`
		RequestID string `json:"request_id"`
		ScheduleSettings
	}{id, newID(), settings}, &s)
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
	err = c.callNamed(ctx, http.MethodPost, "/schedules", id, "/trigger", map[string]string{"overlap_policy": overlap, fieldRequestID: newID()}, &f)
	return f, err
}

// BackfillSchedule fires those of its times, from one and before another (or now, if that is zero), that have no run. By default they run one after another.
func (c *Client) BackfillSchedule(ctx context.Context, id string, from, before time.Time, overlap string) ([]Firing, error) {
	var reply struct {
		Results []Firing `json:"results"`
	}
	fields := map[string]string{"start_time": timeOrNothing(from), "end_time": timeOrNothing(before), "overlap_policy": overlap}
	err := c.callNamed(ctx, http.MethodPost, "/schedules", id, "/backfill", fields, &reply)
	return reply.Results, err
}

// Schedules yields them by ID. An error is the last thing that it yields.
func (c *Client) Schedules(ctx context.Context) iter.Seq2[Schedule, error] {
	return func(yield func(Schedule, error) bool) {
		paged(yield, func(token string) ([]Schedule, string, error) {
			var page struct {
				Schedules []Schedule `json:"schedules"`
				Next      string     `json:"next_page_token"`
			}
			err := c.callJSON(ctx, http.MethodGet, "/schedules?next_page_token="+url.QueryEscape(token), nil, &page)
			return page.Schedules, page.Next, err
		})
	}
}
