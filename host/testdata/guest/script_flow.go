package main

import (
	"cmp"
	"context"
	cryptorand "crypto/rand"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/reprise-engine/reprise/sdk/activity"
	"github.com/reprise-engine/reprise/sdk/workflow"
)

// request calls the test's service, and emits chunks before and after.
type request struct{ URL, Before, After string }

var call = workflow.Activity("call", func(ctx context.Context, r request) (string, error) {
	if r.Before != "" {
		if err := activity.Emit(ctx, "out", r.Before); err != nil {
			return "", err
		}
	}
	reply, err := get(ctx, r.URL+"?key="+activity.Key(ctx))
	switch {
	case err != nil:
		return "", err
	case reply == "broken":
		return "", &workflow.Error{Type: "broken", Message: "the service is broken"}
	case r.After != "":
		err = activity.Emit(ctx, "out", r.After)
	}
	return reply, err
})

var (
	goroutines   sync.WaitGroup
	firstFailure error
)

func init() {
	verbs["note"] = func(p *player, s statement) error { return p.note(s.words[0], nil) }
	verbs["return"] = func(*player, statement) error { return errReturn }
	verbs["fail"] = func(p *player, _ statement) error {
		return &workflow.Error{Type: "scripted", Message: "failed after: " + strings.Join(p.notes, " ")}
	}
	verbs["misbehave"] = func(p *player, s statement) error { return p.note(misbehave(s.words[0]), nil) }
	verbs["stall"] = func(*player, statement) error { select {} }
	verbs["continue"] = func(_ *player, s statement) error { return workflow.ContinueAsNew(s.block) }
	verbs["sleep"] = func(p *player, s statement) error { return workflow.Sleep(p.ctx, duration(s.words[0])) }
	verbs["random"] = func(p *player, _ statement) error {
		return p.note(fmt.Sprint(rand.Int64(), "/", cryptorand.Text()), nil)
	}
	verbs["log"] = func(_ *player, s statement) error {
		_, err := fmt.Println(s.words[0])
		return err
	}
	// tag NAME=TEXT... sets search attributes, and removes those with no text.
	verbs["tag"] = func(_ *player, s statement) error {
		attributes := map[string]any{}
		for name, text := range s.options {
			if attributes[name] = nil; text != "" {
				attributes[name] = text
			}
		}
		return workflow.SetAttributes(attributes)
	}
	verbs["require"] = func(_ *player, s statement) error {
		if !slices.Contains(trace, s.words[0]) {
			return errors.New("the trace lacks " + s.words[0])
		}
		return nil
	}
	verbs["await"] = func(p *player, s statement) error {
		return workflow.Await(p.ctx, func() bool { return slices.Contains(trace, s.words[0]) })
	}
	verbs["wait"] = func(p *player, s statement) error {
		word, err := awaitSignal(p.ctx, s.words[0])
		return p.note(word, err)
	}
	verbs["serve"] = func(p *player, _ statement) error {
		for {
			script, err := awaitSignal(p.ctx, "do")
			if err = cmp.Or(err, p.run(script)); err != nil {
				return err
			}
		}
	}
	verbs["call"] = func(p *player, s statement) error {
		attempts := must(strconv.Atoi(cmp.Or(s.options["attempts"], "1")))
		pause := duration(cmp.Or(s.options["pause"], "1h"))
		return p.note(call.Run(p.ctx, request{s.words[0], s.options["before"], s.options["after"]},
			workflow.MaxAttempts(attempts), workflow.Backoff(pause, pause)))
	}
	verbs["repeat"] = func(p *player, s statement) (err error) {
		for body, left := parse(s.block), s.number(0); left > 0 && err == nil; left-- {
			err = p.each(body)
		}
		return err
	}
	verbs["try"] = func(p *player, s statement) error {
		if err := p.run(s.block); err != nil {
			return p.note(strings.Join(s.words, "")+"!"+typeOf(err), nil)
		}
		return nil
	}
	// guard runs the rest of the block, and if that fails its first statement, as clean-up.
	verbs["guard"] = func(p *player, s statement) error {
		body := parse(s.block)
		err := p.each(body[1:])
		if err != nil {
			return cmp.Or((&player{ctx: context.WithoutCancel(p.ctx)}).each(body[:1]), err)
		}
		return nil
	}
	verbs["go"] = func(p *player, s statement) error { //nolint:unparam // All verbs have one type.
		started := make(chan none)
		goroutines.Go(func() {
			close(started)
			err := p.run(s.block)
			firstFailure = cmp.Or(firstFailure, err)
		})
		<-started
		return nil
	}
	verbs["join"] = func(*player, statement) error {
		goroutines.Wait()
		return firstFailure
	}
}

func awaitSignal(ctx context.Context, name string) (string, error) {
	select {
	case text := <-workflow.Signal[string](name):
		return text, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func typeOf(err error) string {
	failure, ok := errors.AsType[*workflow.Error](err)
	switch {
	case errors.Is(err, workflow.ErrReadOnly):
		return "read_only"
	case errors.Is(err, context.Canceled):
		return "cancelled"
	case ok && failure.Type != "":
		return failure.Type
	}
	return err.Error()
}
