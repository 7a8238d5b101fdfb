package api

import (
	"encoding/json"
	"time"
)

// ScheduleSpec says when a schedule fires: at each time that any of its rules gives.
type ScheduleSpec struct {
	// Cron holds expressions of five fields, which are read in Timezone. That is UTC by default.
	Cron      []string   `json:"cron_expressions,omitempty"`
	Intervals []Interval `json:"intervals,omitempty"`
	Timezone  string     `json:"timezone,omitempty"`
}

// Interval fires at Offset after each multiple of Every since the Unix epoch.
// Each is a length such as "PT30M" or "90s".
type Interval struct {
	Every  string `json:"every" api:"required"`
	Offset string `json:"offset,omitempty"`
}

// ScheduleAction is the start that a schedule makes.
type ScheduleAction struct {
	Type  string `json:"workflow_type"`
	Queue string `json:"task_queue,omitempty" api:"null"`
	// Input is the list of arguments.
	Input                   json.RawMessage `json:"input,omitempty" api:"always"`
	RunTimeoutSeconds       float64         `json:"run_timeout_seconds,omitempty" api:"null"`
	ExecutionTimeoutSeconds float64         `json:"execution_timeout_seconds,omitempty" api:"null"`
}

// ScheduleSettings are those to set. One that is nil or empty takes its default, or in an update stays as it is.
type ScheduleSettings struct {
	Spec   *ScheduleSpec   `json:"spec,omitempty" api:"always"`
	Action *ScheduleAction `json:"action,omitempty" api:"always"`
	// Overlap is skip (the default), buffer_one, buffer_all, cancel_other, terminate_other or allow_all.
	Overlap       string   `json:"overlap_policy,omitempty" api:"always"`
	JitterSeconds *float64 `json:"jitter_seconds,omitempty" api:"always"`
	// CatchUpSeconds is how late a time may still fire, after an outage. The default is a day.
	CatchUpSeconds   *float64        `json:"catch_up_window_seconds,omitempty" api:"null"`
	MaxRuns          *int64          `json:"max_runs,omitempty" api:"null"`
	Note             *string         `json:"note,omitempty" api:"null"`
	Memo             json.RawMessage `json:"memo,omitempty" api:"object,null"`
	SearchAttributes json.RawMessage `json:"search_attributes,omitempty" api:"object,null"`
	// Paused creates a schedule paused. An update cannot pause one, and false does not resume it.
	Paused bool `json:"paused"`
}

// Schedule is one as the server has it.
type Schedule struct {
	ID string `json:"schedule_id"`
	ScheduleSettings
	// Status is active, paused, or exhausted once it has had its MaxRuns.
	Status           string     `json:"status"`
	NextFireAt       *time.Time `json:"next_fire_at" api:"null"`
	LastFiredAt      *time.Time `json:"last_fired_at" api:"null"`
	LatestWorkflowID string     `json:"latest_workflow_instance_id" api:"null"`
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
	RunID      string    `json:"run_id,omitempty" api:"null"`
	// Outcome is triggered, buffered, skipped (for a Reason) or trigger_failed (with a Message).
	Outcome string `json:"outcome"`
	Reason  string `json:"reason,omitempty" api:"null"`
	Message string `json:"message,omitempty"`
}

// ScheduleRequest makes a schedule, which needs a Spec and an Action, or changes the members that it has.
// To pause or resume one, it has at most a Note.
type ScheduleRequest struct {
	ID   *Name         `json:"schedule_id"`
	Spec *ScheduleSpec `json:"spec"`
	// Action takes only workflow_type, task_queue, input and the two time-outs.
	Action  *StartRequest `json:"action"`
	Overlap string        `json:"overlap_policy" enum:"skip,buffer_one,buffer_all,cancel_other,terminate_other,allow_all"`
	Jitter  *float64      `json:"jitter_seconds"`
	// CatchUp is how late a time may still fire: at least 10, and a day by default.
	CatchUp          *float64        `json:"catch_up_window_seconds"`
	MaxRuns          *int64          `json:"max_runs"`
	Memo             json.RawMessage `json:"memo" api:"object"`
	SearchAttributes json.RawMessage `json:"search_attributes" api:"object"`
	Note             *string         `json:"note"`
	Paused           bool            `json:"paused"`
	RequestID        Name            `json:"request_id"`
}

