package activitytest_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/reprise-engine/reprise/sdk/activity"
	"github.com/reprise-engine/reprise/sdk/activity/activitytest"
	"github.com/reprise-engine/reprise/sdk/workflow"
)

func TestAttemptAnswersPackageActivity(t *testing.T) {
	attempt := activitytest.New(t)
	attempt.Key, attempt.WorkflowID, attempt.Number, attempt.LastHeartbeat = "k", "w", 3, 41
	attempt.Env["REGION"], attempt.Secrets["key"] = "eu", "sesame"
	ctx := attempt.Context()

	var last int
	found, lastErr := activity.LastHeartbeat(ctx, &last)
	secret, secretErr := activity.Secret(ctx, "key")
	if err := errors.Join(lastErr, secretErr, activity.Heartbeat(ctx, last+1), activity.Emit(ctx, "out", "a")); err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprintf("%s %s %d %s %s %v %s %s", activity.Key(ctx), activity.WorkflowID(ctx), activity.Attempt(ctx),
		activity.Env(ctx, "REGION"), secret, found, attempt.Heartbeats(), attempt.Chunks("out"))
	if want := `k w 3 eu sesame true [42] ["a"]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFirstAttemptHasNothingYet(t *testing.T) {
	ctx, cancel := context.WithCancel(activitytest.New(t).Context())
	if found, err := activity.LastHeartbeat(ctx, new(int)); found || err != nil {
		t.Errorf("LastHeartbeat gave %v, %v", found, err)
	}
	_, err := activity.Secret(ctx, "key")
	if e, ok := errors.AsType[*workflow.Error](err); !ok || e.Type != "not_found" {
		t.Errorf("Secret gave %v", err)
	}
	cancel()
	if err := activity.Heartbeat(ctx, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("a heartbeat after the cancellation gave %v", err)
	}
}
