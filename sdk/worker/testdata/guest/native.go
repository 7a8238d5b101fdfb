package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/reprise-engine/reprise/sdk/activity"
	"github.com/reprise-engine/reprise/sdk/workflow"
)

// odd has values that Avro cannot hold.
type odd struct {
	Large uint64
	Text  string
	Raw   json.RawMessage
}

var (
	nativeEcho    = workflow.NativeActivity("native-echo", echo)
	sandboxedEcho = workflow.Activity("sandboxed-echo", echo)
	probe         = workflow.NativeActivity("probe", probeNatively)
)

func echo(_ context.Context, in odd) (odd, error) { return in, nil }

func probeNatively(ctx context.Context, secret string) (string, error) {
	value, err := activity.Secret(ctx, secret)
	if err != nil {
		return "", err
	}
	if activity.Attempt(ctx) == 1 {
		for i := range 1000 {
			err = errors.Join(err, activity.Heartbeat(ctx, i))
		}
		return "", errors.Join(err, fmt.Errorf("only native code has this text, and %s", value))
	}
	var last int
	_, err = activity.LastHeartbeat(ctx, &last)
	tooLarge, _ := errors.AsType[*workflow.Error](activity.Emit(ctx, "out", strings.Repeat("x", 5<<20)))
	result := fmt.Sprintln(activity.WorkflowID(ctx), activity.Env(ctx, "REGION"), len(value), last, tooLarge.Type)
	return result, errors.Join(err, activity.Emit(ctx, "out", "chunk"))
}

func init() {
	workflow.Register("both", func(ctx context.Context, _ any) (string, error) {
		in := odd{1<<64 - 1, "<\xff\x00>", []byte(`{"b":1e999,"a":"<"}`)}
		native, err := nativeEcho.Run(ctx, in)
		sandboxed, otherErr := sandboxedEcho.Run(ctx, in)
		return fmt.Sprintf("%d %q %s\n%d %q %s", native.Large, native.Text, native.Raw, sandboxed.Large, sandboxed.Text, sandboxed.Raw), errors.Join(err, otherErr)
	})
	workflow.Register("probe", func(ctx context.Context, secret string) (string, error) {
		return probe.Run(ctx, secret, workflow.MaxAttempts(2), workflow.Backoff(1, 1))
	})
}
