package schedule

import (
	"strings"
	"testing"
	"time"
)

func TestDaysOfACronExpression(t *testing.T) {
	// These are the first after Thursday, 1 January 2026.
	for days, want := range map[string]string{
		"* * SAT-SUN":       "01-03 01-04 01-10",
		"* * fri-Mon":       "01-02 01-03 01-04 01-05 01-09",
		"* * 7":             "01-04 01-11",
		"* * 1-7/2":         "01-02 01-04 01-05 01-07",
		"* * 1/2":           "01-02 01-05 01-07",
		"? * Monday":        "01-05 01-12",
		"L * *":             "01-31 02-28 03-31",
		"15,l nov-Feb *":    "01-15 01-31 02-15 02-28 11-15",
		"* * 5L":            "01-30 02-27 03-27",
		"* * 7L,SATL":       "01-25 01-31 02-22 02-28",
		"*/2 * 1":           "01-05 01-19 02-09",
		"1-31/2 * 1":        "01-03 01-05 01-07 01-09 01-11 01-12",
		"13 * FRI":          "01-02 01-09 01-13 01-16",
		"13 * */5":          "02-13 03-13 09-13",
		"+2,,3 * *-5":       "01-02 01-03 02-02",
		"*/40 FEBRUARY/6 *": "02-01 08-01",
	} {
		calendar, err := (&Spec{Cron: []string{"0 0 " + days}}).Calendar()
		if err != nil {
			t.Errorf("%s: %v", days, err)
			continue
		}
		var got []string
		at := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC).UnixMicro()
		for range strings.Fields(want) {
			at = calendar(at)
			got = append(got, time.UnixMicro(at).UTC().Format("01-02"))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s fires on %v, want %s", days, got, want)
		}
	}
}

func TestBadCronIsRefusedInPlainWords(t *testing.T) {
	for expression, cause := range map[string]string{
		"L * * * *":     `minute cannot be "L": it must be from 0 to 59`,
		"0 9-24 * * *":  `hour cannot be "9-24"`,
		"0 0 15W * *":   `day cannot be "15W"`,
		"0 0 * 0 *":     `month cannot be "0"`,
		"0 0 * * L":     `weekday cannot be "L"`,
		"0 0 * * MON#2": `weekday cannot be "MON#2"`,
		"0 0 * * *-5":   `weekday cannot be "*-5"`,
		"*/90 * * * *":  "a step is from 1 to 60",
		"0 */x * * *":   "a step is from 1 to 24",
		"0 0 0 * * *":   "is not minute",
		"@reboot":       "@hourly",
		"0 0 30 2 */2":  "never comes",
	} {
		if err := (&Spec{Cron: []string{expression}}).Check(); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s gives %v, want %q", expression, err, cause)
		}
	}
}
