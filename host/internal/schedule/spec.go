// Package schedule stores schedules and fires them. Its rules say when each is due, and
// what becomes of a time that comes while an earlier run is open.
package schedule

import (
	"errors"
	"time"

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

// Check refuses what Calendar does, and also a cron expression of which all or a part would have no effect.
// It is for a spec that is being given: one that is stored has to open whatever it says.
func (s *Spec) Check() error {
	if _, err := s.Calendar(); err != nil {
		return err
	}
	for _, expression := range s.Cron {
		c, _ := parseCron(expression) // Calendar has parsed it.
		if c.next(time.Unix(0, 0).UTC()).IsZero() {
			c.flaw = errors.New("which is a day that never comes")
		}
		if c.flaw != nil {
			return cronProblem(expression, c.flaw)
		}
	}
	return nil
}

// Calendar reads the spec.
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

func cronProblem(expression string, err error) error {
	return problem.Field("cron_expressions", "has %.100q, %v", expression, err)
}

// cronRule finds times on the zone's wall clock.
func cronRule(expression string, zone *time.Location) (Calendar, error) {
	c, err := parseCron(expression)
	if err != nil {
		return nil, cronProblem(expression, err)
	}
	return func(micros int64) int64 {
		after := time.UnixMicro(micros).In(zone)
		at := firstShowing(c, after)
		if at.IsZero() {
			return 0
		}
		if c.periodic {
			if again := showingOnceChanged(c, after); !again.IsZero() && again.Before(at) {
				at = again
			}
		}
		return at.UnixMicro()
	}, nil
}

// firstShowing is when the clocks next show one of the times that they have not shown before, or jump past it.
func firstShowing(c *cron, after time.Time) time.Time {
	for wall := c.next(wallClock(after)); !wall.IsZero(); wall = c.next(wall) {
		if at := firstMomentFrom(wall, after.Location()); at.After(after) {
			return at
		}
	}
	return time.Time{}
}

// showingOnceChanged is when the clocks next show one of the times at tomorrow's offset, if that is within a day.
// Where they go back, it finds those that they show for the second time.
func showingOnceChanged(c *cron, after time.Time) time.Time {
	tomorrow := after.Add(24 * time.Hour)
	_, seconds := tomorrow.Zone()
	offset := time.Duration(seconds) * time.Second
	for wall := c.next(after.UTC().Add(offset)); !wall.IsZero(); wall = c.next(wall) {
		at := wall.Add(-offset).In(after.Location())
		if at.After(tomorrow) {
			break
		}
		if wallClock(at).Equal(wall) {
			return at
		}
	}
	return time.Time{}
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
