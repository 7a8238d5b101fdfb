package httpapi

import (
	"cmp"
	"time"

	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/host/internal/schedule"
	"github.com/reprise-engine/reprise/sdk/api"
)

func fire(
	c *call, body *api.FireRequest, choose func(*schedule.Schedule) ([]schedule.Firing, error),
) ([]schedule.Fired, error) {
	if err := cmp.Or(checkScheduleID(c), checkOverlap(schedule.Overlap(body.Overlap))); err != nil {
		return nil, err
	}
	return c.Node.Schedules.Fire(c.Context(), c.Namespace, c.Name, choose)
}

func firedView(f schedule.Fired) api.FiringResult {
	view := api.FiringResult{Firing: api.Firing{
		Time: httpcall.Time(f.At), WorkflowID: f.WorkflowID, RunID: f.RunID,
		Outcome: "triggered", Reason: f.Reason, Message: f.Message,
	}}
	switch {
	case f.Message != "":
		view.Outcome = "trigger_failed"
	case f.Reason != "":
		view.Outcome = "skipped"
	case f.RunID == "":
		view.Outcome, view.BufferDepth = "buffered", &f.Buffered
	}
	return view
}

func triggerSchedule(c *call, body *api.FireRequest) (*api.TriggerReply, error) {
	fired, err := fire(c, body, func(s *schedule.Schedule) ([]schedule.Firing, error) {
		requestID := cmp.Or(body.RequestID, rows.NewID().String())
		// The request names the run, so that a repeat of it starts no other.
		id := s.ID + "-manual-" + rows.Digest(requestID)[:16]
		return []schedule.Firing{{
			At: c.Now(), WorkflowID: id, Overlap: cmp.Or(schedule.Overlap(body.Overlap), s.Overlap),
		}}, nil
	})
	if err != nil {
		return nil, err
	}
	if fired[0].Reason == schedule.SkipRepeat {
		fired[0].Reason = ""
	}
	return &api.TriggerReply{ScheduleRef: scheduleRef(c), FiringResult: firedView(fired[0])}, nil
}

func backfillSchedule(c *call, body *api.FireRequest) (*api.BackfillReply, error) {
	fired, err := fire(c, body, func(s *schedule.Schedule) (firings []schedule.Firing, _ error) {
		start, startErr := parseTime("start_time", body.Start)
		end, endErr := c.Now(), error(nil)
		if body.End != "" {
			end, endErr = parseTime("end_time", body.End)
		}
		calendar, err := s.Spec.Calendar()
		if err = cmp.Or(startErr, endErr, err); err != nil {
			return nil, err
		}
		if end <= start || end > c.Now() {
			return nil, problem.Field("end_time", "must be after start_time, and not in the future")
		}
		overlap := cmp.Or(schedule.Overlap(body.Overlap), schedule.BufferAll)
		if body.Overlap == "" && s.Overlap == schedule.AllowAll {
			overlap = s.Overlap
		}
		for at := calendar(start - 1); at != 0 && at < end; at = calendar(at) {
			firings = append(firings, s.FiringAt(at, overlap))
			if len(firings) > schedule.MaxBuffered {
				return nil, problem.Field("end_time",
					"takes in over %d times, which is the limit: backfill a part at a time", schedule.MaxBuffered)
			}
		}
		return firings, nil
	})
	results := each(fired, firedView)
	return &api.BackfillReply{
		ScheduleRef: scheduleRef(c), Outcome: "accepted", Attempted: len(fired), Results: results,
	}, err
}

func parseTime(field, text string) (int64, error) {
	at, err := time.Parse(time.RFC3339Nano, text)
	if err != nil || at.Unix() <= 0 {
		return 0, problem.Field(field, "is %.60q: it must be a time after 1970, such as 2030-01-02T03:04:05Z", text)
	}
	return at.UnixMicro(), nil
}
