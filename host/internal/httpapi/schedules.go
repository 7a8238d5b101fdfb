package httpapi

import (
	"cmp"
	"encoding/json"
	"errors"
	"math"
	"net/http"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/access"
	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/schedule"
)

// scheduleBody creates a schedule, or changes those of its fields that it has.
type scheduleBody struct {
	ID               *name            `json:"schedule_id"`
	Spec             *schedule.Spec   `json:"spec"`
	Action           *startBody       `json:"action"`
	Overlap          schedule.Overlap `json:"overlap_policy"`
	Jitter           *float64         `json:"jitter_seconds"`
	CatchUp          *float64         `json:"catch_up_window_seconds"`
	MaxRuns          *int64           `json:"max_runs"`
	Memo             json.RawMessage  `json:"memo"`
	SearchAttributes json.RawMessage  `json:"search_attributes"`
	Note             *string          `json:"note"`
	Paused           bool             `json:"paused"`
	RequestID        name             `json:"request_id"`
}

func checkOverlap(policy schedule.Overlap) error {
	if policy != "" && !slices.Contains(schedule.Overlaps, policy) {
		return problem.Field("overlap_policy", "is %.60q: it must be one of %v", policy, schedule.Overlaps)
	}
	return nil
}

// apply gives the schedule the body's fields, and returns their names.
func (c *call) apply(body *scheduleBody, s *schedule.Schedule) (fields []string, err error) {
	given := func(field string, present bool, set func() error) {
		if present && err == nil {
			fields, err = append(fields, field), set()
		}
	}
	given("spec", body.Spec != nil, func() error {
		s.Spec = *body.Spec
		return cmp.Or(s.Spec.Check(), c.restart(s))
	})
	given("action", body.Action != nil, func() (err error) { s.Action, err = c.actionOf(body.Action); return err })
	given("overlap_policy", body.Overlap != "", func() error { s.Overlap = body.Overlap; return checkOverlap(s.Overlap) })
	given("jitter_seconds", body.Jitter != nil, func() (err error) { s.JitterMS, err = millis("jitter_seconds", *body.Jitter); return err })
	given("catch_up_window_seconds", body.CatchUp != nil, func() (err error) {
		// A sweep is never quite on time.
		const leastMS = 10_000
		if s.CatchUpMS, err = millis("catch_up_window_seconds", *body.CatchUp); err == nil && s.CatchUpMS < leastMS {
			err = problem.Field("catch_up_window_seconds", "is %v: it must be at least %d", *body.CatchUp, leastMS/1000)
		}
		return err
	})
	given("max_runs", body.MaxRuns != nil, func() (err error) {
		if *body.MaxRuns < 0 {
			return problem.Field("max_runs", "is negative")
		} else if s.IsExhausted() {
			err = c.restart(s)
		}
		s.MaxRuns = *body.MaxRuns
		return err
	})
	given("memo", body.Memo != nil, func() (err error) { s.Labels.Memo, err = c.labels("memo", body.Memo); return err })
	given("search_attributes", body.SearchAttributes != nil, func() (err error) {
		s.Labels.SearchAttributes, err = c.searchAttributes(body.SearchAttributes)
		return err
	})
	given("note", body.Note != nil, func() error { s.Note = *body.Note; return c.engine.Limits.CheckText("the note", s.Note) })
	return fields, err
}

// restart has the schedule go on from now, and catch up on nothing.
func (c *call) restart(s *schedule.Schedule) error {
	calendar, err := s.Spec.Calendar()
	if err == nil {
		s.NextAt = calendar(c.now())
	}
	return err
}

