package schedule

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// cron is a set of times on a wall clock. Each field has a bit for each value that it takes in.
type cron struct {
	minutes, hours, days, months, weekdays uint64
	// eitherDay means that a day fires if it is among days or among weekdays. Otherwise it must be among both.
	eitherDay bool
	// periodic means that the minute or the hour begins with *, so that it names no one time of day.
	periodic bool
	// flaw is set if a part of the expression has no effect.
	flaw error
}

const (
	// lastDay is the bit of L among days.
	lastDay = 0
	// lastWeekday is added to a weekday for the bit of its last in a month, as in 5L.
	lastWeekday = 7
)

type cronField struct {
	name        string
	least, most int
	// words stand for the values from least on.
	words []string
}

var (
	minuteField = &cronField{name: "minute", most: 59}
	hourField   = &cronField{name: "hour", most: 23}
	dayField    = &cronField{name: "day", least: 1, most: 31}
	monthField  = &cronField{name: "month", least: 1, most: 12, words: strings.Fields(
		"JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER")}
	weekdayField = &cronField{name: "weekday", most: 6, words: strings.Fields(
		"SUNDAY MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY")}

	cronWords = map[string]string{
		"@yearly": "0 0 1 1 *", "@annually": "0 0 1 1 *", "@monthly": "0 0 1 * *", "@weekly": "0 0 * * 0",
		"@daily": "0 0 * * *", "@midnight": "0 0 * * *", "@hourly": "0 * * * *",
	}
)

// parseCron's errors follow the expression in a sentence.
func parseCron(expression string) (*cron, error) {
	if strings.Contains(expression, "TZ=") || strings.Contains(expression, "@every") {
		return nil, errors.New("but a time zone or an interval goes in its own field")
	}
	if meaning := cronWords[strings.ToLower(strings.TrimSpace(expression))]; meaning != "" {
		expression = meaning
	}
	texts := strings.Fields(strings.ReplaceAll(strings.ToUpper(expression), "?", "*"))
	if len(texts) != 5 {
		return nil, errors.New("which is not minute, hour, day, month and weekday, " +
			"nor one of @hourly, @daily, @weekly, @monthly and @yearly")
	}
	c := &cron{
		eitherDay: texts[2][0] != '*' && texts[4][0] != '*',
		periodic:  texts[0][0] == '*' || texts[1][0] == '*',
	}
	sets := []*uint64{&c.minutes, &c.hours, &c.days, &c.months, &c.weekdays}
	for i, field := range []*cronField{minuteField, hourField, dayField, monthField, weekdayField} {
		for _, item := range strings.FieldsFunc(texts[i], func(r rune) bool { return r == ',' }) {
			bits, err := c.parseItem(field, item)
			if err != nil {
				return nil, err
			}
			*sets[i] |= bits
		}
	}
	return c, nil
}

func (c *cron) parseItem(f *cronField, item string) (bits uint64, _ error) {
	if f == dayField && item == "L" {
		return 1 << lastDay, nil
	}
	if weekday, isLast := strings.CutSuffix(item, "L"); isLast && f == weekdayField {
		if n, valid := f.value(weekday); valid {
			return 1 << (lastWeekday + n%7), nil
		}
	}
	span, stepText, hasStep := strings.Cut(item, "/")
	firstText, lastText, isRange := strings.Cut(span, "-")
	first, firstValid := f.value(firstText)
	last, lastValid := f.value(lastText)
	switch {
	case firstText == "*":
		first, last = f.least, f.most
		if isRange {
			c.flaw = f.misread(item)
		}
	case !firstValid || (isRange && !lastValid):
		return 0, f.misread(item)
	case !isRange && hasStep:
		last = f.most
	case !isRange:
		last = first
	}
	size, step := f.most-f.least+1, 1
	if hasStep {
		step, _ = strconv.Atoi(stepText) // What is no number is zero.
	}
	if step < 1 || step > size {
		c.flaw = fmt.Errorf("whose %s has the step %.20q: a step is from 1 to %d; for more, use an interval",
			f.name, stepText, size)
	}
	if step < 1 {
		return 0, c.flaw
	}
	if last < first { // It goes round, as in SAT-SUN.
		last += size
	}
	for n := first; n <= last; n += min(step, size+1) {
		bits |= 1 << (f.least + (n-f.least)%size)
	}
	return bits, nil
}

// value reads a number, a name, or a name's first three letters. A weekday may be 7, for Sunday.
func (f *cronField) value(text string) (n int, valid bool) {
	if i := slices.IndexFunc(f.words, func(word string) bool { return text == word || text == word[:3] }); i >= 0 {
		return f.least + i, true
	}
	n, err := strconv.Atoi(text)
	return n, err == nil && n >= f.least && (n <= f.most || (f == weekdayField && n == 7))
}

func (f *cronField) misread(item string) error {
	values := fmt.Sprintf("from %d to %d", f.least, f.most)
	switch f {
	case dayField:
		values += ", or L for the last"
	case monthField:
		values += ", or JAN to DEC"
	case weekdayField:
		values = "from 0 to 7, SUN to SAT, or such as FRIL for a month's last Friday"
	}
	return fmt.Errorf("whose %s cannot be %.20q: it must be %s", f.name, item, values)
}

func has(bits uint64, n int) bool { return bits>>n&1 == 1 }

func (c *cron) firesOn(t time.Time) bool {
	left := time.Date(t.Year(), t.Month()+1, 0, 0, 0, 0, 0, time.UTC).Day() - t.Day()
	day := has(c.days, t.Day()) || (left == 0 && has(c.days, lastDay))
	weekday := has(c.weekdays, int(t.Weekday())) || (left < 7 && has(c.weekdays, lastWeekday+int(t.Weekday())))
	return (day && weekday) || (c.eitherDay && (day || weekday))
}

// next returns the first of its times after one, both with the wall clock shown as UTC. It is zero if there is none.
func (c *cron) next(wall time.Time) time.Time {
	// The rarest day, 29 February on one weekday, can be 40 years in coming.
	end := wall.AddDate(41, 0, 0)
	for t := wall.Truncate(time.Minute).Add(time.Minute); t.Before(end); {
		switch {
		case !has(c.months, int(t.Month())):
			t = time.Date(t.Year(), t.Month()+1, 1, 0, 0, 0, 0, time.UTC)
		case !c.firesOn(t) || c.hours == 0 || c.minutes == 0:
			t = t.Truncate(24 * time.Hour).Add(24 * time.Hour)
		case !has(c.hours, t.Hour()):
			t = t.Truncate(time.Hour).Add(time.Hour)
		case !has(c.minutes, t.Minute()):
			t = t.Add(time.Minute)
		default:
			return t
		}
	}
	return time.Time{}
}
