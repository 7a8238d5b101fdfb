package search

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/plugins/store"
)

// Scope is what a namespace has, which decides what the words of a query mean.
type Scope struct {
	Defined Definitions
	// Runs reads the namespace's runs.
	Runs func(store.RunQuery) ([]store.Run, error)
	// err is the first failure of Runs. No answer that followed it is to be trusted.
	err error
}

func (s *Scope) runs(query store.RunQuery) (runs []store.Run) {
	if s.err == nil {
		runs, s.err = s.Runs(query)
	}
	return runs
}

// has reports whether some run has the attribute, with a value of the kind unless that is empty.
func (s *Scope) has(name, kind string) bool {
	return len(s.runs(store.RunQuery{Attributes: []store.AttributeRange{keysFrom(name, kind)}, Limit: 1})) > 0
}

func (s *Scope) hasAttribute(name string) bool { return s.Defined[name] != "" || s.has(name, "") }

// builtIn returns the built-in name that a name stands for, or "" if it is an attribute's.
func (s *Scope) builtIn(name string) string {
	meant := builtIns[fold(name)]
	if meant != "" && SystemAttributes[name] == "" && s.has(name, "") {
		return ""
	}
	return meant
}

var (
	// onlyInExpressions leaves out a lone = with no space about, since IDs such as inv=42 are common.
	onlyInExpressions = regexp.MustCompile(`(?is)[<>"` + "`" + `]|!=|=.*\s|\s.*=|(^|[\s(=~])'|^not\s|` +
		`\s(between|in|is|not|[ir]?like|regexp?|matches|contains|(starts|ends)_?with|!?~)[\s(]`)
	firstName = regexp.MustCompile(`^[(\s]*([^\s=(]+)[\s=]`)
	runID     = regexp.MustCompile(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
)

// text returns what a query looks for in IDs, or "" if it is an expression.
func (s *Scope) text(query string) string {
	p := parser{rest: query}
	quoted, _ := p.value().(string)
	if p.err == nil && p.rest == "" && quoted != "" {
		return quoted
	}
	if onlyInExpressions.MatchString(query) {
		return ""
	}
	name := firstName.FindStringSubmatch(query)
	if name != nil && (builtIns[fold(name[1])] != "" || s.hasAttribute(name[1])) {
		return ""
	}
	return query
}

func (s *Scope) hasRun(id string) bool {
	return runID.MatchString(id) && len(s.runs(store.RunQuery{ID: id, Limit: 1})) > 0
}

// check refuses a condition on an attribute that could only be a slip, and might match every run.
func (s *Scope) check(c condition) error {
	defined := s.Defined[c.name]
	if c.negated && !s.hasAttribute(c.name) {
		return problem.Field("query", "would match every run on %.60q, which is not defined and which no run has: "+
			"the nearest name is %.60q", c.name, nearest(c.name, s.attributeNames()))
	}
	checked := map[string]bool{}
	for _, value := range c.values {
		kind := keyOf(value)[:1]
		if text, isText := value.(string); isText {
			kind = textKey // A time is indexed as text too.
			if !isTime(text) && s.wantsTime(c) {
				return notATime("query", c.name, text)
			}
		}
		fits := slices.Contains(keysOfType[defined], kind) || (defined == "datetime" && kind == textKey)
		if !fits && !checked[kind] && (c.negated || defined != "") && !s.has(c.name, kind) {
			return problem.Field("query", "compares %.60q with %s, and no run has such a value for it: "+
				"only text goes in quotes", c.name, wordsForKind[kind])
		}
		checked[kind] = true
	}
	return nil
}

var wordsForKind = map[string]string{textKey: "text", numberKey: "a number", boolKey: "a boolean"}

func (s *Scope) wantsTime(c condition) bool {
	if defined := s.Defined[c.name]; defined != "" {
		return defined == "datetime" && c.operator != opPrefix
	}
	return c.isBound() && s.has(c.name, timeKey)
}

// attributeNames are those that are defined, or on the newest runs. A store cannot list them all.
func (s *Scope) attributeNames() []string {
	names := slices.Collect(maps.Keys(s.Defined))
	for _, run := range s.runs(store.RunQuery{Limit: store.DefaultLimit}) {
		for _, attribute := range run.Attributes {
			if attribute.Name != businessKeyName {
				names = append(names, attribute.Name)
			}
		}
	}
	return names
}

// parseTime takes a day as its start in UTC.
func parseTime(text string) (time.Time, error) {
	if strings.Contains(text, "T") {
		return time.Parse(time.RFC3339Nano, text)
	}
	return time.Parse(time.DateOnly, text)
}

func isTime(text string) bool {
	_, err := parseTime(text)
	return err == nil
}

func notATime(field, name, text string) error {
	return problem.Field(field, `compares %.60s with %.60q: it needs a time such as "2030-01-02T03:04:05Z", or a day`,
		name, text)
}
