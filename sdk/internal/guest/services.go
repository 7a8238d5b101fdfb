package guest

import (
	"context"

	"github.com/reprise-engine/reprise/wasm/abi"
)

// Services is what package activity asks of an attempt: one in the sandbox, on a worker or in a test. Values are JSON.
type Services interface {
	Info() *abi.AttemptInfo
	Secret(name string) (string, error)
	Heartbeat(ctx context.Context, details []byte) error
	Emit(stream string, chunk []byte) error
}

type attemptKey struct{}

// WithAttempt returns the context of an activity.
func WithAttempt(ctx context.Context, attempt Services) context.Context {
	return context.WithValue(ctx, attemptKey{}, attempt)
}

// AttemptOf returns the attempt that ctx belongs to, which may have ended.
func AttemptOf(ctx context.Context, call string) (Services, error) {
	if attempt, ok := ctx.Value(attemptKey{}).(Services); ok {
		return attempt, nil
	}
	if !InSandbox {
		return nil, wrongPlace(call + " needs the activity's context, or in a test one from package activitytest")
	}
	if err := Require(InActivity, call); err != nil {
		return nil, err
	}
	return nil, wrongPlace(call + " needs the activity's context, or one made from it")
}

// Secret implements Services.
func (a *Attempt) Secret(name string) (string, error) {
	value, err := a.call(abi.FuncSecret, &abi.Name{Name: name}, nil)
	return string(value), err
}

// Heartbeat implements Services.
func (a *Attempt) Heartbeat(_ context.Context, details []byte) error {
	_, err := a.call(abi.FuncHeartbeat, nil, details)
	return err
}

// Emit implements Services.
func (a *Attempt) Emit(stream string, chunk []byte) error {
	_, err := a.call(abi.FuncEmit, &abi.Name{Name: stream}, chunk)
	return err
}

// call reaches the host only while the attempt lasts.
func (a *Attempt) call(fn abi.Func, head any, body []byte) ([]byte, error) {
	if err := a.Err(); err != nil {
		return nil, err
	}
	return Call(fn, head, body)
}
