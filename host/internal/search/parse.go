package search

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/problem"
)

// The operators that are not signs. A condition with opPresent has no values, and one with opIn may have several.
const (
	opIn      = "IN"
	opPrefix  = "STARTS_WITH"
	opPresent = "IS NOT NULL"
)

// condition is NAME OPERATOR VALUE, or else a choice. A value is a string, a json.Number or a bool.
type condition struct {
	name, operator string
	values         []any
	// negated makes != of =, NOT IN of IN, and IS NULL of IS NOT NULL.
	negated bool
	// anyOf holds the sides of an OR, each a list of conditions that must all be met.
	anyOf [][]condition
}

func (c condition) isBound() bool { return c.operator[0] == '<' || c.operator[0] == '>' }

const (
	maxConditions = 16
	maxDepth      = 8
)

var (
	token = regexp.MustCompile(`^\s*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|` + "`[^`]*`" +
		`|[=<>!]+|[(),]|[^\s=<>!(),"'` + "`" + `]+)`)
	escape = regexp.MustCompile(`\\([\\"'])`)
	number = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)
)

// parser keeps the first fault.
type parser struct {
	rest       string
	conditions int
	err        error
}

// parse returns conditions that must all be met.
func parse(query string) ([]condition, error) {
	p := &parser{rest: query}
	conditions := p.choice(0)
	if strings.TrimSpace(p.rest) != "" {
		p.fail("AND or OR", "")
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

// accept takes the next token if it is the word.
func (p *parser) accept(word string) bool {
	before := p.rest
	if p.err == nil && strings.EqualFold(p.next(), word) {
		return true
	}
	p.rest = before
	return false
}

func (p *parser) expect(word string) {
	if !p.accept(word) {
		p.fail(word, "")
	}
}

func (p *parser) refuse(format string, args ...any) {
	if p.err == nil {
		p.err = problem.Field("query", format, args...)
	}
}

func (p *parser) fail(want, got string) {
	p.refuse(`needs %s where it has %.60q; an example is: Tier = "gold" AND Total >= 100. `+
		`To look for text in IDs, put all of it in quotes`, want, strings.TrimSpace(got+p.rest))
}

func (p *parser) choice(depth int) []condition {
	sides := [][]condition{p.all(depth)}
	for p.accept("OR") {
		sides = append(sides, p.all(depth))
	}
	if len(sides) == 1 {
		return sides[0]
	}
	return []condition{{anyOf: sides}}
}

func (p *parser) all(depth int) []condition {
	conditions := p.term(depth)
	for p.accept("AND") {
		conditions = append(conditions, p.term(depth)...)
	}
	return conditions
}

func (p *parser) term(depth int) []condition {
	if !p.accept("(") {
		conditions := p.comparison()
		p.conditions += len(conditions)
		if p.conditions > maxConditions {
			p.refuse("has over %d conditions, which is the limit", maxConditions)
		}
		return conditions
	}
	if depth == maxDepth {
		p.refuse("has brackets over %d deep, which is the limit", maxDepth)
		return nil
	}
	conditions := p.choice(depth + 1)
	if !p.accept(")") {
		p.fail("AND, OR or a closing bracket", "")
	}
	return conditions
}

func (p *parser) comparison() []condition {
	name := p.next()
	c := condition{name: strings.Trim(name, "`")}
	if strings.TrimSpace(c.name) == "" || strings.ContainsAny(name[:1], `=<>!(),"'`) || strings.EqualFold(name, "NOT") {
		p.fail("a name", name)
	}
	written := p.next()
	switch op := strings.ToUpper(written); {
	case op == "BETWEEN":
		least := p.value()
		p.expect("AND")
		return []condition{
			{name: c.name, operator: ">=", values: []any{least}},
			{name: c.name, operator: "<=", values: []any{p.value()}},
		}
	case op == opIn || (op == "NOT" && p.accept(opIn)):
		c.operator, c.negated, c.values = opIn, op == "NOT", p.list()
	case op == "IS":
		c.operator, c.negated = opPresent, !p.accept("NOT")
		p.expect("NULL")
	case op == opPrefix:
		c.operator, c.values = op, []any{p.value()}
		if prefix, _ := c.values[0].(string); prefix == "" {
			p.refuse("needs some text in quotes after STARTS_WITH")
		}
	case slices.Contains([]string{"=", "!=", "<", "<=", ">", ">="}, op):
		c.operator, c.negated, c.values = strings.TrimPrefix(op, "!"), op == "!=", []any{p.value()}
	default:
		p.fail("one of =, !=, <, <=, >, >=, BETWEEN, IN, NOT IN, STARTS_WITH, IS NULL and IS NOT NULL", written)
	}
	return []condition{c}
}

func (p *parser) list() []any {
	p.expect("(")
	values := []any{p.value()}
	for p.accept(",") {
		values = append(values, p.value())
	}
	if !p.accept(")") {
		p.fail("a comma or a closing bracket", "")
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
		if strings.Contains(escape.ReplaceAllString(text, ""), `\`) {
			p.refuse(`has a backslash in %.60s that escapes nothing: write \\ for one`, text)
		}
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
