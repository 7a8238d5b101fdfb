// Package duration reads lengths of time, for the command line and the API alike.
package duration

import (
	"errors"
	"math"
	"regexp"
	"strings"
	"time"
)

var (
	term = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)([^\d.]+)`)
	// iso has no months or years, whose lengths vary.
	iso = regexp.MustCompile(`^P(\d+W)?(\d+D)?(?:T(\d+H)?(\d+M)?(\d+S)?)?$`)

	hoursIn = map[string]time.Duration{"d": 24, "w": 7 * 24}

	errNoLength = errors.New("it must be a length of time, such as 90s, 1h30m, 2d or 1w")
)

// Parse reads what time.ParseDuration does, with the further units d (24 hours) and w, or
// the form of ISO 8601, as in P1DT12H. No length is negative.
func Parse(text string) (time.Duration, error) {
	if parts := iso.FindStringSubmatch(text); parts != nil {
		text = strings.ToLower(strings.Join(parts[1:], ""))
	}
	switch text = strings.TrimPrefix(text, "+"); {
	case text == "0":
		return 0, nil
	case text == "":
		return 0, errNoLength
	case text[0] == '-':
		return 0, errors.New("a length of time cannot be negative")
	}
	var total time.Duration
	for text != "" {
		parts := term.FindStringSubmatch(text)
		if parts == nil {
			return 0, errNoLength
		}
		number, unit, factor := parts[1], parts[2], time.Duration(1)
		if hours, ok := hoursIn[unit]; ok {
			unit, factor = "h", hours
		}
		length, err := time.ParseDuration(number + unit)
		if err != nil {
			return 0, errNoLength
		}
		if length > (math.MaxInt64-total)/factor {
			return 0, errors.New("a length of time can be at most 292 years")
		}
		total += length * factor
		text = text[len(parts[0]):]
	}
	return total, nil
}
