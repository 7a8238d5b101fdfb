// Package activity is for the code of activities that run in the sandbox.
// Declare them with workflow.Activity. For HTTP, see package activityhttp.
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

// Env returns a setting that the deploy gave with --env, or "" if it gave none.
func Env(ctx context.Context, name string) string { return info(ctx, "activity.Env").Env[name] }

// Secret returns the present value of a secret. If the deploy did not name it
// with --secret, the error has the type "not_allowed" and is not retried. If it
// is not set, the type is "not_found". It works after ctx is cancelled, until
// the attempt has ended.
func Secret(ctx context.Context, name string) (string, error) {
	value, err := call(ctx, "activity.Secret", abi.FuncSecret, &abi.Name{Name: name}, nil)
	return string(value), err
}

// Heartbeat tells the host that the attempt is alive. The details, which may
// be nil, are kept for [LastHeartbeat]. Once the activity has been asked to
// stop, or the attempt has ended, the error matches context.Canceled.
func Heartbeat(ctx context.Context, details any) error {
	body, err := codec.Marshal(details)
	if err != nil {
		return fmt.Errorf("encode the heartbeat's details: %w", err)
	}
	_, err = call(ctx, "activity.Heartbeat", abi.FuncHeartbeat, nil, body)
	return err
}

// Emit adds a chunk, such as a model's next tokens, to an output stream of the
// workflow, and returns once it is stored for the clients that follow the
// stream. The chunks of an attempt that fails stay there, marked with its number.
func Emit(ctx context.Context, stream string, chunk any) error {
	body, err := codec.Marshal(chunk)
	if err != nil {
		return fmt.Errorf("encode a chunk for stream %q: %w", stream, err)
	}
	_, err = call(ctx, "activity.Emit", abi.FuncEmit, &abi.Name{Name: stream}, body)
	return err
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

// call reaches the host only while the attempt of ctx lasts.
func call(ctx context.Context, name string, fn abi.Func, head any, body []byte) ([]byte, error) {
	a, err := guest.AttemptOf(ctx, name)
	if err == nil {
		err = a.Err()
	}
	if err != nil {
		return nil, err
	}
	return guest.Call(fn, head, body)
}
