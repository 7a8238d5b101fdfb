package duration_test

import (
	"testing"
	"time"

	"github.com/reprise-engine/reprise/host/duration"
)

func TestParse(t *testing.T) {
	const day = 24 * time.Hour
	for text, want := range map[string]time.Duration{
		"0": 0, "0s": 0, "250ms": 250 * time.Millisecond, "1h30m": 90 * time.Minute, "+.5h": 30 * time.Minute,
		"2d": 2 * day, "1.5d": 36 * time.Hour, "1d12h": 36 * time.Hour, "1h1d": 25 * time.Hour, "2w": 14 * day,
		"PT30M": 30 * time.Minute, "P1W2DT3H4S": 9*day + 3*time.Hour + 4*time.Second,
	} {
		if got, err := duration.Parse(text); got != want || err != nil {
			t.Errorf("%q: got %s, %v; want %s", text, got, err, want)
		}
	}
	for _, text := range []string{
		"", "90", "d", "1h30", "-1h", "1h-5m", "1 d", "2days", "1M", "1y", "P", "P1M", "P1Y",
		"200000d", "100000d100000d",
	} {
		if got, err := duration.Parse(text); err == nil {
			t.Errorf("%q was read as %s", text, got)
		}
	}
}
