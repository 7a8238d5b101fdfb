package host_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/sdk/client"
)

// newSchedule runs a script every hour, and leaves the clock a minute past one.
func (n *node) newSchedule(id, script string, settings client.ScheduleSettings) (lastHour time.Time) {
	n.t.Helper()
	lastHour = n.clock.Now().Truncate(time.Hour).Add(time.Hour).UTC()
	n.clock.skip(lastHour.Add(time.Minute).Sub(n.clock.Now()))
	input, err := json.Marshal([]string{script})
	n.check(err)
	settings.Spec, settings.Action = &client.ScheduleSpec{Cron: []string{"@hourly"}}, &client.ScheduleAction{Type: "script", Input: input}
	_, err = n.CreateSchedule(n.ctx, id, settings)
	n.check(err)
	return lastHour
}

func (n *node) schedule() client.Schedule {
	n.t.Helper()
	s, err := n.Schedule(n.ctx, "s")
	n.check(err)
	return s
}

// passHours waits until the schedule "s" has dealt with them.
func (n *node) passHours(hours time.Duration) {
	n.t.Helper()
	n.clock.skip(hours * time.Hour)
	n.until("the schedule has caught up", func() bool {
		next := n.schedule().NextFireAt
		return next == nil || next.After(n.clock.Now())
	})
}

func (n *node) untilFires(fires int64) {
	n.t.Helper()
	n.hurry(func() {
		n.until(fmt.Sprint("it has fired ", fires), func() bool { return n.schedule().Fires >= fires })
	})
	n.equal("fires", n.schedule().Fires, fires)
}

// firings names the runs of the schedule "s" at some hours after a time.
func firings(from time.Time, hours ...time.Duration) string {
	var ids []string
	for _, hour := range hours {
		ids = append(ids, "s-"+from.Add(hour*time.Hour).Format(time.RFC3339))
	}
	return strings.Join(ids, " ")
}

func TestEachTimeFiresOnceHoweverManyHosts(t *testing.T) {
	s := newStage(t)
	s.startHost()
	s.startHost()
	from := s.newSchedule("s", s.expand("call tick"), client.ScheduleSettings{Overlap: "allow_all", MaxRuns: new(int64(8))})
	for range 3 {
		s.passHours(1)
	}
	s.passHours(9)
	s.untilFires(8)
	s.equal("runs", s.found(client.Filter{}), firings(from, 1, 2, 3, 4, 5, 6, 7, 8))
	s.equal("status", s.schedule().Status, "exhausted")
	history := s.answers(http.MethodGet, "/schedules/s/history?after_sequence=1", "", 200, nil)["events"].([]any)
	s.equal("events", len(history), 8)
}

func TestFiringOutlivesACrashAtAnyPoint(t *testing.T) {
	s := newStage(t)
	from := s.newSchedule("s", "", client.ScheduleSettings{Overlap: "allow_all"})
	var hours []time.Duration
	// A firing is three commits.
	for point := range 6 {
		cut := s.watched.cutAt(s.ctx, point)
		s.clock.skip(time.Hour)
		<-cut.Done()
		s.restart()
		hours = append(hours, time.Duration(point+1))
		s.untilFires(int64(len(hours)))
	}
	s.equal("runs", s.found(client.Filter{}), firings(from, hours...))
}

func TestOverlapPolicies(t *testing.T) {
	// Three times come while the first run would still be open. Then the runs are let finish.
	for policy, want := range map[string]string{
		"skip": "1:completed", "buffer_one": "1:completed 2:completed", "buffer_all": "1:completed 2:completed 3:completed",
		"allow_all":    "1:completed 2:completed 3:completed",
		"cancel_other": "1:cancelled 2:cancelled 3:completed", "terminate_other": "1:terminated 2:terminated 3:completed",
	} {
		t.Run(policy, func(t *testing.T) {
			s := newStage(t)
			from := s.newSchedule("s", "wait go", client.ScheduleSettings{Overlap: policy})
			startsAtOnce := policy != "skip" && !strings.HasPrefix(policy, "buffer")
			for hour := range int64(3) {
				if s.passHours(1); hour == 0 || startsAtOnce {
					s.untilFires(hour + 1)
				}
			}
			var got []string
			for i := range strings.Fields(want) {
				if !startsAtOnce {
					s.untilFires(int64(i + 1))
				}
				w := s.Workflow(firings(from, time.Duration(i+1)))
				if !s.describe(w).IsTerminal {
					s.signal(w, "go", "")
				}
				got = append(got, fmt.Sprint(i+1, ":", s.describe(w).Status))
			}
			s.equal("runs", strings.Join(got, " "), want)
			s.passHours(1)
			s.untilFires(int64(len(got) + 1))
			s.contains(s.found(client.Filter{Status: "running"}), firings(from, 4))
		})
	}
}

func TestCatchUpAfterDowntimeStopsAtItsWindow(t *testing.T) {
	s := newStage(t)
	from := s.newSchedule("s", "", client.ScheduleSettings{Overlap: "buffer_all", CatchUpSeconds: new(2.5 * 3600)})
	s.stop()
	s.clock.skip(1000 * time.Hour)
	s.restart()
	s.untilFires(3)
	s.equal("runs", s.found(client.Filter{}), firings(from, 998, 999, 1000))
	s.contains(string(s.schedule().Info), "missed_catch_up_window")
}

