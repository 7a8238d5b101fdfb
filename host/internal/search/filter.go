package search

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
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

// Keeps reports whether a run meets all the conditions.
func (f *Filter) Keeps(run *machine.Summary) bool {
	return !slices.ContainsFunc(f.tests, func(test func(*machine.Summary) bool) bool { return !test(run) })
}

// Add narrows the filter by an expression, a run's ID, or text to look for in workflow IDs and business keys.
func (f *Filter) Add(query string, scope *Scope) error {
	if !utf8.ValidString(query) {
		return problem.Field("query", "is not UTF-8")
	}
	query = strings.TrimSpace(query)
	if query == "" {
		return nil
	}
	var err error
	switch text := scope.text(query); {
	case text == "":
		var conditions []condition
		conditions, err = parse(query)
		if err == nil {
			err = f.addAll(conditions, scope)
		}
	case scope.hasRun(strings.ToLower(text)):
		err = f.Where("query", "RunId", "=", strings.ToLower(text))
	default:
		f.tests = append(f.tests, func(run *machine.Summary) bool {
			return strings.Contains(run.WorkflowID, text) || strings.Contains(run.BusinessKey, text)
		})
	}
	return cmp.Or(scope.err, err)
}

// Where narrows the filter by comparing a built-in name with text, unless that is empty. field names it in a refusal.
func (f *Filter) Where(field, name, operator, text string) error {
	if text == "" {
		return nil
	}
	return f.addBuiltIn(field, condition{name: name, operator: operator, values: []any{text}})
}

func (f *Filter) addAll(conditions []condition, scope *Scope) error {
	for _, c := range conditions {
		if err := f.add(c, scope); err != nil {
			return err
		}
	}
	return nil
}

func (f *Filter) add(c condition, scope *Scope) error {
	if c.anyOf != nil {
		return f.addChoice(c.anyOf, scope)
	}
	switch name := scope.builtIn(c.name); name {
	case "":
		f.addAttribute(c, keyOf)
		return scope.check(c)
	case notKept:
		return problem.Field("query", "names %.60s, which runs do not have here: set it as a search attribute", c.name)
	default:
		c.name = name
		return f.addBuiltIn("query", c)
	}
}

// addChoice asks nothing of the store, whose queries have no OR.
func (f *Filter) addChoice(anyOf [][]condition, scope *Scope) error {
	sides := make([]Filter, len(anyOf))
	for i := range sides {
		if err := sides[i].addAll(anyOf[i], scope); err != nil {
			return err
		}
	}
	f.tests = append(f.tests, func(run *machine.Summary) bool {
		return slices.ContainsFunc(sides, func(side Filter) bool { return side.Keeps(run) })
	})
	return nil
}

func (f *Filter) addBuiltIn(field string, c condition) error {
	switch c.name {
	case "Status":
		return f.addStatus(field, c)
	case "StartTime", "CloseTime":
		return f.addTime(field, c)
	case "BusinessKey":
		c.name = businessKeyName
		f.addAttribute(c, func(value any) string { return keyOfText(fmt.Sprint(value)) })
		return nil
	default:
		return f.addText(field, c)
	}
}

// keyMatches compares keys, which are comparable only if they are of one type.
func keyMatches(key, operator string, wanted []string) bool {
	switch operator {
	case "=", opIn:
		return slices.Contains(wanted, key)
	case opPrefix:
		return strings.HasPrefix(key, wanted[0])
	case opPresent:
		return true
	}
	if key == wanted[0] {
		return strings.HasSuffix(operator, "=")
	}
	return key[0] == wanted[0][0] && (key < wanted[0]) == (operator[0] == '<')
}

func (f *Filter) addText(field string, c condition) error {
	var wanted []string
	for _, value := range c.values {
		text := fmt.Sprint(value)
		// Lists show a hash cut short, and that would equal no run's.
		if c.name == "Module" && c.operator != opPrefix && text != "" && len(text) != 2*sha256.Size {
			return problem.Field(field, `has the module %.70q: give its whole hash, or Module STARTS_WITH "..."`, text)
		}
		if c.name == "RunId" || c.name == "ParentRunId" {
			// A workflow's ID, or a part of a run's, would leave out no run.
			if c.negated && text != "" && !runID.MatchString(text) {
				return problem.Field(field, "would match every run on %s, since %.60q is no run's ID: "+
					"give all of one, or use WorkflowId", c.name, text)
			}
			text = strings.ToLower(text)
		}
		wanted = append(wanted, textKey+text)
	}
	q := &f.Query
	indexed := map[string]*string{
		"WorkflowType": &q.Type, "WorkflowId": &q.WorkflowID, "RunId": &q.ID, "Module": &q.Module,
	}
	if indexed[c.name] != nil && c.operator == "=" && !c.negated {
		*indexed[c.name] = wanted[0][len(textKey):]
	}
	f.tests = append(f.tests, func(run *machine.Summary) bool {
		text := textFields[c.name](run)
		return c.negated != (keyMatches(textKey+text, c.operator, wanted) && (c.operator != opPresent || text != ""))
	})
	return nil
}

