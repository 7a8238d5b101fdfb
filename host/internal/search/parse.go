package search

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/problem"
)

// condition is NAME OPERATOR VALUE. IN has several values. A value is a string, a json.Number or a bool.
type condition struct {
	name, operator string
	values         []any
}

const maxConditions = 16

var (
	token     = regexp.MustCompile(`^\s*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|` + "`[^`]*`" + `|[<>!]=|[=<>(),]|[^\s=<>!(),"'` + "`" + `]+)`)
	operator  = regexp.MustCompile(`(?i)[=<>]|\s(between|in)[\s(]`)
	escape    = regexp.MustCompile(`\\(.)`)
	number    = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)
	operators = []string{"=", "!=", "<", "<=", ">", ">="}
)

// parser reads conditions with AND between them. It keeps the first fault.
type parser struct {
	rest string
	err  error
}

func parse(query string) (conditions []condition, _ error) {
	p := &parser{rest: query}
	for p.err == nil {
		if conditions = append(conditions, p.condition()...); len(conditions) > maxConditions {
			return nil, problem.Field("query", "has over %d conditions, which is the limit", maxConditions)
		}
		if strings.TrimSpace(p.rest) == "" {
			break
		}
		p.expect("AND")
	}
	return conditions, p.err
}

func (p *parser) next() string {
	match := token.FindStringSubmatch(p.rest)
	if match == nil {
		return ""
	}
	p.rest = p.rest[len(match[0]):]
	return match[1]
}

func (p *parser) fail(want, got string) {
	if p.err == nil {
		p.err = problem.Field("query", `needs %s where it has %.60q; an example is: Tier = "gold" AND Total >= 100`, want, strings.TrimSpace(got+p.rest))
	}
}

func (p *parser) expect(word string) {
	if got := p.next(); !strings.EqualFold(got, word) {
		p.fail(word, got)
	}
}

func (p *parser) condition() []condition {
	name := p.next()
	if strings.TrimSpace(strings.Trim(name, "`")) == "" || strings.ContainsAny(name[:1], `=<>!(),"'`) {
		p.fail("a name", name)
	}
	name = strings.Trim(name, "`")
	switch op := strings.ToUpper(p.next()); {
	case op == "BETWEEN":
		least := p.value()
		p.expect("AND")
		return []condition{{name, ">=", []any{least}}, {name, "<=", []any{p.value()}}}
	case op == "IN":
		return []condition{{name, op, p.list()}}
	case !slices.Contains(operators, op):
		p.fail("one of = != < <= > >= BETWEEN IN", op)
		return nil
	default:
		return []condition{{name, op, []any{p.value()}}}
	}
}

func (p *parser) list() (values []any) {
	for p.expect("("); p.err == nil; {
		values = append(values, p.value())
		if after := p.next(); after == ")" {
			break
		} else if after != "," {
			p.fail("a comma or a closing bracket", after)
		}
	}
	return values
}

func (p *parser) value() any {
	switch text := p.next(); {
	case strings.HasPrefix(text, `"`):
		var decoded string
		if json.Unmarshal([]byte(text), &decoded) == nil {
			return decoded
		}
		fallthrough
	case strings.HasPrefix(text, "'"):
		return escape.ReplaceAllString(text[1:len(text)-1], "$1")
	case number.MatchString(text):
		return json.Number(text)
	case strings.EqualFold(text, "true") || strings.EqualFold(text, "false"):
		return strings.EqualFold(text, "true")
	default:
		p.fail("text in quotes, a number, true or false", text)
		return nil
	}
}
