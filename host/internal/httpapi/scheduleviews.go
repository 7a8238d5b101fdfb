package httpapi

import (
	"cmp"
	"strconv"

	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/schedule"
	"github.com/reprise-engine/reprise/sdk/api"
)

func seconds(ms int64) float64 { return float64(ms) / 1000 }

func scheduleRef(c *call) api.ScheduleRef { return api.ScheduleRef{Namespace: c.Namespace, ID: c.Name} }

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

func scheduleView(c *call, s *schedule.Schedule) *api.ScheduleDescription {
	settings := api.ScheduleSettings{
		Spec: &api.ScheduleSpec{
			Cron: s.Spec.Cron, Timezone: cmp.Or(s.Spec.Timezone, "UTC"),
			Intervals: each(s.Spec.Intervals, func(i schedule.Interval) api.Interval { return api.Interval(i) }),
		},
		Action: &api.ScheduleAction{
			Type: s.Action.Type, Queue: s.Action.Queue, Input: httpcall.ValueOf(s.Action.Arguments),
			RunTimeoutSeconds:       seconds(s.Action.RunTimeoutMS),
			ExecutionTimeoutSeconds: seconds(s.Action.ExecutionTimeoutMS),
		},
		Overlap: string(s.Overlap), JitterSeconds: new(seconds(s.JitterMS)), CatchUpSeconds: new(seconds(s.CatchUpMS)),
		MaxRuns: &s.MaxRuns, Note: &s.Note, Paused: s.PausedAt != 0,
		Memo: s.Labels.Memo, SearchAttributes: s.Labels.SearchAttributes,
	}
	next, last := httpcall.Time(s.NextFireAt()), httpcall.Time(s.LatestAt)
	view := &api.ScheduleDescription{
		Schedule: api.Schedule{
			ID: s.ID, ScheduleSettings: settings, Status: scheduleStatus(s), NextFireAt: &next, LastFiredAt: &last,
			LatestWorkflowID: s.Latest, Fires: s.Fired, Failures: s.Failed,
			NextFireTimes: each(s.NextFireTimes(shownFireTimes), httpcall.Time),
		},
		Namespace: c.Namespace, Type: s.Action.Type, NextFire: next, LastFire: last,
		CreatedAt: httpcall.Time(s.CreatedAt), UpdatedAt: httpcall.Time(s.UpdatedAt),
		PausedAt: httpcall.Time(s.PausedAt),
		Info:     api.ScheduleInfo{Skipped: s.Skipped, LastSkip: s.LastSkip, LastError: s.LastError},
	}
	for _, f := range s.Buffer {
		view.Info.Buffered = append(view.Info.Buffered, api.BufferedFiring{
			Time: httpcall.Time(f.At), WorkflowID: f.WorkflowID,
		})
	}
	if s.MaxRuns > 0 {
		view.Remaining = new(max(s.MaxRuns-s.Taken, 0))
	}
	return view
}

func scheduleEventView(e schedule.Event) api.ScheduleEvent {
	if e.Details == nil {
		e.Details = object{}
	}
	return api.ScheduleEvent{
		ID: strconv.FormatInt(e.Seq, 10), Sequence: e.Seq, Type: e.Type, Time: httpcall.Time(e.At),
		WorkflowID: e.WorkflowID, RunID: e.RunID, Payload: e.Details,
	}
}
