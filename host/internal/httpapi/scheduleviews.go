package httpapi

import (
	"cmp"
	"strconv"

	"github.com/reprise-engine/reprise/host/internal/schedule"
)

func seconds(ms int64) any {
	if ms == 0 {
		return nil
	}
	return float64(ms) / 1000
}

var scheduleStatuses = []string{"active", "paused", "exhausted"}

func scheduleStatus(s *schedule.Schedule) string {
	switch {
	case s.PausedAt != 0:
		return "paused"
	case s.IsExhausted():
		return "exhausted"
	default:
		return "active"
	}
}

const shownFireTimes = 5

func (c *call) scheduleView(s *schedule.Schedule) object {
	times := []any{}
	for _, at := range s.NextFireTimes(shownFireTimes) {
		times = append(times, timestamp(at))
	}
	spec := s.Spec
	spec.Timezone = cmp.Or(spec.Timezone, "UTC")
	buffered := make([]object, len(s.Buffer))
	for i, f := range s.Buffer {
		buffered[i] = object{"fire_time": timestamp(f.At), "workflow_id": f.WorkflowID}
	}
	next, last := timestamp(s.NextFireAt()), timestamp(s.LatestAt)
	view := object{
		"namespace": c.Namespace, "schedule_id": s.ID, "workflow_type": s.Action.Type,
		"status": scheduleStatus(s), "paused": s.PausedAt != 0, "spec": spec,
		"action": object{
			"workflow_type": s.Action.Type, "task_queue": optional(s.Action.Queue), "input": valueOf(s.Action.Arguments),
			"run_timeout_seconds": seconds(s.Action.RunTimeoutMS), "execution_timeout_seconds": seconds(s.Action.ExecutionTimeoutMS),
		},
		"overlap_policy": s.Overlap, "jitter_seconds": float64(s.JitterMS) / 1000, "catch_up_window_seconds": seconds(s.CatchUpMS),
		"memo": s.Labels.Memo, "search_attributes": s.Labels.SearchAttributes, "note": optional(s.Note), "max_runs": nil, "remaining_actions": nil,
		"fires_count": s.Fired, "failures_count": s.Failed, "latest_workflow_instance_id": optional(s.Latest),
		"next_fire_at": next, "next_fire": next, "next_fire_times": times, "last_fired_at": last, "last_fire": last,
		"created_at": timestamp(s.CreatedAt), "updated_at": timestamp(s.UpdatedAt), "paused_at": timestamp(s.PausedAt),
		"info": object{"buffered_actions": buffered, "skipped_trigger_count": s.Skipped, "last_skip_reason": optional(s.LastSkip), "last_error": optional(s.LastError)},
	}
	if s.MaxRuns > 0 {
		view["max_runs"], view["remaining_actions"] = s.MaxRuns, max(s.MaxRuns-s.Taken, 0)
	}
	return view
}

func scheduleEventViews(events []schedule.Event) []object {
	views := make([]object, len(events))
	for i, e := range events {
		if e.Details == nil {
			e.Details = object{}
		}
		views[i] = object{
			"id": strconv.FormatInt(e.Seq, 10), "sequence": e.Seq, "event_type": e.Type, "recorded_at": timestamp(e.At),
			"workflow_instance_id": optional(e.WorkflowID), "workflow_run_id": optional(e.RunID), "payload": e.Details,
		}
	}
	return views
}
