package httpapi

import (
	"cmp"
	"time"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/host/internal/schedule"
)

type firingBody struct {
	RequestID string           `json:"request_id"`
	Overlap   schedule.Overlap `json:"overlap_policy"`
	Start     string           `json:"start_time"`
	End       string           `json:"end_time"`
}

func (c *call) fire(choose func(*firingBody, *schedule.Schedule) ([]schedule.Firing, error)) ([]schedule.Fired, error) {
	var body firingBody
	if err := cmp.Or(c.checkScheduleID(), c.readJSON(&body), checkOverlap(body.Overlap)); err != nil {
		return nil, err
	}
	body.RequestID = cmp.Or(body.RequestID, rows.NewID().String())
	return c.node.Schedules.Fire(c.Context(), c.Namespace, c.name, func(s *schedule.Schedule) ([]schedule.Firing, error) { return choose(&body, s) })
}

func firedView(f *schedule.Fired) object {
	view := object{"fire_time": timestamp(f.At), "workflow_id": f.WorkflowID, "run_id": optional(f.RunID), "reason": optional(f.Reason), "outcome": "triggered"}
	switch {
	case f.Message != "":
		view["outcome"], view["message"] = "trigger_failed", f.Message
	case f.Reason != "":
		view["outcome"] = "skipped"
	case f.RunID == "":
		view["outcome"], view["buffer_depth"] = "buffered", f.Buffered
	}
	return view
}

func triggerSchedule(c *call) (reply, error) {
	fired, err := c.fire(func(body *firingBody, s *schedule.Schedule) ([]schedule.Firing, error) {
		// The request names the run, so that a repeat of it starts no other.
		id := s.ID + "-manual-" + rows.Digest(body.RequestID)[:16]
		return []schedule.Firing{{At: c.now(), WorkflowID: id, Overlap: cmp.Or(body.Overlap, s.Overlap)}}, nil
	})
	if err != nil {
		return reply{}, err
	}
	if fired[0].Reason == schedule.SkipRepeat {
		fired[0].Reason = ""
	}
	view := firedView(&fired[0])
	view["namespace"], view["schedule_id"] = c.Namespace, c.name
	return ok(view)
}

func backfillSchedule(c *call) (reply, error) {
	fired, err := c.fire(func(body *firingBody, s *schedule.Schedule) (firings []schedule.Firing, _ error) {
		start, startErr := parseTime("start_time", body.Start)
		end, endErr := c.now(), error(nil)
		if body.End != "" {
			end, endErr = parseTime("end_time", body.End)
		}
		calendar, err := s.Spec.Calendar()
		if err = cmp.Or(startErr, endErr, err); err != nil {
			return nil, err
		}
		if end <= start || end > c.now() {
			return nil, problem.Field("end_time", "must be after start_time, and not in the future")
		}
		overlap := cmp.Or(body.Overlap, schedule.BufferAll)
		if body.Overlap == "" && s.Overlap == schedule.AllowAll {
			overlap = s.Overlap
		}
		for at := calendar(start - 1); at != 0 && at < end; at = calendar(at) {
			if firings = append(firings, s.FiringAt(at, overlap)); len(firings) > schedule.MaxBuffered {
				return nil, problem.Field("end_time", "takes in over %d times, which is the limit: backfill a part at a time", schedule.MaxBuffered)
			}
		}
		return firings, nil
	})
	if err != nil {
		return reply{}, err
	}
	results := make([]object, len(fired))
	for i := range fired {
		results[i] = firedView(&fired[i])
	}
	return ok(object{"namespace": c.Namespace, "schedule_id": c.name, "outcome": "accepted", "fires_attempted": len(results), "results": results})
}

func parseTime(field, text string) (int64, error) {
	at, err := time.Parse(time.RFC3339Nano, text)
	if err != nil || at.Unix() <= 0 {
		return 0, problem.Field(field, "is %.60q: it must be a time after 1970, such as 2030-01-02T03:04:05Z", text)
	}
	return at.UnixMicro(), nil
}