// ScheduleDescription is a Schedule, with the members that the Go client does not read.
type ScheduleDescription struct {
	Schedule
	Namespace string       `json:"namespace"`
	Type      string       `json:"workflow_type"`
	Remaining *int64       `json:"remaining_actions"`
	NextFire  time.Time    `json:"next_fire" api:"null"`
	LastFire  time.Time    `json:"last_fire" api:"null"`
	CreatedAt time.Time    `json:"created_at"`
	UpdatedAt time.Time    `json:"updated_at"`
	PausedAt  time.Time    `json:"paused_at" api:"null"`
	Info      ScheduleInfo `json:"info"`
	// Outcome is given in the reply to a change.
	Outcome   string    `json:"outcome,omitzero" enum:"created,updated,paused,resumed"`
	ResumedAt time.Time `json:"resumed_at,omitzero"`
}

// ScheduleInfo tells of buffered and skipped times, and of the last failure.
type ScheduleInfo struct {
	Buffered  []BufferedFiring `json:"buffered_actions"`
	Skipped   int64            `json:"skipped_trigger_count"`
	LastSkip  string           `json:"last_skip_reason" api:"null"`
	LastError string           `json:"last_error" api:"null"`
}

// BufferedFiring is a time that waits for an earlier run to close.
type BufferedFiring struct {
	Time       time.Time `json:"fire_time"`
	WorkflowID string    `json:"workflow_id"`
}

// ScheduleList is a page of schedules, by ID. Its items are descriptions, which the Go client reads as Schedule.
type ScheduleList[S any] struct {
	Page
	Namespace string `json:"namespace"`
	Schedules []S    `json:"schedules"`
}

// ScheduleRef names a schedule.
type ScheduleRef struct {
	Namespace string `json:"namespace"`
	ID        string `json:"schedule_id"`
}

// DeletedSchedule says when a schedule was deleted.
type DeletedSchedule struct {
	ScheduleRef
	Outcome   string    `json:"outcome"`
	DeletedAt time.Time `json:"deleted_at"`
}

// FireRequest triggers a schedule. A backfill needs a Start, and takes an End, such as 2030-01-02T03:04:05Z.
type FireRequest struct {
	RequestID string `json:"request_id,omitzero"`
	Overlap   string `json:"overlap_policy,omitzero" enum:"skip,buffer_one,buffer_all,cancel_other,terminate_other,allow_all"`
	Start     string `json:"start_time,omitzero"`
	End       string `json:"end_time,omitzero"`
}

// FiringResult is a Firing, with the length of the buffer if it has joined that.
type FiringResult struct {
	Firing
	BufferDepth *int `json:"buffer_depth,omitzero"`
}

// TriggerReply is what has become of a trigger.
type TriggerReply struct {
	ScheduleRef
	FiringResult
}

// BackfillReply is what has become of each time of a backfill.
type BackfillReply struct {
	ScheduleRef
	Outcome   string         `json:"outcome"`
	Attempted int            `json:"fires_attempted"`
	Results   []FiringResult `json:"results"`
}

// ScheduleHistory is a page of a schedule's events.
type ScheduleHistory struct {
	ScheduleRef
	Events  []ScheduleEvent `json:"events"`
	HasMore bool            `json:"has_more"`
	// Next, as the parameter after_sequence, gets the next page.
	Next int64 `json:"next_cursor" api:"null"`
}

// ScheduleEvent is an entry of a schedule's history.
type ScheduleEvent struct {
	ID         string         `json:"id"`
	Sequence   int64          `json:"sequence"`
	Type       string         `json:"event_type"`
	Time       time.Time      `json:"recorded_at"`
	WorkflowID string         `json:"workflow_instance_id" api:"null"`
	RunID      string         `json:"workflow_run_id" api:"null"`
	Payload    map[string]any `json:"payload"`
}