func (f *Filter) addStatus(field string, c condition) error {
	var named []machine.Status
	for _, value := range c.values {
		status := machine.Status(strings.ToLower(fmt.Sprint(value)))
		if status == "canceled" { // as Temporal spells it
			status = machine.Cancelled
		}
		if !slices.Contains(machine.Statuses, status) {
			return problem.Field(field, "has the status %.60q: it must be one of %v", status, machine.Statuses)
		}
		named = append(named, status)
	}
	if c.isBound() || c.operator == opPrefix {
		return problem.Field(field, "compares a status with %s: use =, !=, IN or NOT IN", c.operator)
	}
	var kept []string
	for _, status := range machine.Statuses {
		isNamed := c.operator == opPresent || slices.Contains(named, status) || slices.Contains(named, status.Bucket())
		if isNamed != c.negated && (f.Query.Statuses == nil || slices.Contains(f.Query.Statuses, string(status))) {
			kept = append(kept, string(status))
		}
	}
	f.Query.Statuses, f.Empty = kept, f.Empty || kept == nil
	f.tests = append(f.tests, func(run *machine.Summary) bool { return slices.Contains(kept, string(run.Status)) })
	return nil
}

func (f *Filter) addTime(field string, c condition) error {
	if c.operator == opPrefix {
		return problem.Field(field, "compares %s with STARTS_WITH: use BETWEEN, or >= and <", c.name)
	}
	var at time.Time
	var wanted []string
	for _, value := range c.values {
		var err error
		if at, err = parseTime(fmt.Sprint(value)); err != nil {
			return notATime(field, c.name, fmt.Sprint(value))
		}
		wanted = append(wanted, keyOfTime(at))
	}
	isStart := c.name == "StartTime"
	f.tests = append(f.tests, func(run *machine.Summary) bool {
		micros := run.ClosedAt
		if isStart {
			micros = run.StartedAt
		}
		return c.negated != (micros != 0 && keyMatches(keyOfTime(time.UnixMicro(micros)), c.operator, wanted))
	})
	isEqual := c.operator == "=" && !c.negated
	// A run closes after it starts, so a latest close bounds its start too.
	if c.operator[0] == '<' || isEqual {
		f.Before(rows.RunIDBound(at.UnixMicro() + 1))
	}
	if isStart && (c.operator[0] == '>' || isEqual) {
		f.Query.AfterID = max(f.Query.AfterID, rows.RunIDBound(at.UnixMicro()))
	}
	return nil
}

// Before leaves out the runs from an ID on, unless that is empty.
func (f *Filter) Before(id string) {
	if id != "" && (f.Query.BeforeID == "" || id < f.Query.BeforeID) {
		f.Query.BeforeID = id
	}
}

// addAttribute keeps a run if any value of the attribute meets the condition, or if none does and it is negated.
func (f *Filter) addAttribute(c condition, keyOf func(any) string) {
	var wanted []string
	for _, value := range c.values {
		wanted = append(wanted, keyOf(value))
	}
	var r store.AttributeRange
	switch c.operator {
	case opPresent:
		r = keysFrom(c.name, "")
	case opPrefix:
		wanted[0] = keyOfText(fmt.Sprint(c.values[0])) // even if it is a time
		r = keysFrom(c.name, wanted[0])
	case "<", "<=":
		r = keysFrom(c.name, wanted[0][:1])
		r.Max = wanted[0]
	case ">", ">=":
		r = keysFrom(c.name, wanted[0][:1])
		r.Min = wanted[0]
	default:
		r = store.AttributeRange{Name: c.name, Min: slices.Min(wanted), Max: slices.Max(wanted)}
	}
	meets := func(key string) bool { return keyMatches(key, c.operator, wanted) }
	if c.isBound() {
		meets = f.bound(r, meets)
	} else if !c.negated && !slices.Contains(f.Query.Attributes, r) {
		f.Query.Attributes = append(f.Query.Attributes, r)
	}
	f.tests = append(f.tests, func(run *machine.Summary) bool {
		return c.negated != slices.ContainsFunc(Index(&run.Labels), func(a store.Attribute) bool {
			return a.Name == c.name && meets(a.Value)
		})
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
