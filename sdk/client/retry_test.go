package client_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/reprise-engine/reprise/sdk/client"
)

func TestCommandsAreRepeatedWithTheSameRequestID(t *testing.T) {
	for name, command := range map[string]func(context.Context, *client.Client) error{
		"start":     func(ctx context.Context, c *client.Client) error { _, err := c.Start(ctx, "t", 1); return err },
		"signal":    func(ctx context.Context, c *client.Client) error { return c.Workflow("a").Signal(ctx, "s", 1) },
		"terminate": func(ctx context.Context, c *client.Client) error { return c.Workflow("a").Terminate(ctx, "") },
		"cancel":    func(ctx context.Context, c *client.Client) error { return c.Workflow("a").Cancel(ctx, "") },
		"update":    func(ctx context.Context, c *client.Client) error { return c.Workflow("a").Update(ctx, "u", 1, nil) },
		"redrive": func(ctx context.Context, c *client.Client) error {
			_, err := c.Workflow("a").Redrive(ctx, client.FromStep(1))
			return err
		},
		"send": func(ctx context.Context, c *client.Client) error {
			_, err := c.Workflow("a").Send(ctx, "s", 1, client.Channel("mail"))
			return err
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			c, s := scripted(t, client.Config{}, dropped, down, "503 {}", "200 {}")
			if err := errors.Join(command(t.Context(), c), command(t.Context(), c)); err != nil {
				t.Fatal(name, err)
			}
			if len(s.bodies) != 5 || len(slices.Compact(slices.Clone(s.bodies))) != 2 || !strings.Contains(s.bodies[0], `"request_id":"`) {
				t.Errorf("%s: want one body four times and then another, got %q", name, s.bodies)
			}
			if waited := s.times[3].Sub(s.times[2]); waited < 2*time.Second {
				t.Errorf("%s waited %s, less than Retry-After", name, waited)
			}
		})
	}
}

func TestRetriesEnd(t *testing.T) {
	for _, tc := range []struct {
		retryFor, want time.Duration
		answer, text   string
	}{
		{0, 10 * time.Second, dropped, "lost the connection"},
		{time.Minute, time.Minute, `503 {"message": "no store"}`, "no store"},
		{-1, 0, dropped, "lost the connection"},
		{0, 0, `409 {"message": "taken"}`, "taken"},
		{0, 0, "502 <html>", `status 502: " <html>"`},
		{0, 0, "200 <html>", "not that of a reprise server"},
		{0, 0, down, "http://127.0.0.1:7420 (dial: connection refused): start one with `reprise serve`"},
	} {
		synctest.Test(t, func(t *testing.T) {
			c, _ := scripted(t, client.Config{RetryFor: tc.retryFor}, tc.answer)
			began := time.Now()
			_, err := c.Start(t.Context(), "t", nil)
			if took := time.Since(began); err == nil || !strings.Contains(err.Error(), tc.text) || took != tc.want {
				t.Errorf("%+v: got %v after %s", tc, err, took)
			}
		})
	}
}

func TestResultOutwaitsARestartAndKeepsToItsRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, s := scripted(t, client.Config{}, slices.Concat(
			[]string{`202 {"status": "running", "run_id": "r1"}`}, slices.Repeat([]string{down}, 100),
			[]string{`200 {"status": "completed", "output": 9007199254740993}`})...)
		var out any
		if err := c.Workflow("a").Result(t.Context(), &out); err != nil || out != int64(9007199254740993) {
			t.Errorf("got %v, %v", out, err)
		}
		if last := s.targets[len(s.targets)-1]; last != "GET /api/workflows/a/runs/r1/result" {
			t.Errorf("the last poll was %s", last)
		}
	})
}

func TestResultEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := scripted(t, client.Config{}, dropped)
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		if err := c.Workflow("a").Result(ctx, nil); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	})
}

func TestReadyAsksOnce(t *testing.T) {
	c, _ := scripted(t, client.Config{}, "503 {}", "200 {}")
	if first, second := c.Ready(t.Context()), c.Ready(t.Context()); first == nil || second != nil {
		t.Errorf("got %v and then %v", first, second)
	}
}

func TestDeleteWhoseAnswerWasLostSucceeds(t *testing.T) {
	c, _ := scripted(t, client.Config{}, dropped, `404 {"reason": "secret_not_found"}`)
	if first, second := c.DeleteSecret(t.Context(), "a"), c.DeleteSecret(t.Context(), "a"); first != nil || second == nil {
		t.Errorf("got %v and then %v", first, second)
	}
}

func TestRepeatedDeleteKeepsRefusalsThatItCannotHaveCaused(t *testing.T) {
	c, _ := scripted(t, client.Config{}, dropped, `404 {"reason": "namespace_not_found"}`)
	if c.DeleteSecret(t.Context(), "a") == nil {
		t.Error("a secret was deleted in a namespace that does not exist")
	}
	c, _ = scripted(t, client.Config{}, dropped, `404 {"reason": "token_not_found"}`)
	if err := c.RevokeToken(t.Context(), "typo"); err == nil || !strings.Contains(err.Error(), "earlier try") {
		t.Errorf("got %v for a token that may still be valid", err)
	}
	c, _ = scripted(t, client.Config{}, "200 {}", down, `404 {"reason": "schedule_not_found"}`)
	if first, second := c.Ready(t.Context()), c.DeleteSchedule(t.Context(), "a"); first != nil || second == nil {
		t.Errorf("got %v and then %v, though the first try never arrived", first, second)
	}
}
