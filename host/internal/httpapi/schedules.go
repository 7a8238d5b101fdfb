package httpapi

import (
	"cmp"
	"errors"
	"math"
	"net/http"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/access"
	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/schedule"
	"github.com/reprise-engine/reprise/sdk/api"
)

func checkOverlap(policy schedule.Overlap) error {
	if policy != "" && !slices.Contains(schedule.Overlaps, policy) {
		return problem.Field("overlap_policy", "is %.60q: it must be one of %v", policy, schedule.Overlaps)
	}
	return nil
}

// apply gives the schedule the body's fields, and returns their names.
func apply(c *call, body *api.ScheduleRequest, s *schedule.Schedule) (fields []string, err error) {
	given := func(field string, present bool, set func() error) {
		if present && err == nil {
			fields, err = append(fields, field), set()
		}
	}
	given("spec", body.Spec != nil, func() error {
		s.Spec = schedule.Spec{Cron: body.Spec.Cron, Timezone: body.Spec.Timezone}
		s.Spec.Intervals = each(body.Spec.Intervals,
			func(i api.Interval) schedule.Interval { return schedule.Interval(i) })
		return cmp.Or(s.Spec.Check(), restart(c, s))
	})
	given("action", body.Action != nil, func() (err error) { s.Action, err = actionOf(c, body.Action); return err })
	given("overlap_policy", body.Overlap != "", func() error {
		s.Overlap = schedule.Overlap(body.Overlap)
		return checkOverlap(s.Overlap)
	})
	given("jitter_seconds", body.Jitter != nil, func() (err error) {
		s.JitterMS, err = httpcall.Millis("jitter_seconds", *body.Jitter)
		return err
	})
	given("catch_up_window_seconds", body.CatchUp != nil, func() (err error) {
		// The loop that fires schedules always runs a little late.
		const leastMS = 10_000
		s.CatchUpMS, err = httpcall.Millis("catch_up_window_seconds", *body.CatchUp)
		if err == nil && s.CatchUpMS < leastMS {
			err = problem.Field("catch_up_window_seconds", "is %v: it must be at least %d", *body.CatchUp, leastMS/1000)
		}
		return err
	})
	given("max_runs", body.MaxRuns != nil, func() (err error) {
		if *body.MaxRuns < 0 {
			return problem.Field("max_runs", "is negative")
		} else if s.IsExhausted() {
			err = restart(c, s)
		}
		s.MaxRuns = *body.MaxRuns
		return err
	})
	given("memo", body.Memo != nil, func() (err error) { s.Labels.Memo, err = c.Labels("memo", body.Memo); return err })
	given("search_attributes", body.SearchAttributes != nil, func() (err error) {
		s.Labels.SearchAttributes, err = searchAttributes(c, body.SearchAttributes)
		return err
	})
	given("note", body.Note != nil, func() error {
		s.Note = *body.Note
		return c.Engine.Limits.CheckText("the note", s.Note)
	})
	return fields, err
}

// restart has the schedule go on from now, and catch up on nothing.
func restart(c *call, s *schedule.Schedule) error {
	calendar, err := s.Spec.Calendar()
	if err == nil {
		s.NextAt = calendar(c.Now())
	}
	return err
}

func actionOf(c *call, body *api.StartRequest) (schedule.Action, error) {
	if body.WorkflowID != nil || cmp.Or(body.BusinessKey, body.Build, body.Compatibility, body.RequestID) != "" ||
		body.Policy != "" || !api.IsEmpty(body.Memo) || !api.IsEmpty(body.SearchAttributes) {
		return schedule.Action{}, problem.Field("action", "takes only workflow_type, task_queue, input and the two "+
			"time-outs: memo and search_attributes go beside it, and its runs have no business_key or build_id")
	}
	arguments, err := c.Arguments(body.Input)
	if err != nil {
		return schedule.Action{}, err
	}
	start, err := specOf(c, body, arguments)
	return schedule.Action{
		Type: start.Type, Queue: start.Queue, Arguments: arguments,
		RunTimeoutMS: start.Lineage.RunTimeoutMS, ExecutionTimeoutMS: start.Lineage.ExecutionTimeoutMS,
	}, err
}

