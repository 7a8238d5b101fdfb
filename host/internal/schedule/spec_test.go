package schedule

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
)

func TestTimesOfASpec(t *testing.T) {
	in := func(zone string, cron ...string) Spec { return Spec{Cron: cron, Timezone: zone} }
	for name, c := range map[string]struct {
		spec Spec
		// times are in UTC, and each is the next after the one before.
		times string
	}{
		"a skipped time fires at the jump":      {in("Europe/Berlin", "30 2 * * *"), "2026-03-28T01:30 2026-03-29T01:00 2026-03-30T00:30"},
		"a repeated time fires the first time":  {in("Europe/Berlin", "30 2 * * *"), "2026-10-24T00:30 2026-10-25T00:30 2026-10-26T01:30"},
		"and not when asked in the repeat":      {in("Europe/Berlin", "30 2 * * *"), "2026-10-25T01:10 2026-10-26T01:30"},
		"all times of a skipped hour fire once": {in("America/New_York", "*/30 * * * *"), "2026-03-08T06:30 2026-03-08T07:00 2026-03-08T07:30"},
		"a * goes on through a repeated hour":   {in("America/New_York", "*/30 * * * *"), "2026-11-01T05:00 2026-11-01T05:30 2026-11-01T06:00 2026-11-01T06:30 2026-11-01T07:00"},
		"and so does a word":                    {in("Europe/Berlin", "@Hourly"), "2026-10-25T00:00 2026-10-25T01:00 2026-10-25T02:00"},
		"the rarest day":                        {in("", "0 0 29 2 */7"), "2088-03-01T00:00 2128-02-29T00:00"},
		"a midnight that is skipped":            {in("America/Santiago", "@daily"), "2026-09-05T04:00 2026-09-06T04:00 2026-09-07T03:00"},
		"a jump of half an hour":                {in("Australia/Lord_Howe", "15 2 * * *"), "2026-10-02T15:45 2026-10-03T15:30 2026-10-04T15:15"},
		"a leap day":                            {in("", "0 0 29 2 *"), "2026-01-01T00:00 2028-02-29T00:00 2032-02-29T00:00"},
		"the end of a far leap year":            {in("Europe/Berlin", "0 12 * * *"), "2040-12-30T11:00 2040-12-31T11:00 2041-01-01T11:00 2041-01-02T11:00 2041-01-03T11:00"},
		"Sunday as 7":                           {in("", "0 9 * * 6-7"), "2026-01-01T00:00 2026-01-03T09:00 2026-01-04T09:00 2026-01-10T09:00"},
		"rules that meet fire once": {
			Spec{Cron: []string{"0 * * * *"}, Intervals: []Interval{{Every: "PT40M", Offset: "20m"}}},
			"2026-01-01T00:00 2026-01-01T00:20 2026-01-01T01:00 2026-01-01T01:40 2026-01-01T02:00",
		},
	} {
		calendar, err := c.spec.Calendar()
		if err != nil {
			t.Fatal(name, err)
		}
		const layout = "2006-01-02T15:04"
		times := strings.Fields(c.times)
		for i, want := range times[1:] {
			after, err := time.Parse(layout, times[i])
			if got := time.UnixMicro(calendar(after.UnixMicro())).UTC().Format(layout); got != want || err != nil {
				t.Errorf("%s: after %s comes %s, want %s (%v)", name, times[i], got, want, err)
			}
		}
	}
}

func TestBadSpecNamesItsFault(t *testing.T) {
	for cause, spec := range map[string]Spec{
		"from 1 to":     {},
		"Mars/Olympus":  {Cron: []string{"@daily"}, Timezone: "Mars/Olympus"},
		"Local":         {Cron: []string{"@daily"}, Timezone: "Local"},
		"61 * * * *":    {Cron: []string{"@daily", "61 * * * *"}},
		"is not minute": {Cron: []string{""}},
		"never comes":   {Cron: []string{"0 0 30 2 *"}},
		"own field":     {Cron: []string{"CRON_TZ=UTC 0 0 * * *"}},
		"whole seconds": {Intervals: []Interval{{Every: "0s"}}},
		"P1M":           {Intervals: []Interval{{Every: "P1M"}}},
		"100 years":     {Intervals: []Interval{{Every: "P9999W"}}},
	} {
		if err := spec.Check(); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%+v gives %v, want %q", spec, err, cause)
		}
	}
}
