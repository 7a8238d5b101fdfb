package client_test

import (
	"errors"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/reprise-engine/reprise/sdk/client"
)

func TestUpdateRepeatsOneRequestUntilItHasAResult(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const running = `202 {"update_status": "accepted"}`
		c, s := scripted(t, client.Config{}, slices.Concat(
			[]string{running}, slices.Repeat([]string{down}, 100), []string{running, `200 {"update_status": "completed", "result": 7}`})...)
		var out int
		if err := c.Workflow("a").Update(t.Context(), "u", 1, &out, client.RequestID("r")); err != nil || out != 7 {
			t.Errorf("got %d, %v", out, err)
		}
		if got := slices.Compact(s.bodies); !slices.Equal(got, []string{`{"wait_for":"completed","input":[1],"request_id":"r"}`}) {
			t.Errorf("sent %q", got)
		}
	})
}

func TestAnUpdateThatFailsAtOnceWasStillAccepted(t *testing.T) {
	c, _ := scripted(t, client.Config{}, `422 {"reason": "update_failed", "message": "no", "failure": {"type": "t"}}`)
	u, err := c.Workflow("a").StartUpdate(t.Context(), "u", nil)
	if err != nil || u.ID == "" {
		t.Fatalf("got %v, %v", u, err)
	}
	if refusal, ok := errors.AsType[*client.Error](u.Result(t.Context(), nil)); !ok || refusal.Failure.Type != "t" {
		t.Errorf("got %v", refusal)
	}
}

func TestUpdateOfABlockedRun(t *testing.T) {
	for answer, wantRefused := range map[string]bool{
		`202 {"update_status": "accepted", "blocked": {"reason": "boom"}}`: false,
		`409 {"reason": "run_blocked", "message": "boom"}`:                 true,
	} {
		c, _ := scripted(t, client.Config{}, answer, "200 {}")
		err := c.Workflow("a").Update(t.Context(), "u", nil, nil)
		_, refused := errors.AsType[*client.Error](err)
		if run, ok := errors.AsType[*client.RunError](err); !ok || run.Blocked.Reason != "boom" || refused != wantRefused {
			t.Errorf("%s: got %#v", answer, err)
		}
	}
}
