// Package activity is for the code of activities, in the sandbox and native.
// Declare them with workflow.Activity or workflow.NativeActivity.
//
// Each function takes the activity's context, or one made from it. With any
// other, or outside an activity, it fails with a *workflow.Error of type
// "wrong_context". If it has no error to return, it panics with that one.
package activity

import (
	"context"
	"fmt"

	"github.com/reprise-engine/reprise/sdk/internal/codec"
	"github.com/reprise-engine/reprise/sdk/internal/guest"
	"github.com/reprise-engine/reprise/wasm/abi"
)

func init() { guest.KeepAttemptInfo = true }

// Key returns a string that is the same on every attempt of this step, and
// differs between steps. Pass it on as an idempotency key.
func Key(ctx context.Context) string { return info(ctx, "activity.Key").Key }

// Attempt returns the number of this attempt, counting from 1.
func Attempt(ctx context.Context) int { return int(info(ctx, "activity.Attempt").Attempt) }

// WorkflowID returns the ID of the workflow that called the activity.
func WorkflowID(ctx context.Context) string { return info(ctx, "activity.WorkflowID").WorkflowID }

// Env returns a setting that the deploy gave with --env, or "" if it gave none.
func Env(ctx context.Context, name string) string { return info(ctx, "activity.Env").Env[name] }

// Secret returns the present value of a secret. If the deploy did not name it
// with --secret, the error has the type "not_allowed" and is not retried. If it
// is not set, the type is "not_found". It works after ctx is cancelled, until
// the attempt has ended.
//
// A native activity reads its worker's environment: for "api-key", the variable
// api-key or else API_KEY. If it has neither, the type is "not_found".
func Secret(ctx context.Context, name string) (string, error) {
	a, err := guest.AttemptOf(ctx, "activity.Secret")
	if err != nil {
		return "", err
	}
	return a.Secret(name)
}

// Heartbeat tells the host that the attempt is alive. The details, which may
// be nil, are kept for [LastHeartbeat]. Once the activity has been asked to
// stop, or the attempt has ended, the error matches context.Canceled.
func Heartbeat(ctx context.Context, details any) error {
	a, err := guest.AttemptOf(ctx, "activity.Heartbeat")
	if err != nil {
		return err
	}
	body, err := codec.Marshal(details)
	if err != nil {
		return fmt.Errorf("encode the heartbeat's details: %w", err)
	}
	return a.Heartbeat(ctx, body)
}

// Emit adds a chunk, such as a model's next tokens, to an output stream of the
// workflow, and returns once it is stored for the clients that follow the
// stream. The chunks of an attempt that fails stay there, marked with its number.
func Emit(ctx context.Context, stream string, chunk any) error {
	a, err := guest.AttemptOf(ctx, "activity.Emit")
	if err != nil {
		return err
	}
	body, err := codec.Marshal(chunk)
	if err != nil {
		return fmt.Errorf("encode a chunk for stream %q: %w", stream, err)
	}
	return a.Emit(stream, body)
}

// LastHeartbeat decodes the details of the last heartbeat of an earlier attempt
// into the value that details points to, so that this one can go on from there.
// If there were none, it leaves that value alone and returns false.
func LastHeartbeat(ctx context.Context, details any) (found bool, err error) {
	a, err := guest.AttemptOf(ctx, "activity.LastHeartbeat")
	if err != nil {
		return false, err
	}
	last := a.Info().Heartbeat
	if len(last) == 0 || string(last) == "null" {
		return false, nil
	}
	if err := codec.Unmarshal(last, details); err != nil {
		return false, fmt.Errorf("the last heartbeat does not fit: %w", err)
	}
	return true, nil
}

func info(ctx context.Context, name string) *abi.AttemptInfo {
	a, err := guest.AttemptOf(ctx, name)
	if err != nil {
		panic(err)
	}
	return a.Info()
}
