package search

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/storage"
	"github.com/reprise-engine/reprise/plugins/store"
)

// Filter chooses runs. The store applies Query by its indexes, and Keeps has the last word on each row.
type Filter struct {
	Query store.RunQuery
	// Empty means that the conditions contradict each other.
	Empty bool
	tests []func(*machine.Summary) bool
	// bounded has an entry for each type and name of attribute that has been compared by order.
	bounded map[string]bounds
}

// bounds are a range's place in Query.Attributes, and its exact test: a store's ranges include both ends.
type bounds struct {
	place int
	meets func(key string) bool
}

// Keeps reports whether a run that the store has found meets all the conditions.
func (f *Filter) Keeps(run *machine.Summary) bool {
	return !slices.ContainsFunc(f.tests, func(test func(*machine.Summary) bool) bool { return !test(run) })
}

// SystemAttributes are the names that every run has, with their types.
var SystemAttributes = map[string]string{
	"WorkflowType": "keyword", "WorkflowId": "keyword", "RunId": "keyword", "Status": "keyword", "ExecutionStatus": "keyword",
	"Module": "keyword", "TaskQueue": "keyword", "BusinessKey": "keyword", "StartTime": "datetime", "CloseTime": "datetime",
}

// Add narrows the filter by an expression. Text with no operator is looked for in IDs and business keys.
func (f *Filter) Add(query string) error {
	if query = strings.TrimSpace(query); query == "" {
		return nil
	}
	if !operator.MatchString(query) {
		f.tests = append(f.tests, func(run *machine.Summary) bool {
			return strings.Contains(run.WorkflowID, query) || strings.Contains(run.BusinessKey, query)
		})
		return nil
	}
	conditions, err := parse(query)
	for i := 0; i < len(conditions) && err == nil; i++ {
		err = f.add("query", conditions[i])
	}
	return err
}

// Where narrows the filter by one comparison with text, unless that is empty. field names it in a refusal.
func (f *Filter) Where(field, name, operator, text string) error {
	if text == "" {
		return nil
	}
	return f.add(field, condition{name, operator, []any{text}})
}

func (f *Filter) add(field string, c condition) error {
	switch q := &f.Query; c.name {
	case "Status", "ExecutionStatus":
		return f.addStatus(field, c)
	case "StartTime", "CloseTime":
		return f.addTime(field, c)
	case "WorkflowType":
		f.addText(c, &q.Type, func(run *machine.Summary) string { return run.Type })
	case "WorkflowId":
		f.addText(c, &q.WorkflowID, func(run *machine.Summary) string { return run.WorkflowID })
	case "RunId":
		f.addText(c, &q.ID, func(run *machine.Summary) string { return run.RunID })
	case "Module":
		f.addText(c, &q.Module, func(run *machine.Summary) string { return run.Module })
	case "TaskQueue":
		f.addText(c, new(string), func(run *machine.Summary) string { return run.Queue })
	case "BusinessKey":
		c.name = businessKeyName
		f.addAttribute(c, func(value any) string { return keyOfText(fmt.Sprint(value)) })
	default:
		f.addAttribute(c, keyOf)
	}
	return nil
}

// holds compares keys, which are comparable only if they are of one type.
func holds(key, operator string, wanted []string) bool {
	order := strings.Compare(key, wanted[0])
	switch operator {
	case "=", "IN":
		return slices.Contains(wanted, key)
	case "!=":
		return order != 0
	}
	return key[0] == wanted[0][0] && ((order < 0 && operator[0] == '<') || (order > 0 && operator[0] == '>') || (order == 0 && len(operator) == 2))
}

func (f *Filter) addText(c condition, indexed *string, of func(*machine.Summary) string) {
	var wanted []string
	for _, value := range c.values {
		wanted = append(wanted, textKey+fmt.Sprint(value))
	}
	if c.operator == "=" {
		*indexed = wanted[0][len(textKey):]
	}
	f.tests = append(f.tests, func(run *machine.Summary) bool { return holds(textKey+of(run), c.operator, wanted) })
}

