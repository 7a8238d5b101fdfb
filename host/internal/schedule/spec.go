// Package schedule holds the rules of schedules: when each is due, and what
// becomes of a time that comes while an earlier run is open. It does no I/O.
package schedule

import (
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/reprise-engine/reprise/host/internal/problem"
)

const maxRules = 32

// Spec says when a schedule fires: at each time that any of its rules gives.
type Spec struct {
	Cron      []string   `json:"cron_expressions,omitempty"`
	Intervals []Interval `json:"intervals,omitempty"`
	// Timezone is the one that Cron is read in, and UTC by default.
	Timezone string `json:"timezone,omitempty"`
}

// Interval fires at Offset after each multiple of Every since the Unix epoch.
type Interval struct {
	Every  string `json:"every"`
	Offset string `json:"offset,omitempty"`
}

// Calendar gives the first time of a Spec after another, or zero if there is none. Times are in microseconds.
type Calendar func(after int64) int64

// Calendar checks the spec.
func (s *Spec) Calendar() (Calendar, error) {
	zone, err := time.LoadLocation(s.Timezone)
	if err != nil || zone == time.Local {
		return nil, problem.Field("timezone", "is %.100q: it must be a name such as Europe/Berlin or UTC", s.Timezone)
	}
	if count := len(s.Cron) + len(s.Intervals); count == 0 || count > maxRules {
		return nil, problem.Field("spec", "has %d cron_expressions and intervals: it needs from 1 to %d", count, maxRules)
	}
	var rules []Calendar
	for i := 0; i < len(s.Cron)+len(s.Intervals) && err == nil; i++ {
		var rule Calendar
		if i < len(s.Cron) {
			rule, err = cronRule(s.Cron[i], zone)
		} else {
			rule, err = s.Intervals[i-len(s.Cron)].rule()
		}
		rules = append(rules, rule)
	}
	return func(after int64) (first int64) {
		for _, rule := range rules {
			if at := rule(after); at != 0 && (first == 0 || at < first) {
				first = at
			}
		}
		return first
	}, err
}

func (i Interval) rule() (Calendar, error) {
	every, err := parseDuration("every", i.Every)
	var offset time.Duration
	if err == nil && i.Offset != "" {
		offset, err = parseDuration("offset", i.Offset)
	}
	if err == nil && (every < time.Second || every%time.Second != 0 || offset%time.Second != 0) {
		err = problem.Field("every", "is %q: it and its offset must be whole seconds, and it at least one", i.Every)
	}
	return func(after int64) int64 {
		period := every.Microseconds()
		return after + period - ((after-offset.Microseconds())%period+period)%period
	}, err
}

var cronParser = cron.NewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor)

// cronRule finds times on the zone's wall clock, which the library is shown as
// UTC. Left to it, a time that daylight saving skips or repeats would fire never or twice.
func cronRule(expression string, zone *time.Location) (Calendar, error) {
	if strings.Contains(expression, "TZ=") || strings.Contains(expression, "@every") {
		return nil, problem.Field("cron_expressions", "has %.100q: give a time zone or an interval in its own field", expression)
	}
	parsed, err := cronParser.Parse("TZ=UTC " + withSundayAsZero(expression))
	if err != nil {
		return nil, problem.Field("cron_expressions", "has %.100q, which is not minute, hour, day, month and weekday: %.200v", expression, err)
	}
	rule := func(after int64) int64 {
		for wall := wallClock(time.UnixMicro(after).In(zone)); ; {
			if wall = parsed.Next(wall); wall.IsZero() {
				return 0
			}
			if at := firstMomentFrom(wall, zone).UnixMicro(); at > after {
				return at
			}
		}
	}
	if rule(0) == 0 {
		return nil, problem.Field("cron_expressions", "has %.100q, which is a day that never comes", expression)
	}
	return rule, nil
}

// withSundayAsZero rewrites a weekday of 7, which other crons take and the library does not.
func withSundayAsZero(expression string) string {
	fields := strings.Fields(expression)
	if len(fields) == 5 {
		fields[4] = strings.Trim(strings.NewReplacer(",7,", ",0,", "-7,", "-6,0,").Replace(","+fields[4]+","), ",")
	}
	return strings.Join(fields, " ")
}

func wallClock(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// firstMomentFrom is when the zone's clocks first show the wall time, or jump past it.
func firstMomentFrom(wall time.Time, zone *time.Location) time.Time {
	for period := wall.Add(-48 * time.Hour).In(zone); ; {
		_, offset := period.Zone()
		start, end := period.ZoneBounds()
		// Past a zone's listed changes, Go ends the period a day early in a leap year.
		if !end.IsZero() && !end.After(period) {
			end = period.Add(24 * time.Hour)
		}
		at := wall.Add(-time.Duration(offset) * time.Second)
		switch {
		case at.Before(start):
			return start
		case end.IsZero() || at.Before(end):
			return at
		}
		period = end.In(zone)
	}
}