func TestPauseTriggerAndBackfill(t *testing.T) {
	s := newStage(t)
	from := s.newSchedule("s", "note ran", client.ScheduleSettings{SearchAttributes: json.RawMessage(`{"Origin":"s"}`)})
	s.passHours(1)
	s.untilFires(1)
	_, err := s.PauseSchedule(s.ctx, "s", "stocktaking")
	s.check(err)
	s.passHours(2)
	resumed, err := s.ResumeSchedule(s.ctx, "s", "")
	s.check(err)
	s.equal("the next time", resumed.NextFireAt.UTC(), from.Add(4*time.Hour))

	for _, want := range []string{"skipped triggered triggered", "skipped skipped skipped"} {
		fired, err := s.BackfillSchedule(s.ctx, "s", from.Add(time.Hour), time.Time{}, "allow_all")
		s.check(err)
		var outcomes []string
		for _, f := range fired {
			outcomes = append(outcomes, f.Outcome)
		}
		s.equal("outcomes", strings.Join(outcomes, " "), want)
	}
	s.equal("runs", s.found(client.Filter{Query: `Origin = "s"`}), firings(from, 1, 2, 3))
	_, err = s.BackfillSchedule(s.ctx, "s", from.Add(-2000*time.Hour), time.Time{}, "")
	s.refused(err, "validation_failed", "1000")

	first := s.answers(http.MethodPost, "/schedules/s/trigger", `{"request_id":"r"}`, 200, object{"outcome": "triggered"})
	s.answers(http.MethodPost, "/schedules/s/trigger", `{"request_id":"r"}`, 200, object{"outcome": "triggered", "run_id": first["run_id"]})
	s.equal("result", s.result(s.Workflow(first["workflow_id"].(string))), "ran")
	s.untilFires(4)

	s.check(s.DeleteSchedule(s.ctx, "s"))
	s.equal("its events", len(s.records("schedule_event")), 0)
	_, err = s.TriggerSchedule(s.ctx, "s", "")
	s.refused(err, "schedule_not_found")
}

func TestScheduleThatCannotStartItsRunSaysWhyAndGoesOn(t *testing.T) {
	n := newCluster(t).startHost()
	from := n.newSchedule("s", "", client.ScheduleSettings{})
	n.passHours(1)
	n.until("it has failed", func() bool { return n.schedule().Failures == 1 })
	n.contains(string(n.schedule().Info), "script")
	n.deploy(guestModule, client.DeployOptions{})
	n.passHours(1)
	n.untilFires(1)
	n.equal("runs", n.found(client.Filter{}), firings(from, 2))
}

func TestWhilePausedOnlyANewTriggerStartsARun(t *testing.T) {
	s := newStage(t)
	from := s.newSchedule("s", "wait go", client.ScheduleSettings{Overlap: "buffer_all"})
	s.passHours(3)
	s.untilFires(1)
	_, err := s.BackfillSchedule(s.ctx, "s", from, from.Add(time.Minute), "")
	s.check(err)
	_, err = s.PauseSchedule(s.ctx, "s", "")
	s.check(err)
	s.signal(s.Workflow(firings(from, 1)), "go", "")
	fired, err := s.TriggerSchedule(s.ctx, "s", "")
	s.check(err)
	s.equal("runs while paused", s.found(client.Filter{Status: "running"}), fired.WorkflowID)
	s.signal(s.Workflow(fired.WorkflowID), "go", "")

	_, err = s.ResumeSchedule(s.ctx, "s", "")
	s.check(err)
	s.clock.skip(time.Minute)
	s.untilFires(3)
	s.equal("runs once resumed", s.found(client.Filter{Status: "running"}), firings(from, 0))
}

func TestNewScheduleShowsItsNextTimes(t *testing.T) {
	n := newCluster(t).startHost()
	year := n.clock.Now().Year() + 2
	n.clock.skip(time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC).Sub(n.clock.Now()))
	s, err := n.CreateSchedule(n.ctx, "s", client.ScheduleSettings{
		Spec:   &client.ScheduleSpec{Cron: []string{"30 9 L dec-jan *"}, Timezone: "Asia/Tokyo"},
		Action: &client.ScheduleAction{Type: "script"}, MaxRuns: new(int64(3)),
	})
	n.check(err)
	at := func(year int, month time.Month) time.Time { return time.Date(year, month, 31, 0, 30, 0, 0, time.UTC) }
	n.equal("the times", s.NextFireTimes, []time.Time{at(year, 1), at(year, 12), at(year+1, 1)})
}

func TestScheduleRefusesWhatItWouldDrop(t *testing.T) {
	s := newStage(t)
	s.newSchedule("s", "", client.ScheduleSettings{})
	for body, cause := range map[string]string{
		`{"spec":{"cron_expressions":["@daily"],"time_zone":"Asia/Tokyo"}}`: "time_zone",
		`{"spec":{"cron_expressions":["*/90 * * * *"]}}`:                    "a step is from 1 to 60",
		`{"action":{"workflow_type":"script","business_key":"k"}}`:          "business_key",
		`{"overlap":"allow_all"}`:                                           "overlap",
		`{"max_runs":"3"}`:                                                  "max_runs cannot be a JSON string",
		`{"paused":true}`:                                                   "pause the schedule",
		`{"schedule_id":"other"}`:                                           "cannot be changed",
	} {
		s.contains(s.answers(http.MethodPut, "/schedules/s", body, 422, nil)["message"].(string), cause)
	}
}

func TestOnlyTheLatestTimeWaitsForARunThatIsSlowToCancel(t *testing.T) {
	s := newStage(t)
	from := s.newSchedule("s", "guard { wait go; wait never }", client.ScheduleSettings{Overlap: "cancel_other"})
	s.passHours(1)
	s.untilFires(1)
	s.passHours(3)
	s.signal(s.Workflow(firings(from, 1)), "go", "")
	s.untilFires(2)
	s.equal("runs", s.found(client.Filter{}), firings(from, 1, 4))
}