func (c *call) actionOf(body *startBody) (schedule.Action, error) {
	if body.WorkflowID != nil || cmp.Or(body.BusinessKey, body.Build, body.Compatibility, body.RequestID) != "" ||
		body.Policy != "" || !isEmpty(body.Memo) || !isEmpty(body.SearchAttributes) {
		return schedule.Action{}, problem.Field("action", "takes only workflow_type, task_queue, input and the two "+
			"time-outs: memo and search_attributes go beside it, and its runs have no business_key or build_id")
	}
	arguments, err := c.arguments(body.Input)
	if err != nil {
		return schedule.Action{}, err
	}
	start, err := c.specOf(body, arguments)
	return schedule.Action{
		Type: start.Type, Queue: start.Queue, Arguments: arguments,
		RunTimeoutMS: start.Lineage.RunTimeoutMS, ExecutionTimeoutMS: start.Lineage.ExecutionTimeoutMS,
	}, err
}

func (c *call) record(s *schedule.Schedule, eventType string, details object) {
	details.setOptional(map[string]string{"by": access.Actor(c.Context())})
	s.UpdatedAt = c.now()
	s.Record(s.UpdatedAt, schedule.Event{Type: eventType, Details: details})
}

func (c *call) scheduleReply(s *schedule.Schedule, outcome string) object {
	view := c.scheduleView(s)
	view["outcome"], view[outcome+"_at"] = outcome, timestamp(s.UpdatedAt)
	return view
}

func createSchedule(c *call) (reply, error) {
	var body scheduleBody
	if err := c.readJSON(&body); err != nil {
		return reply{}, err
	}
	s := &schedule.Schedule{
		ID: string(*cmp.Or(body.ID, new(name(engine.GenerateWorkflowID(string(body.RequestID)))))), Overlap: schedule.Skip,
		CatchUpMS: schedule.DefaultCatchUp.Milliseconds(), CreatedAt: c.now(), Request: requestDigest(body.RequestID, &body),
	}
	l := c.engine.Limits
	err := cmp.Or(l.CheckName("schedule_id", s.ID), l.CheckOptionalName("request_id", string(body.RequestID)))
	switch most := l.NameBytes - schedule.IDSuffixBytes; {
	case err != nil:
	case int64(len(s.ID)) > most:
		err = problem.Field("schedule_id", "is %d bytes long; the limit is %d, since its runs' IDs add to it (--max-name-bytes)", len(s.ID), most)
	case body.Spec == nil:
		err = problem.Field("spec", "is required")
	case body.Action == nil:
		err = problem.Field("action", "is required")
	default:
		_, err = c.apply(&body, s)
	}
	if err != nil {
		return reply{}, err
	}
	if c.record(s, "ScheduleCreated", object{}); body.Paused {
		s.PausedAt = s.CreatedAt
	}
	err = c.node.Schedules.Create(c.Context(), c.Namespace, s)
	return reply{http.StatusCreated, c.scheduleReply(s, "created")}, err
}

func (c *call) editSchedule(outcome, eventType string, edit func(*scheduleBody, *schedule.Schedule) ([]string, error)) (reply, error) {
	var body scheduleBody
	if err := cmp.Or(c.checkScheduleID(), c.readJSON(&body)); err != nil {
		return reply{}, err
	}
	s, err := c.node.Schedules.Edit(c.Context(), c.Namespace, c.name, func(s *schedule.Schedule) error {
		fields, err := edit(&body, s)
		c.record(s, eventType, object{"fields": orEmpty(fields)})
		return err
	})
	if err != nil {
		return reply{}, err
	}
	return ok(c.scheduleReply(s, outcome))
}

func (c *call) checkScheduleID() error { return c.engine.Limits.CheckName("schedule_id", c.name) }

func updateSchedule(c *call) (reply, error) {
	edit := func(body *scheduleBody, s *schedule.Schedule) ([]string, error) {
		if body.Paused && s.PausedAt == 0 {
			return nil, problem.Field("paused", "cannot be set by an update: pause the schedule")
		}
		if body.ID != nil && string(*body.ID) != s.ID {
			return nil, problem.Field("schedule_id", "cannot be changed")
		}
		return c.apply(body, s)
	}
	return c.editSchedule("updated", "ScheduleUpdated", edit)
}