func record(c *call, s *schedule.Schedule, eventType string, details object) {
	if actor := access.Actor(c.Context()); actor != "" {
		details["by"] = actor
	}
	s.UpdatedAt = c.Now()
	s.Record(s.UpdatedAt, schedule.Event{Type: eventType, Details: details})
}

// changedSchedule is the reply to a change, whose time is in the member that has the outcome's name.
func changedSchedule(c *call, s *schedule.Schedule, outcome string) *api.ScheduleDescription {
	view := scheduleView(c, s)
	view.Outcome = outcome
	switch outcome {
	case "created":
		view.CreatedAt = view.UpdatedAt
	case "paused":
		view.PausedAt = view.UpdatedAt
	case "resumed":
		view.ResumedAt = view.UpdatedAt
	}
	return view
}

func createSchedule(c *call, body *api.ScheduleRequest) (*api.ScheduleDescription, error) {
	s := &schedule.Schedule{
		ID:      string(*cmp.Or(body.ID, new(api.Name(engine.GenerateWorkflowID(string(body.RequestID)))))),
		Overlap: schedule.Skip, CatchUpMS: schedule.DefaultCatchUp.Milliseconds(), CreatedAt: c.Now(),
		Request: requestDigest(body.RequestID, body),
	}
	l := c.Engine.Limits
	err := cmp.Or(l.CheckName("schedule_id", s.ID), l.CheckOptionalName("request_id", string(body.RequestID)))
	switch most := l.NameBytes - schedule.IDSuffixBytes; {
	case err != nil:
	case int64(len(s.ID)) > most:
		err = problem.Field("schedule_id",
			"is %d bytes long; the limit is %d, since its runs' IDs add to it (--max-name-bytes)", len(s.ID), most)
	case body.Spec == nil:
		err = problem.Field("spec", "is required")
	case body.Action == nil:
		err = problem.Field("action", "is required")
	default:
		_, err = apply(c, body, s)
	}
	if err != nil {
		return nil, err
	}
	record(c, s, "ScheduleCreated", object{})
	if body.Paused {
		s.PausedAt = s.CreatedAt
	}
	err = c.Node.Schedules.Create(c.Context(), c.Namespace, s)
	c.Status = http.StatusCreated
	return changedSchedule(c, s, "created"), err
}

func editSchedule(
	c *call, outcome, eventType string, edit func(*schedule.Schedule) ([]string, error),
) (*api.ScheduleDescription, error) {
	if err := checkScheduleID(c); err != nil {
		return nil, err
	}
	s, err := c.Node.Schedules.Edit(c.Context(), c.Namespace, c.Name, func(s *schedule.Schedule) error {
		fields, err := edit(s)
		record(c, s, eventType, object{"fields": append([]string{}, fields...)})
		return err
	})
	if err != nil {
		return nil, err
	}
	return changedSchedule(c, s, outcome), nil
}

func checkScheduleID(c *call) error { return c.Engine.Limits.CheckName("schedule_id", c.Name) }

func updateSchedule(c *call, body *api.ScheduleRequest) (*api.ScheduleDescription, error) {
	edit := func(s *schedule.Schedule) ([]string, error) {
		if body.Paused && s.PausedAt == 0 {
			return nil, problem.Field("paused", "cannot be set by an update: pause the schedule")
		}
		if body.ID != nil && string(*body.ID) != s.ID {
			return nil, problem.Field("schedule_id", "cannot be changed")
		}
		return apply(c, body, s)
	}
	return editSchedule(c, "updated", "ScheduleUpdated", edit)
}

