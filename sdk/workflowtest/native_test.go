package workflowtest_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/reprise-engine/reprise/sdk/activity"
	"github.com/reprise-engine/reprise/sdk/workflow"
	"github.com/reprise-engine/reprise/sdk/workflowtest"
)

// A user's test is in the package that declares the activity. These are not, so they declare it again.
var _ = workflow.NativeActivity("native", func(ctx context.Context, in string) (string, error) {
	var last string
	if found, err := activity.LastHeartbeat(ctx, &last); !found {
		panic(errors.Join(err, activity.Heartbeat(ctx, "saved")))
	}
	secret, err := activity.Secret(ctx, "key")
	return fmt.Sprintln(in, activity.Attempt(ctx), last, activity.Env(ctx, "REGION"), secret), errors.Join(err, activity.Emit(ctx, "out", "chunk"))
})

func TestNativeActivityRunsInTheTestsProcess(t *testing.T) {
	t.Parallel()
	run := workflowtest.New(t, ".", workflowtest.Setting("REGION", "eu"), workflowtest.Secret("key", "sesame")).Start("native", "in")
	var result string
	must(t, run.Result(&result))
	equal(t, result, "in 2 saved eu sesame\n")
	if chunks := run.Chunks("out"); len(chunks) != 1 || string(chunks[0].Payload) != `"chunk"` {
		t.Errorf("the chunks are %+v", chunks)
	}
}

func TestNativeActivityOfAnotherProgramNeedsAStandIn(t *testing.T) {
	t.Parallel()
	r := record(t, func(t testing.TB) { _ = workflowtest.New(t, ".").Start("absent", "in").Result(nil) })
	contains(t, &r.text, `native activity "absent"`, "StandIn")

	env, result := workflowtest.New(t, "."), ""
	workflowtest.StandIn(env, "absent", func(*workflowtest.Attempt, string) (string, error) { return "stood in", nil })
	must(t, env.Start("absent", "in").Result(&result))
	equal(t, result, "stood in")
}
