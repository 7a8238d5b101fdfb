package main

import (
	"context"
	"errors"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

// The workflow "script" does what its input says, and returns its trace: a word
// for each thing that it has seen. Signals, queries and updates carry scripts too.
//
// A script is statements with semicolons between them. A statement is a verb,
// percent-encoded words, options and a block, as in `child kid close=abandon { note hi }`.
type statement struct {
	verb    string
	words   []string
	options map[string]string
	block   string
}

// player runs one script. Its notes go into the run's trace as well.
type player struct {
	ctx   context.Context
	notes []string
}

// change is the input of the update "do". Its validator runs Check.
type change struct{ Check, Do string }

var (
	verbs = map[string]func(*player, statement) error{}
	trace []string
	// errReturn ends the workflow with its trace.
	errReturn = errors.New("return")
)

func init() {
	workflow.Register("script", func(ctx context.Context, script string) (string, error) {
		workflow.OnQuery("trace", func(none) (string, error) { return strings.Join(trace, " "), nil })
		workflow.OnQuery("do", func(script string) (string, error) { return play(ctx, script) })
		workflow.OnUpdate("do", func(ctx context.Context, c change) (string, error) { return play(ctx, c.Do) }, func(c change) error {
			_, err := play(ctx, c.Check)
			return err
		})
		if _, err := play(ctx, script); err != nil && !errors.Is(err, errReturn) {
			return "", err
		}
		return strings.Join(trace, " "), nil
	})
}

func play(ctx context.Context, script string) (string, error) {
	p := &player{ctx: ctx}
	err := p.run(script)
	return strings.Join(p.notes, " "), err
}

func (p *player) run(script string) error { return p.each(parse(script)) }

func (p *player) each(statements []statement) error {
	for _, s := range statements {
		if verbs[s.verb] == nil {
			panic("there is no verb " + s.verb)
		}
		if err := verbs[s.verb](p, s); err != nil {
			return err
		}
	}
	return nil
}

// note adds a word to the trace unless there is an error, which it returns.
func (p *player) note(word string, err error) error {
	if err == nil {
		p.notes, trace = append(p.notes, word), append(trace, word)
	}
	return err
}

func parse(script string) (statements []statement) {
	depth, start := 0, 0
	for i, c := range script + ";" {
		switch {
		case c == '{':
			depth++
		case c == '}':
			depth--
		case c == ';' && depth == 0:
			if text := strings.TrimSpace(script[start:i]); text != "" {
				statements = append(statements, parseStatement(text))
			}
			start = i + 1
		}
	}
	return statements
}

func parseStatement(text string) statement {
	head, block, _ := strings.Cut(text, "{")
	fields := strings.Fields(head)
	s := statement{verb: fields[0], options: map[string]string{}, block: strings.TrimSuffix(block, "}")}
	for _, field := range fields[1:] {
		field = must(url.PathUnescape(field))
		if name, value, isOption := strings.Cut(field, "="); isOption {
			s.options[name] = value
		} else {
			s.words = append(s.words, field)
		}
	}
	return s
}

func (s statement) number(word int) int { return must(strconv.Atoi(s.words[word])) }

func duration(text string) time.Duration { return must(time.ParseDuration(text)) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