func pauseSchedule(c *call, body *api.ScheduleRequest) (*api.ScheduleDescription, error) {
	return editSchedule(c, "paused", "SchedulePaused", func(s *schedule.Schedule) ([]string, error) {
		if err := c.Node.Schedules.Pause(c.Context(), c.Namespace, s); err != nil {
			return nil, err
		}
		return apply(c, &api.ScheduleRequest{Note: body.Note}, s)
	})
}

func resumeSchedule(c *call, body *api.ScheduleRequest) (*api.ScheduleDescription, error) {
	return editSchedule(c, "resumed", "ScheduleResumed", func(s *schedule.Schedule) ([]string, error) {
		if s.PausedAt != 0 {
			if err := restart(c, s); err != nil {
				return nil, err
			}
		}
		s.PausedAt = 0
		return apply(c, &api.ScheduleRequest{Note: body.Note}, s)
	})
}

func deleteSchedule(c *call) (*api.DeletedSchedule, error) {
	err := checkScheduleID(c)
	if err == nil {
		err = c.Node.Schedules.Delete(c.Context(), c.Namespace, c.Name)
	}
	return &api.DeletedSchedule{ScheduleRef: scheduleRef(c), Outcome: "deleted", DeletedAt: httpcall.Time(c.Now())}, err
}

func readSchedule(c *call) (*schedule.Schedule, error) {
	if err := checkScheduleID(c); err != nil {
		return nil, err
	}
	s, _, err := c.Node.Schedules.Find(c.Context(), c.Namespace, c.Name)
	return s, err
}

func describeSchedule(c *call) (*api.ScheduleDescription, error) {
	s, err := readSchedule(c)
	if err != nil {
		return nil, err
	}
	return scheduleView(c, s), nil
}

var errPageFull = errors.New("the page is full")

func listSchedules(c *call) (*api.ScheduleList[api.ScheduleDescription], error) {
	afterID, tokenErr := pagePosition(c)
	size, sizeErr := c.Number("page_size", defaultListPage, 1, largestListPage)
	if err := cmp.Or(tokenErr, sizeErr); err != nil {
		return nil, err
	}
	if c.Query.Get("query") != "" {
		return nil, problem.Field("query", "is not supported for schedules: filter by status and workflow_type")
	}
	status := strings.ToLower(c.Query.Get("status"))
	if status != "" && !slices.Contains(scheduleStatuses, status) {
		return nil, problem.Field("status", "is %.60q: it must be one of %v", status, scheduleStatuses)
	}
	workflowType := c.Query.Get("workflow_type")
	list := &api.ScheduleList[api.ScheduleDescription]{Namespace: c.Namespace}
	err := c.Node.Schedules.Each(c.Context(), c.Namespace, afterID, func(s *schedule.Schedule) error {
		if len(list.Schedules) == size {
			list.Next = httpcall.PageToken(afterID)
			return errPageFull
		}
		if (status == "" || status == scheduleStatus(s)) && (workflowType == "" || workflowType == s.Action.Type) {
			list.Schedules, afterID = append(list.Schedules, *scheduleView(c, s)), s.ID
		}
		return nil
	})
	if errors.Is(err, errPageFull) {
		err = nil
	}
	return list, err
}

func scheduleHistory(c *call) (*api.ScheduleHistory, error) {
	s, err := readSchedule(c)
	after, afterErr := c.Number("after_sequence", 0, 0, math.MaxInt)
	limit, limitErr := c.Number("limit", 100, 1, httpcall.LargestHistoryPage)
	if err = cmp.Or(err, afterErr, limitErr); err != nil {
		return nil, err
	}
	events, err := c.Node.Schedules.History(c.Context(), c.Namespace, s.ID, int64(after), limit)
	page := &api.ScheduleHistory{ScheduleRef: scheduleRef(c), Events: each(events, scheduleEventView)}
	if n := len(events); n > 0 && events[n-1].Seq < s.Events {
		page.HasMore, page.Next = true, events[n-1].Seq
	}
	return page, err
}