func (f *Filter) addStatus(field string, c condition) error {
	var named []machine.Status
	for _, value := range c.values {
		status := machine.Status(strings.ToLower(fmt.Sprint(value)))
		if named = append(named, status); !slices.Contains(machine.Statuses, status) {
			return problem.Field(field, "has the status %.60q: it must be one of %v", status, machine.Statuses)
		}
	}
	if c.operator[0] == '<' || c.operator[0] == '>' {
		return problem.Field(field, "compares a status with %s: use =, != or IN", c.operator)
	}
	var kept []string
	for _, status := range machine.Statuses {
		isNamed := slices.Contains(named, status) || slices.Contains(named, status.Bucket())
		if isNamed != (c.operator == "!=") && (f.Query.Statuses == nil || slices.Contains(f.Query.Statuses, string(status))) {
			kept = append(kept, string(status))
		}
	}
	f.Query.Statuses, f.Empty = kept, f.Empty || kept == nil
	return nil
}

func (f *Filter) addTime(field string, c condition) error {
	text := fmt.Sprint(c.values[0])
	at, err := time.Parse(time.RFC3339Nano, text)
	if err != nil {
		at, err = time.Parse(time.DateOnly, text)
	}
	if err != nil || c.operator == "IN" {
		return problem.Field(field, `compares %s with %.60q: use =, <, <=, >, >= or BETWEEN, and a time such as "2030-01-02T03:04:05Z"`, c.name, text)
	}
	wanted, isStart := []string{keyOfTime(at)}, c.name == "StartTime"
	f.tests = append(f.tests, func(run *machine.Summary) bool {
		micros := map[bool]int64{true: run.StartedAt, false: run.ClosedAt}[isStart]
		return micros != 0 && holds(keyOfTime(time.UnixMicro(micros)), c.operator, wanted)
	})
	// A run closes after it starts, so a latest close bounds its start too.
	if c.operator[0] == '<' || c.operator == "=" {
		f.Before(storage.RunIDBound(at.UnixMicro() + 1))
	}
	if isStart && (c.operator[0] == '>' || c.operator == "=") {
		f.Query.AfterID = max(f.Query.AfterID, storage.RunIDBound(at.UnixMicro()))
	}
	return nil
}

// Before leaves out the runs from an ID on, unless that is empty.
func (f *Filter) Before(id string) {
	if id != "" && (f.Query.BeforeID == "" || id < f.Query.BeforeID) {
		f.Query.BeforeID = id
	}
}

// addAttribute keeps a run if any value of the attribute meets the condition. For !=, none may equal it.
func (f *Filter) addAttribute(c condition, keyOf func(any) string) {
	var wanted []string
	for _, value := range c.values {
		wanted = append(wanted, keyOf(value))
	}
	operator, negated := strings.TrimPrefix(c.operator, "!"), c.operator == "!="
	meets := func(key string) bool { return holds(key, operator, wanted) }
	r := store.AttributeRange{Name: c.name, Min: slices.Min(wanted), Max: slices.Max(wanted)}
	switch kind := wanted[0][0]; {
	case operator[0] == '<':
		r.Min = string(kind)
		meets = f.bound(r, meets)
	case operator[0] == '>':
		r.Max = string(kind + 1)
		meets = f.bound(r, meets)
	case !negated && !slices.Contains(f.Query.Attributes, r):
		f.Query.Attributes = append(f.Query.Attributes, r)
	}
	f.tests = append(f.tests, func(run *machine.Summary) bool {
		return negated != slices.ContainsFunc(Index(&run.Labels), func(a store.Attribute) bool { return a.Name == c.name && meets(a.Value) })
	})
}

// bound joins a bound to the attribute's earlier ones of its type, so that a
// single value of a list must be within all. It returns their joint test.
func (f *Filter) bound(r store.AttributeRange, meets func(key string) bool) func(key string) bool {
	typeAndName := r.Min[:1] + r.Name
	earlier, found := f.bounded[typeAndName]
	joint := bounds{len(f.Query.Attributes), meets}
	if found {
		joint = bounds{earlier.place, func(key string) bool { return earlier.meets(key) && meets(key) }}
		narrowed := &f.Query.Attributes[earlier.place]
		narrowed.Min, narrowed.Max = max(narrowed.Min, r.Min), min(narrowed.Max, r.Max)
	} else {
		f.Query.Attributes = append(f.Query.Attributes, r)
	}
	if f.bounded == nil {
		f.bounded = map[string]bounds{}
	}
	f.bounded[typeAndName] = joint
	return joint.meets
}
