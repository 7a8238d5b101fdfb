package schedule

import (
	"regexp"
	"strconv"
	"time"

	"github.com/reprise-engine/reprise/host/internal/problem"
)

const longestInterval = 100 * 365 * 24 * time.Hour

var isoDuration = regexp.MustCompile(`^P(?:(\d{1,4})W)?(?:(\d{1,5})D)?(?:T(?:(\d{1,6})H)?(?:(\d{1,8})M)?(?:(\d{1,9})S)?)?$`)

// parseDuration takes the form of ISO 8601, without months and years, whose lengths vary. It takes Go's too.
func parseDuration(field, text string) (time.Duration, error) {
	total, err := time.ParseDuration(text)
	if parts := isoDuration.FindStringSubmatch(text); parts != nil {
		total, err = 0, nil
		for i, unit := range []time.Duration{7 * 24 * time.Hour, 24 * time.Hour, time.Hour, time.Minute, time.Second} {
			count, _ := strconv.Atoi(parts[i+1]) // One that is left out is zero.
			total = min(total+time.Duration(min(count, int(longestInterval/unit)+1))*unit, longestInterval+1)
		}
	}
	if err != nil || total < 0 || total > longestInterval {
		return 0, problem.Field(field, "is %.60q: it must be a length of at most 100 years, such as PT30M, P1D or 90s", text)
	}
	return total, nil
}