func pauseSchedule(c *call) (reply, error) {
	return c.editSchedule("paused", "SchedulePaused", func(body *scheduleBody, s *schedule.Schedule) ([]string, error) {
		if err := c.node.Schedules.Pause(c.Context(), c.Namespace, s); err != nil {
			return nil, err
		}
		return c.apply(&scheduleBody{Note: body.Note}, s)
	})
}

func resumeSchedule(c *call) (reply, error) {
	return c.editSchedule("resumed", "ScheduleResumed", func(body *scheduleBody, s *schedule.Schedule) ([]string, error) {
		if s.PausedAt != 0 {
			if err := c.restart(s); err != nil {
				return nil, err
			}
		}
		s.PausedAt = 0
		return c.apply(&scheduleBody{Note: body.Note}, s)
	})
}

func deleteSchedule(c *call) (reply, error) {
	err := c.checkScheduleID()
	if err == nil {
		err = c.node.Schedules.Delete(c.Context(), c.Namespace, c.name)
	}
	return reply{http.StatusOK, object{"namespace": c.Namespace, "schedule_id": c.name, "outcome": "deleted", "deleted_at": timestamp(c.now())}}, err
}

func (c *call) readSchedule() (*schedule.Schedule, error) {
	if err := c.checkScheduleID(); err != nil {
		return nil, err
	}
	s, _, err := c.node.Schedules.Find(c.Context(), c.Namespace, c.name)
	return s, err
}

func describeSchedule(c *call) (reply, error) {
	s, err := c.readSchedule()
	if err != nil {
		return reply{}, err
	}
	return ok(c.scheduleView(s))
}

var errPageFull = errors.New("the page is full")

func listSchedules(c *call) (reply, error) {
	afterID, tokenErr := c.pagePosition()
	size, sizeErr := c.number("page_size", defaultListPage, 1, largestListPage)
	if err := cmp.Or(tokenErr, sizeErr); err != nil {
		return reply{}, err
	}
	if c.query.Get("query") != "" {
		return reply{}, problem.Field("query", "is not supported for schedules: filter by status and workflow_type")
	}
	status := strings.ToLower(c.query.Get("status"))
	if status != "" && !slices.Contains(scheduleStatuses, status) {
		return reply{}, problem.Field("status", "is %.60q: it must be one of %v", status, scheduleStatuses)
	}
	workflowType := c.query.Get("workflow_type")
	views, next := []object{}, any(nil)
	err := c.node.Schedules.Each(c.Context(), c.Namespace, afterID, func(s *schedule.Schedule) error {
		if len(views) == size {
			next = pageToken(afterID)
			return errPageFull
		}
		if (status == "" || status == scheduleStatus(s)) && (workflowType == "" || workflowType == s.Action.Type) {
			views, afterID = append(views, c.scheduleView(s)), s.ID
		}
		return nil
	})
	if errors.Is(err, errPageFull) {
		err = nil
	}
	return reply{http.StatusOK, object{"namespace": c.Namespace, "schedules": views, "next_page_token": next}}, err
}

func scheduleHistory(c *call) (reply, error) {
	s, err := c.readSchedule()
	after, afterErr := c.number("after_sequence", 0, 0, math.MaxInt)
	limit, limitErr := c.number("limit", 100, 1, largestHistoryPage)
	if err = cmp.Or(err, afterErr, limitErr); err != nil {
		return reply{}, err
	}
	events, err := c.node.Schedules.History(c.Context(), c.Namespace, s.ID, int64(after), limit)
	view := object{"namespace": c.Namespace, "schedule_id": s.ID, "events": scheduleEventViews(events), "has_more": false, "next_cursor": nil}
	if n := len(events); n > 0 && events[n-1].Seq < s.Events {
		view["has_more"], view["next_cursor"] = true, events[n-1].Seq
	}
	return reply{http.StatusOK, view}, err
}
