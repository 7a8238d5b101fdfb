package schedule

import (
	"time"

	"github.com/reprise-engine/reprise/host/duration"
	"github.com/reprise-engine/reprise/host/internal/problem"
)

const longestInterval = 100 * 365 * 24 * time.Hour

func parseDuration(field, text string) (time.Duration, error) {
	length, err := duration.Parse(text)
	if err != nil || length > longestInterval {
		return 0, problem.Field(field,
			"is %.60q: it must be a length of at most 100 years, such as 90s, 2d or PT30M", text)
	}
	return length, nil
}
